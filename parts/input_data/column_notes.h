#pragma once

#include <tickwork/model/table.h>

#include <cstdint>
#include <optional>
#include <string_view>

/// The units and other notes that stand in brackets after a column's name, in the header or in a call.
namespace tickwork::csv {

/// What a long stretch without timestamps means: that nobody came, or that the file does not cover that time.
enum class Gaps : std::uint8_t { Keep, Skip };

struct NotedName {
    /// Takes `delay`, `delay [ms]` or `delay (mins, skip empty)`. Brackets that hold anything else are part of the
    /// name.
    static NotedName parse(std::string_view text);

    std::string_view name;
    ColumnFormat format = {};
    std::optional<Gaps> gaps = {};
};

/// A unit of the ini language, a usual spelling of a time such as `hrs`, `%`, or a rate such as `1/h` or `per 15 min`.
std::optional<ColumnUnit> findUnit(std::string_view text);
/// The rate that any part of a heading states, as in `calls_per_hour`, `rate (patients/h)` or `hourly arrivals`.
std::optional<ColumnUnit> findRateInHeading(std::string_view heading);
/// Takes "dmy", "mdy", "ymd", or a pattern such as "dd/mm/yyyy".
std::optional<DateOrder> findDateOrder(std::string_view text);
/// What `first` states, and otherwise what `second` does.
TableOptions combine(const TableOptions& first, const TableOptions& second);

}  // namespace tickwork::csv
