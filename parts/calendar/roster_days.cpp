#include "calendar/roster_days.h"

#include <tickwork/config/error.h>

#include "input_data/cell_text.h"

namespace tickwork::calendar {
namespace {

[[noreturn]] void throwUnknownDay(std::string_view text) {
    throw Error(
        fmt::format("'{:.300}' is an unknown day; write weekdays as in Mon-Fri or \"Sat, Sun\", and dates as in "
                    "2027-12-25 or 2027-12-24 to 2027-12-26",
                    text));
}

std::bitset<7> parseWeekdays(std::string_view cell) {
    const std::string simple = csv::simplify(cell);
    std::bitset<7> days;
    std::optional<std::chrono::weekday> previous;
    bool isRange = false;
    for (std::string_view rest = simple; csv::skipAny(rest, " "), !rest.empty();) {
        if (csv::take(rest, "-") || csv::take(rest, "..")) {
            isRange = true;
            continue;
        }
        const std::string_view word = csv::takeWhile(rest, csv::isLetter);
        if (word.empty()) {
            if (std::string_view{",;/&+.|"}.find(rest.front()) == std::string_view::npos) throwUnknownDay(cell);
            rest.remove_prefix(1);
        } else if (csv::isAmong(word, "to thru through bis à au")) {
            isRange = true;
        } else if (csv::isAmong(word, "daily everyday all täglich") || (word == "every" && csv::take(rest, " day"))) {
            static_cast<void>(csv::take(rest, " days") || csv::take(rest, " week"));
            days.set();
        } else if (csv::isAmong(word, "weekday weekdays weekend weekends")) {
            days |= word.starts_with("weekday") ? 0b0011111 : 0b1100000;
        } else if (const std::optional<std::chrono::weekday> day = csv::findWeekday(word)) {
            if (isRange && !previous) throwUnknownDay(cell);
            for (auto each = isRange ? *previous : *day; each != *day; ++each) days.set(each.iso_encoding() - 1);
            days.set(day->iso_encoding() - 1);
            // "Mon-Wed-Fri" may be a list, so the end of a range starts no other.
            previous = std::exchange(isRange, false) ? std::nullopt : day;
        } else if (!csv::isAmong(word, "and und et every")) {
            throwUnknownDay(cell);
        }
    }
    if (isRange || days.none()) throwUnknownDay(cell);
    return days;
}

std::optional<csv::WrittenDate> parseDay(std::string_view text) {
    std::optional<csv::WrittenDate> date = csv::WrittenDate::parse(csv::trimSpaces(text));
    return date && date->timeOfDay == Duration{} ? date : std::nullopt;
}

std::optional<RosterDays::Range> parseRange(std::string_view text) {
    constexpr std::size_t longestRange = 100;
    if (text.size() > longestRange) return std::nullopt;
    if (const auto day = parseDay(text)) return RosterDays::Range{*day, *day};
    for (const std::string_view link : {"..", " to ", " bis ", "-", "/"}) {
        for (std::size_t at = text.find(link); at != std::string_view::npos; at = text.find(link, at + 1)) {
            const auto first = parseDay(text.substr(0, at));
            const auto last = parseDay(text.substr(at + link.size()));
            if (first && last) return RosterDays::Range{*first, *last};
        }
    }
    return std::nullopt;
}

}  // namespace

void RosterDays::add(std::string_view cell) {
    if (std::ranges::none_of(cell, csv::isDigit)) {
        weekdays |= parseWeekdays(cell);
        return;
    }
    // A comma ends an item of the list only where it completes one, since "Dec 25, 2027" has a comma too.
    const std::string plain = csv::withPlainSigns(cell);
    for (std::size_t start = 0, end = 0; end < plain.size();) {
        end = std::min(plain.find_first_of(",;&", end + 1), plain.size());
        if (const std::optional<Range> range = parseRange(std::string_view{plain}.substr(start, end - start))) {
            dates.push_back(*range);
            start = end + 1;
        } else if (end == plain.size()) {
            throwUnknownDay(cell);
        }
    }
}

}  // namespace tickwork::calendar
