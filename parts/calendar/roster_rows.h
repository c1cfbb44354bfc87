#pragma once

#include <tickwork/model/table.h>

#include <cstdint>
#include <vector>

namespace tickwork::calendar {

/// A stretch of one capacity that a row of a roster gives: a shift, a part of one, or a break.
struct Span {
    Duration from;
    Duration to;
    std::int64_t capacity;
    std::size_t row;
};

struct RosterSpans {
    std::vector<Span> weekly;  ///< Within one week, from the start of Monday.
    std::vector<Span> dated;   ///< From firstMonday.
};

/// Reads each row by itself. The spans are in no order, and may overlap.
RosterSpans readRosterSpans(const Table& table);

}  // namespace tickwork::calendar
