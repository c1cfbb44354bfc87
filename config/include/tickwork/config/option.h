#pragma once

#include <tickwork/config/entry.h>

#include <string_view>
#include <vector>

namespace tickwork {

enum class OptionType { Bool, Integer, Double, Time, String, Filename, Custom };

/// The texts must outlive the Option, as string literals do.
struct OptionSpec {
    std::string_view name;  ///< A `%` stands for a number.
    OptionType type;
    std::string_view defaultValue = {};  ///< Ini text, which may use `${...}`. Empty for none.
    std::string_view doc = {};
    std::string_view unit = {};
    bool perObject = false;  ///< Set with a pattern in front, as in `**.name`.
    /// For a per-object option that every object reads when it is made: a key that fits none is then a mistake.
    bool isAlwaysRead = false;
};

/// Declares an ini option for as long as it exists. Define it at namespace scope, beside the code that reads it:
///
///     const Option limit{{.name = "sim-time-limit", .type = OptionType::Time, .doc = "When to stop."}};
///
/// Config reads it with getBool(), getInteger(), getDouble(), getPicoseconds() or getString(). To refuse a value,
/// `config.find(option)->fail("why")` throws an Error that quotes the file and the line.
class Option {
public:
    explicit Option(OptionSpec spec);
    Option(const Option&) = delete;
    Option& operator=(const Option&) = delete;
    ~Option();

    const OptionSpec& spec() const { return spec_; }
    std::string_view name() const { return spec_.name; }
    /// The default as an entry, before substitution.
    const Entry& defaultEntry() const { return default_; }

    /// Every declared option, sorted by name, each name once.
    static std::vector<const Option*> all();
    /// The declaration for a name such as "repeat" or "seed-3-mt", or null.
    static const Option* find(std::string_view name);

private:
    OptionSpec spec_;
    Entry default_;
};

/// The options that shape sections, runs and predefined variables.
namespace options {

extern const Option description;
extern const Option extends;
extern const Option abstract;
extern const Option repeat;
extern const Option repeatUntil;
extern const Option selectBest;
extern const Option settingsFile;
extern const Option streamPerParameter;
extern const Option repeatLimit;
extern const Option compare;
extern const Option constraint;
extern const Option iterationNestingOrder;
extern const Option network;
extern const Option seedSet;
extern const Option resultDir;
extern const Option resultDirSubdivision;
extern const Option runNumberWidth;
extern const Option experimentLabel;
extern const Option measurementLabel;
extern const Option replicationLabel;
extern const Option simTimeResolution;
extern const Option simTimeScale;

}  // namespace options
}  // namespace tickwork
