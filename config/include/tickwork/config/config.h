#pragma once

#include <tickwork/config/entry.h>
#include <tickwork/config/option.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tickwork {

namespace ini {
struct Run;
}

/// An iteration variable and its text in one run. Unnamed ones are called "0", "1" and so on.
struct Variable {
    std::string name;
    std::string value;

    friend bool operator==(const Variable&, const Variable&) = default;
};

/// The configuration of one run. Immutable, cheap to copy and thread-safe.
class Config {
public:
    /// No entries: every option has its default.
    Config() = default;
    static Config fromFile(const std::string& path, std::string_view section = "General", std::size_t runNumber = 0);
    static Config fromString(std::string_view text, std::string_view section = "General", std::size_t runNumber = 0);

    // Typed reads. They fall back on the declared default, also for an empty value, and give nothing if there is
    // none. Errors give file, line and text. `object` is the path for a per-object option.
    std::optional<bool> getBool(const Option& option, std::string_view object = {}) const;
    std::optional<std::int64_t> getInteger(const Option& option, std::string_view object = {}) const;
    /// In the declared unit; seconds for a Time option.
    std::optional<double> getDouble(const Option& option, std::string_view object = {}) const;
    std::optional<Picoseconds> getPicoseconds(const Option& option, std::string_view object = {}) const;
    /// A Filename is resolved against the file that holds the entry. A Custom option gives its text untouched.
    std::optional<std::string> getString(const Option& option, std::string_view object = {}) const;
    /// For an option with `%` in its name.
    std::optional<std::int64_t> getNumberedInteger(const Option& option, int number,
                                                   std::string_view object = {}) const;

    // Dates, which count as in dates.h.

    /// What `start-date` says: the date of t = 0.
    std::optional<Picoseconds> getStartDate() const;
    /// The same, or an Error that asks for the option.
    Picoseconds requireStartDate() const;
    /// Reads a Time option that may also be a date. A date gives the time from `origin` to it, and must not be earlier.
    std::optional<Picoseconds> getTimeSince(Picoseconds origin, const Option& option) const;
    /// Evaluates a time such as "90min", or a date, which gives the time since t = 0.
    Picoseconds parseTime(std::string_view text) const;
    /// "3600s" or, if `start-date` is set, "3600s (2027-03-01 07:00)".
    std::string formatTime(Picoseconds time) const;

    /// The winning entry, or null.
    const Entry* find(const Option& option, std::string_view object = {}) const;
    const Entry* findNumbered(const Option& option, int number, std::string_view object = {}) const;
    /// False if no entry can set the option, for any object or number. Cheap, unlike building a path.
    bool isSetAnywhere(const Option& option) const;
    /// The text of any known option after substitution, or else its default. An unknown name is an error.
    std::string getOptionText(std::string_view name) const;

    /// Command-line entries, then those of each section of the chain.
    std::span<const Entry> entries() const;
    /// The same run with other entries, whose values are taken as they stand.
    Config withEntries(std::vector<Entry> entries) const;
    /// The value of one of entries() as all runs of the section share it: "${load}" stands for any use of that
    /// variable.
    std::string_view getCommonValue(const Entry& entry) const;
    /// The files that an entry's common value names in quotes, if it calls a function that reads one, such as
    /// `empirical`. Only existing, regular ones.
    std::vector<std::string> listInputFiles(const Entry& entry) const;
    std::string_view sectionName() const;
    std::size_t runNumber() const;
    /// The text of a predefined or iteration variable. An unknown name is an error.
    std::string variable(std::string_view name) const;
    /// In loop order, `repetition` included.
    std::span<const Variable> iterationVariables() const;
    /// Like "$gap=20, $0=5, $repetition=1".
    std::string describeIteration() const;

    /// Throws if the run sets an OMNeT++ option that would change its results and that nothing here implements.
    void checkImplemented() const;

private:
    friend class ParameterLookup;
    friend class Study;
    explicit Config(std::shared_ptr<const ini::Run> run) : run_(std::move(run)) {}
    const ini::Run& run() const;

    std::shared_ptr<const ini::Run> run_;
};

}  // namespace tickwork
