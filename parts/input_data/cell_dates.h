#pragma once

#include <tickwork/model/table.h>

#include <array>
#include <chrono>
#include <optional>
#include <string>
#include <string_view>

/// Dates, times of day and durations, as spreadsheets and databases write them.
namespace tickwork::csv {

/// A date or timestamp, before the order of its parts is settled.
struct WrittenDate {
    /// Nothing if the text has not the shape of a date.
    static std::optional<WrittenDate> parse(std::string_view cell);

    /// Nothing if the calendar has no such date, or if the date falls on another weekday than the text names.
    std::optional<DateTime> readAs(DateOrder order) const;

    std::string text;
    std::array<int, 3> parts = {};
    std::array<std::size_t, 3> digits = {};  ///< How many each part has. A month's name has none.
    std::optional<std::chrono::weekday> weekday;
    bool hasDots = false;
    Duration timeOfDay;
    std::string zone;  ///< Such as "+01:00" or "cet". Empty if the text names none.
};

/// What the dates of one column show about the order of their parts.
class DateEvidence {
public:
    void add(const WrittenDate& date);
    /// Reads one of the dates that were added. Throws if the column can be read in two ways, or mixes offsets.
    DateTime read(const WrittenDate& date, std::optional<DateOrder> stated) const;

private:
    DateOrder findOrder() const;

    std::array<bool, 3> isPossible_{true, true, true};  ///< By DateOrder.
    /// For each DateOrder, the first date that the other two orders read differently.
    std::array<std::optional<WrittenDate>, 3> examples_;
    bool allHaveDots_ = true;
    std::optional<WrittenDate> first_;
    std::optional<WrittenDate> inOtherZone_;
};

/// Takes a simplified name or its abbreviation, such as "mon", "thurs" or the German "mi".
std::optional<std::chrono::weekday> findWeekday(std::string_view word);
/// Takes 08:30, 8:30 PM, 8pm, 8h30, 8.30, 0830 and 8, up to 24:00. Nothing for any other text, and for 8.5 or 8.25,
/// which may be decimal hours.
std::optional<Duration> parseTimeOfDay(std::string_view cell);
/// Takes 1:30, 26:05:10.5, "2 days 01:30:00" and PT1H30M. A time with one colon counts in `firstUnit`.
std::optional<Duration> parseClockDuration(std::string_view cell, Duration firstUnit);
/// Takes two or more whole amounts in falling units: 1h30, "1h 30m", "1 hr 30 min" and "2d 4h 5m 30s". Beside another
/// unit of time, `m` can only mean minutes.
std::optional<Duration> parseDurationInParts(std::string_view cell);

}  // namespace tickwork::csv
