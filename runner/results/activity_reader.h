#pragma once

#include <tickwork/config/value.h>
#include <tickwork/model/time.h>

#include <functional>
#include <optional>
#include <string>

namespace tickwork::detail {

/// A whole number of seconds stays whole, even for a date, whose picoseconds are too many for a double.
inline double toExactSeconds(Picoseconds time) {
    const Picoseconds whole = time / ticksPerSecond;
    return static_cast<double>(whole) + static_cast<double>(time % ticksPerSecond) / ticksPerSecond;
}

/// One row of an activity log. Its times are seconds since t = 0.
struct LoggedActivity {
    std::string caseName;
    std::string resource;
    int unit = 0;
    double requested = 0;
    std::optional<double> started;
    std::optional<double> ended;
    std::string outcome;
};

/// Streams the rows of a file that an ActivityWriter has written for a run with that start date.
void readActivityLog(const std::string& path, std::optional<Picoseconds> startDate,
                     const std::function<void(const LoggedActivity&)>& take);

}  // namespace tickwork::detail
