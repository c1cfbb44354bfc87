#pragma once

#include <tickwork/config/config.h>
#include <tickwork/config/ini_document.h>

#include <cstddef>
#include <memory>
#include <string_view>
#include <vector>

namespace tickwork {

namespace ini {
struct Plan;
}

/// The runs of one section: every combination of its iteration variables that meets the constraint, numbered from 0.
/// Immutable, cheap to copy and thread-safe.
class Study {
public:
    /// An unknown section is an error, except that `General` need not exist.
    explicit Study(const IniDocument& document, std::string_view section = "General");

    /// The command line and `General` with nothing expanded, for the options that are read before a section is
    /// chosen, such as `load-libs` and `cmdenv-config-name`.
    static Config startupConfig(const IniDocument& document);

    std::size_t runCount() const;
    /// Takes no longer for a late run than for the first. A number out of range is an error.
    Config run(std::size_t number) const;
    /// The iterationVariables() of that run, at a fraction of the cost.
    std::vector<Variable> variablesOf(std::size_t number) const;
    /// The runs that a filter selects: a list such as "0,3..5", a condition such as "$n > 2", or all if it is blank.
    std::vector<std::size_t> select(std::string_view filter) const;
    /// Parses the values that all runs share, so that forked processes need not each do so. Errors wait for the run
    /// that uses the value.
    void parseCommonValues() const;

private:
    std::shared_ptr<const ini::Plan> plan_;
};

}  // namespace tickwork
