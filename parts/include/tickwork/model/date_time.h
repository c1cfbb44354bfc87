#pragma once

#include <tickwork/model/fields.h>
#include <tickwork/model/time.h>

#include <chrono>
#include <iosfwd>
#include <string>

namespace tickwork {

class Config;
class Module;

/// A date with a time of day. It is civil time with no zone, so every day has 24 hours.
class DateTime {
public:
    /// The start of 1970-01-01.
    constexpr DateTime() = default;
    /// As in `DateTime{2027y / 3 / 1, 6h}`. A date that the calendar does not have is an error.
    explicit DateTime(std::chrono::year_month_day date, Duration timeOfDay = {});

    std::chrono::year_month_day date() const { return day(); }
    std::chrono::weekday weekday() const { return std::chrono::weekday{day()}; }
    /// The time since midnight.
    Duration timeOfDay() const;
    /// The time since the latest Monday began.
    Duration timeOfWeek() const;
    /// "2027-03-01 06:00", with the seconds and their fraction if they are not zero.
    std::string str() const;

    friend constexpr auto operator<=>(const DateTime&, const DateTime&) = default;
    friend constexpr DateTime operator+(DateTime time, Duration later) { return time += later; }
    friend constexpr DateTime operator-(DateTime time, Duration earlier) { return time += -earlier; }
    friend constexpr Duration operator-(DateTime a, DateTime b) { return a.since1970_ - b.since1970_; }
    constexpr DateTime& operator+=(Duration later) {
        since1970_ += later;
        return *this;
    }

private:
    std::chrono::sys_days day() const;

    Duration since1970_;
    TICKWORK_FIELDS(since1970_)
};

std::ostream& operator<<(std::ostream& out, DateTime time);

/// The date and time of t = 0. This function and the next three throw an Error unless `start-date` is set.
DateTime startDateOf(const Config& config);
/// The date and time now.
DateTime dateTimeOf(const Module& module);
DateTime dateTimeOf(const Module& module, SimTime time);
/// The instant of a date, as for `tw::until`.
SimTime simTimeOf(const Module& module, DateTime time);

}  // namespace tickwork

template <>
struct fmt::formatter<tickwork::DateTime> : fmt::formatter<fmt::string_view> {
    auto format(tickwork::DateTime time, auto& context) const {
        return fmt::formatter<fmt::string_view>::format(time.str(), context);
    }
};
