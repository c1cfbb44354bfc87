#pragma once

#include <tickwork/config/config.h>

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "goals.h"

namespace tickwork::detail {

/// How a result or an iteration variable is shown to people.
struct Caption {
    /// "Mean wait (min)".
    std::string str() const;

    std::string title;
    std::string unit = {};
    double factor = 1;          ///< From the recorded unit to this one.
    bool isUnitChosen = false;  ///< `titles` has asked for this unit.
    std::string warning = {};   ///< A line that says so if `titles` has asked for a unit that does not fit.
};

/// What the option `titles` says, and the units that follow variables in the ini file, as in ${load=20..120}Mbps.
class Titles {
public:
    /// Throws if the option is malformed.
    explicit Titles(const Config& config);

    /// For a scalar, a histogram or a vector. Its title is `name` unless one is given. A unit that the result does not
    /// convert to is passed over, with a warning in the caption.
    Caption forResult(std::string_view module, std::string_view name, std::string_view unit) const;
    /// Its title is empty unless one is given. Its unit is that of values that are written without one.
    Caption forVariable(const std::string& name) const;

private:
    Config config_;
    std::vector<std::pair<ResultPattern, Caption>> results_;
    std::map<std::string, Caption> variables_;
};

}  // namespace tickwork::detail
