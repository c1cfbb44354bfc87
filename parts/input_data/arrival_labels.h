#pragma once

#include <tickwork/model/table.h>

#include <optional>
#include <string>

namespace tickwork {

/// Where the first step of an arrival profile lies in a cycle of the calendar, such as the day or the week.
struct CalendarPlace {
    Duration start;  ///< After the start of the cycle. A week starts on Monday.
    Duration cycle;
};

/// Reads the times of day, the weekdays or the dates that label the rows of a table of rates. Nothing if the rows have
/// no such labels, or if the run has no calendar. Throws if the labels contradict the step, or leave out part of the
/// cycle.
std::optional<CalendarPlace> placeByLabels(const Table& table, const std::string& column, Duration step,
                                           std::optional<DateTime> startDate);

}  // namespace tickwork
