#include "input_data/arrival_labels.h"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "calendar/periods.h"
#include "input_data/cell_dates.h"
#include "input_data/cell_numbers.h"
#include "input_data/cell_text.h"

namespace tickwork {
namespace {

using calendar::oneDay;
using calendar::oneWeek;

/// When each row begins within a cycle, according to its label.
struct Labels {
    std::vector<Duration> starts;
    Duration cycle;
    /// False for bare numbers, which may as well be hours as count the rows.
    bool areSurelyTimes = false;
};

/// Takes a simplified time of day, or a range such as 08:00-09:00.
std::optional<Duration> parseStart(std::string_view label) {
    if (const std::optional<Duration> time = csv::parseTimeOfDay(label)) return time;
    return csv::parseTimeOfDay(csv::trimSpaces(label.substr(0, label.find('-'))));
}

bool mayHoldLabels(const Table& table, std::size_t number, const std::string& columnOfRates) {
    const std::vector<std::string> names = table.getColumnNames();
    if (table.getOptions().hasHeader && csv::looksLikeValue(names.front())) return false;
    return number <= names.size() && table.getHeading(number) != table.getHeading(columnOfRates);
}

/// Takes "08:00", "8", "Mon" and "Mon 08:00". The time that goes with a weekday may stand in the second column.
std::optional<Labels> readLabels(const Table& table, const std::string& column, Duration step) {
    const bool mayHaveTimes = mayHoldLabels(table, 2, column);
    Labels labels;
    for (std::size_t i = 0; i < table.size(); ++i) {
        const Table::Row row = table.row(i);
        const std::string first = csv::simplify(row.get<std::string>(1));
        std::string_view rest = first;
        const std::string_view word = csv::takeWhile(rest, csv::isLetter);
        const std::optional<std::chrono::weekday> day = word.empty() ? std::nullopt : csv::findWeekday(word);
        const Duration cycle = day ? oneWeek : oneDay;
        if ((!day && !word.empty()) || (i > 0 && cycle != labels.cycle)) return std::nullopt;
        csv::skipAny(rest, " .,");
        std::string time{rest};
        if (day && time.empty() && step >= oneDay) time = "00:00";
        if (day && time.empty() && mayHaveTimes) time = csv::simplify(row.get<std::string>(2));
        const std::optional<Duration> start = parseStart(time);
        if (!start) return std::nullopt;
        labels.starts.push_back(*start + oneDay * (day ? day->iso_encoding() - 1 : 0));
        labels.cycle = cycle;
        labels.areSurelyTimes = labels.areSurelyTimes || time.find(':') != std::string::npos || time.ends_with('m');
    }
    return labels;
}

/// The first row that does not begin one step after the row before it.
std::optional<std::size_t> findMisfit(const Labels& labels, Duration step) {
    for (std::size_t i = 1; i < labels.starts.size(); ++i) {
        if ((labels.starts[i] - labels.starts[i - 1] - step) % labels.cycle != Duration{}) return i;
    }
    return std::nullopt;
}

[[noreturn]] void throwMisfit(const Table::Row& row, Duration apart, Duration step) {
    row.fail(1, fmt::format("the row begins {:g}min after the one before it, but the step of arrivals() is {:g}min; "
                            "correct the step, or give the table one row for each step, in order",
                            apart.toSeconds() / 60, step.toSeconds() / 60));
}

void requireWholeCycles(const Table& table, Duration covered, Duration cycle) {
    if (covered % cycle == Duration{}) return;
    table.row(table.size() - 1)
        .fail(1, fmt::format("the rows cover {:g}h, and would then start again at the wrong time of the {}; add "
                             "rows for the rest of it, with 0 where nobody arrives",
                             covered.toSeconds() / 3600, cycle == oneDay ? "day" : "week"));
}

/// A spreadsheet may put a date of its own before a bare time of day, and that is no date here.
bool isDate(const std::string& cell) { return csv::WrittenDate::parse(cell) && !csv::parseTimeOfDay(cell); }

/// When each row begins, by the date in its first column. The time of day may stand in the second.
std::vector<DateTime> readDates(const Table& table, const std::string& column, Duration step) {
    std::vector<DateTime> starts = table.column<DateTime>(1);
    const auto hasTime = [](DateTime start) { return start.timeOfDay() != Duration{}; };
    if (step >= oneDay || std::ranges::any_of(starts, hasTime)) return starts;
    const bool mayHaveTimes = mayHoldLabels(table, 2, column);
    for (std::size_t i = 0; i < starts.size(); ++i) {
        const std::string cell = mayHaveTimes ? csv::simplify(table.row(i).get<std::string>(2)) : "";
        const std::optional<Duration> time = parseStart(cell);
        // A first 1 may count the rows of a day, or be the hour at which the step ends.
        if (!time || (i == 0 && cell == "1")) {
            table.row(i).fail(1,
                              "the date does not say when in the day the row begins; add a time such as 08:00 to it, "
                              "or in the second column");
        }
        starts[i] += *time;
    }
    return starts;
}

CalendarPlace placeByDates(const Table& table, const std::string& column, Duration step, DateTime startDate) {
    const std::vector<DateTime> starts = readDates(table, column, step);
    for (std::size_t i = 1; i < starts.size(); ++i) {
        if (starts[i] - starts[i - 1] != step) throwMisfit(table.row(i), starts[i] - starts[i - 1], step);
    }
    const Duration covered = step * table.size();
    requireWholeCycles(table, covered, oneDay);
    const bool standsForAnyDate = covered == oneDay || covered % oneWeek == Duration{};
    if (!standsForAnyDate && (startDate < starts.front() || startDate >= starts.front() + covered)) {
        table.row(0).fail(1, fmt::format("the rows last from {} to {}, but the run starts at {}; set start-date within "
                                         "them, or give rows for whole weeks, which repeat",
                                         starts.front().str(), (starts.front() + covered).str(), startDate.str()));
    }
    return {starts.front() - calendar::firstMonday, covered};
}

}  // namespace

std::optional<CalendarPlace> placeByLabels(const Table& table, const std::string& column, Duration step,
                                           std::optional<DateTime> startDate) {
    if (!mayHoldLabels(table, 1, column)) return std::nullopt;
    if (isDate(table.row(0).get<std::string>(1))) {
        return startDate ? std::optional{placeByDates(table, column, step, *startDate)} : std::nullopt;
    }
    const std::optional<Labels> labels = readLabels(table, column, step);
    if (!labels) return std::nullopt;
    const std::optional<std::size_t> misfit = findMisfit(*labels, step);
    const Duration covered = step * table.size();
    const bool coversCycles = covered % labels->cycle == Duration{};
    // The hours 1 to 24 may be those at which the steps end, so they place nothing.
    const bool mayBeCount = labels->starts.front() % oneDay == std::chrono::hours{1};
    if (!labels->areSurelyTimes && (misfit || !coversCycles || mayBeCount)) return std::nullopt;

    if (misfit) {
        const bool areMinutesAndSeconds = step < std::chrono::hours{1} && !findMisfit(*labels, step * 60);
        if (areMinutesAndSeconds) return std::nullopt;
        const Duration apart = calendar::phaseIn(labels->cycle, labels->starts[*misfit] - labels->starts[*misfit - 1]);
        throwMisfit(table.row(*misfit), apart, step);
    }
    if (!startDate) return std::nullopt;
    requireWholeCycles(table, covered, labels->cycle);
    return CalendarPlace{labels->starts.front(), labels->cycle};
}

}  // namespace tickwork
