#pragma once

#include <tickwork/config/config.h>

#include <atomic>
#include <string>
#include <string_view>
#include <vector>

namespace tickwork {

/// A parameter line that had no effect.
struct Finding {
    const Entry* entry;
    std::string message;  ///< Complete, with the place and the text.
    bool isError;  ///< The key matched nothing and came from the command line. A shadowed line is never an error.
};

/// Finds the entries that set a simulation's parameters, and remembers which ones it used. Thread-safe.
class ParameterLookup {
public:
    explicit ParameterLookup(Config config);

    /// False if no entry can set a parameter of this name, so that the caller need not build the module's path.
    bool mayAssign(std::string_view parameterName) const;
    /// The winning entry, or null for the declared default. Without a default, `default` entries are passed over and
    /// null means that the value is missing. `ask` is an error.
    const Entry* find(std::string_view modulePath, std::string_view parameterName, bool hasDefault);
    /// For a parameter that no entry can set, as its module's parent has: lets findUnused() give that as the cause.
    void noteAssigned(std::string_view modulePath, std::string_view parameterName);
    /// The keys that matched no parameter, and the lines that an earlier, wider pattern hid from every parameter.
    /// A line that another section or the command line overrides is not a mistake, and is left out.
    std::vector<Finding> findUnused(const std::vector<std::string>& knownParameterNames) const;

private:
    static constexpr std::uint32_t lostToParent = UINT32_MAX;

    Config config_;
    /// For each entry: zero if it never matched, otherwise one more than the index of an entry that won. That is
    /// its own index if it ever won. Or `lostToParent`, if it matched nothing else.
    std::vector<std::atomic<std::uint32_t>> winners_;
};

}  // namespace tickwork
