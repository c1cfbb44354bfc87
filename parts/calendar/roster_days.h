#pragma once

#include <bitset>
#include <string_view>
#include <vector>

#include "input_data/cell_dates.h"

namespace tickwork::calendar {

/// The days that a row of a roster is for.
struct RosterDays {
    struct Range {
        csv::WrittenDate first;
        csv::WrittenDate last;
    };

    /// Adds what a cell names: weekdays such as "Mon-Fri", "Sat, Sun" or "daily", or dates and ranges of them. Throws
    /// with the cause alone.
    void add(std::string_view cell);

    std::bitset<7> weekdays;  ///< Monday is 0.
    std::vector<Range> dates;
};

}  // namespace tickwork::calendar
