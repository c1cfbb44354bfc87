#include <tickwork/config/dates.h>

#include <chrono>

#include "text.h"
#include "values/numbers.h"

namespace tickwork {
namespace {

constexpr Picoseconds picosecondsPerDay = Picoseconds{86'400} * ini::picosecondsPerSecond;

/// Takes the prefix and a number of `fewest` to `most` digits, or nothing at all.
std::optional<int> takeField(std::string_view& text, std::string_view prefix, std::size_t fewest, std::size_t most) {
    std::string_view rest = text;
    const std::string_view digits = ini::takePrefix(rest, prefix) ? ini::takeWhile(rest, ini::isDigit) : "";
    if (digits.size() < fewest || digits.size() > most) return std::nullopt;
    text = rest;
    return static_cast<int>(*ini::parseCount(digits));
}

/// Takes nothing unless a time of day follows.
Picoseconds takeTimeAfterDate(std::string_view& text) {
    std::string_view rest = ini::trimLeft(text);
    const std::optional<int> hour = takeField(rest, rest.starts_with('T') ? "T" : "", 1, 2);
    const std::optional<int> minute = takeField(rest, ":", 2, 2);
    if (!hour || !minute) return 0;
    const std::optional<int> second = takeField(rest, ":", 2, 2);
    Picoseconds time = Picoseconds{*hour * 3600 + *minute * 60 + second.value_or(0)} * ini::picosecondsPerSecond;
    if (second && ini::takePrefix(rest, ".")) {
        Picoseconds weight = ini::picosecondsPerSecond;
        for (const char digit : ini::takeWhile(rest, ini::isDigit)) time += (digit - '0') * (weight /= 10);
    }
    if (*minute > 59 || second > 59 || time > picosecondsPerDay) {
        ini::fail("'{}' is no time of day", ini::trimLeft(text.substr(0, text.size() - rest.size())));
    }
    text = rest;
    return time;
}

}  // namespace

std::optional<Picoseconds> takeDate(std::string_view& text) {
    std::string_view rest = text;
    const std::optional<int> year = takeField(rest, "", 4, 4);
    const std::optional<int> month = takeField(rest, "-", 1, 2);
    const std::optional<int> day = takeField(rest, "-", 1, 2);
    if (!year || !month || !day) return std::nullopt;
    const std::chrono::year_month_day date = std::chrono::year{*year} / *month / *day;
    if (!date.ok())
        ini::fail("the calendar has no {}; a date is written year-month-day",
                  text.substr(0, text.size() - rest.size()));
    text = rest;
    return std::chrono::sys_days{date}.time_since_epoch().count() * picosecondsPerDay + takeTimeAfterDate(text);
}

std::string formatDate(Picoseconds date) {
    const Picoseconds ofDay = (date % picosecondsPerDay + picosecondsPerDay) % picosecondsPerDay;
    const Picoseconds days = (date - ofDay) / picosecondsPerDay;
    // The standard's calendar ends in the year 32767.
    if (constexpr int farthest = 11'000'000; days > farthest || days < -farthest) return "beyond the calendar";
    const std::chrono::year_month_day day{std::chrono::sys_days{std::chrono::days{static_cast<int>(days)}}};
    const auto second = static_cast<int>(ofDay / ini::picosecondsPerSecond);
    const auto fraction = static_cast<std::int64_t>(ofDay % ini::picosecondsPerSecond);
    std::string text = fmt::format("{:04}-{:02}-{:02} {:02}:{:02}", int{day.year()}, unsigned{day.month()},
                                   unsigned{day.day()}, second / 3600, second / 60 % 60);
    if (second % 60 != 0 || fraction != 0) text += fmt::format(":{:02}", second % 60);
    if (fraction == 0) return text;
    text += fmt::format(".{:012}", fraction);
    return text.erase(text.find_last_not_of('0') + 1);
}

}  // namespace tickwork
