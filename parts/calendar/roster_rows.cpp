#include "calendar/roster_rows.h"

#include <fmt/ranges.h>
#include <tickwork/queueing/capacity.h>

#include <algorithm>
#include <cmath>

#include "calendar/periods.h"
#include "calendar/roster_days.h"
#include "input_data/cell_text.h"
#include "input_data/column_notes.h"

namespace tickwork::calendar {
namespace {

constexpr std::size_t mostSpans = 1'000'000;

/// The names of a roster's columns, as the file has them. One that the file lacks is empty.
struct Columns {
    explicit Columns(const Table& table) {
        for (const std::string& name : table.getColumnNames()) {
            std::string word = csv::simplify(name);
            std::erase_if(word, [](char c) { return !csv::isLetter(c); });
            if (std::string* role = findRole(word); role != nullptr && role->empty()) {
                *role = name;
            } else if (role != nullptr) {
                table.row(0).fail(name, fmt::format("the column '{}' means the same; rename one", *role));
            } else if (mentionsTimes(word)) {
                table.row(0).fail(name, fmt::format("a roster has no such column, and would ignore it; {}", known));
            } else if (namesKindOfResource(word)) {
                requireOneKind(table, name);
            }
        }
        if (from.empty() || to.empty() || capacity.empty() || breakFrom.empty() != breakTo.empty()) {
            table.row(0).fail(table.getColumnNames().front(),
                              fmt::format("the header has '{:.300}'; {}",
                                          fmt::to_string(fmt::join(table.getColumnNames(), "', '")), known));
        }
    }

    std::string* findRole(std::string_view word) {
        for (const auto& [role, words] : {std::pair{&days, "days day weekday weekdays"},
                                          {&dates, "date dates"},
                                          {&from, "from start starttime"},
                                          {&to, "to end endtime until"},
                                          {&capacity, "capacity"},
                                          {&breaks, "break breaks"},
                                          {&breakFrom, "breakfrom breakstart"},
                                          {&breakTo, "breakto breakend"}}) {
            if (csv::isAmong(word, words)) return role;
        }
        return nullptr;
    }
    static bool mentionsTimes(std::string_view word) {
        const auto has = [word](std::string_view part) { return word.find(part) != std::string_view::npos; };
        return has("break") || has("pause") || has("lunch") || word.starts_with("valid") ||
               word.starts_with("except") ||
               csv::isAmong(word, "startdate enddate fromdate todate datefrom dateto week");
    }
    /// Other columns, such as `note`, `shift` or `team`, describe the shifts of one resource.
    static bool namesKindOfResource(std::string_view word) {
        if (word.ends_with("name") || word.ends_with("code")) word.remove_suffix(4);
        if (word.ends_with("id")) word.remove_suffix(2);
        if (word.ends_with('s')) word.remove_suffix(1);
        for (const std::string_view prefix : {"staff", "employee", "worker", "resource", "job", "work"}) {
            if (word != prefix) csv::take(word, prefix);
        }
        return csv::isAmong(word,
                            "role rolle rôle resource ressource job title position profession occupation function "
                            "funktion skill qualification grade specialty speciality type kind category group pool "
                            "department dept abteilung ward unit station site location area queue machine line");
    }
    static void requireOneKind(const Table& table, const std::string& column) {
        std::string first;
        for (const Table::Row& row : table.rows()) {
            const auto cell = row.get<std::string>(column);
            if (first.empty()) first = cell;
            if (cell.empty() || csv::simplify(cell) == csv::simplify(first)) continue;
            row.fail(column,
                     fmt::format("the rows for '{:.100}' and '{:.100}' would all count for one resource; give "
                                 "each its own file or, if they do staff one resource, rename the column to note",
                                 first, cell));
        }
    }

    static constexpr std::string_view known =
        "the columns of a roster are days, from, to and capacity, and it may have date and breaks";
    std::string days, dates, from, to, capacity, breaks, breakFrom, breakTo;
};

class RosterReader {
public:
    explicit RosterReader(const Table& table) : table_(table), columns_(table), rows_(table.rows()) {}

    RosterSpans read() {
        std::vector<RosterDays> days;
        days.reserve(rows_.size());
        for (const Table::Row& row : rows_) days.push_back(readDays(row));
        requireFullClock();
        for (std::size_t row = 0; row < rows_.size(); ++row) addRow(row, days[row]);
        return std::move(spans_);
    }

private:
    static std::string textOf(const Table::Row& row, const std::string& column) {
        return column.empty() ? "" : row.get<std::string>(column);
    }
    /// Adds the cell's place to any Error that the action throws.
    static auto blame(const Table::Row& row, const std::string& column, const auto& action) {
        try {
            return action();
        } catch (const Error& error) {
            row.fail(column, error.what());
        }
    }
    static Duration toTimeOfDay(std::string_view text) {
        if (const std::optional<Duration> time = csv::parseTimeOfDay(csv::trimSpaces(text))) return *time;
        throw Error(fmt::format("'{:.300}' is not a time of day; write it as in 08:30, 16:00 or 4:00 PM", text));
    }
    static Duration readTime(const Table::Row& row, const std::string& column) {
        return blame(row, column, [&] { return toTimeOfDay(textOf(row, column)); });
    }
    /// The time from one time of day to the next that the clock shows `end`. It is a whole day if the two are equal.
    static Duration lengthBetween(Duration start, Duration end) { return oneDay - phaseIn(oneDay, start - end); }

    RosterDays readDays(const Table::Row& row) {
        RosterDays days;
        for (const std::string& column : {columns_.days, columns_.dates}) {
            if (const std::string cell = textOf(row, column); !cell.empty())
                blame(row, column, [&] { days.add(cell); });
        }
        for (const auto& [first, last] : days.dates) {
            evidence_.add(first);
            evidence_.add(last);
        }
        for (const std::string& column : {columns_.from, columns_.to}) {
            const auto timestamp = days.dates.empty() && days.weekdays.none()
                                       ? csv::WrittenDate::parse(textOf(row, column))
                                       : std::nullopt;
            if (timestamp) evidence_.add(*timestamp);
        }
        return days;
    }

    /// Throws for a shift such as "9:00 to 5:00" in a roster that never shows a clock of 24 hours.
    void requireFullClock() const {
        const Table::Row* doubtful = nullptr;
        for (const Table::Row& row : rows_) {
            const std::string end = textOf(row, columns_.to);
            const auto from = csv::parseTimeOfDay(textOf(row, columns_.from));
            const auto to = csv::parseTimeOfDay(end);
            if (!from || !to) continue;
            if (std::max(*from, *to) >= std::chrono::hours{13}) return;
            const bool isPlain = !end.starts_with('0') && csv::simplify(end).find('m') == std::string::npos;
            if (doubtful == nullptr && *to < *from && isPlain) doubtful = &row;
        }
        if (doubtful == nullptr) return;
        doubtful->fail(columns_.to, fmt::format("'{}' can be in the afternoon or on the next morning; add PM or AM",
                                                textOf(*doubtful, columns_.to)));
    }

    DateTime readDate(const Table::Row& row, const std::string& column, const csv::WrittenDate& date) const {
        const TableOptions inHeader = csv::NotedName::parse(table_.getHeading(column)).format.options;
        return blame(row, column,
                     [&] { return evidence_.read(date, csv::combine(inHeader, table_.getOptions()).dateOrder); });
    }

    std::int64_t readCapacity(const Table::Row& row) const {
        if (row.isEmpty(columns_.capacity)) row.fail(columns_.capacity, "the cell is empty; write 0 for closed");
        const auto number = row.get<double>(columns_.capacity);
        if (number < 0) row.fail(columns_.capacity, "a capacity cannot be negative");
        return std::isinf(number) ? unlimited : row.get<std::int64_t>(columns_.capacity);
    }

    /// The times of day at which the row's breaks start and end.
    std::vector<std::pair<Duration, Duration>> readBreaks(const Table::Row& row) const {
        std::vector<std::pair<Duration, Duration>> breaks;
        if (!textOf(row, columns_.breakFrom).empty() || !textOf(row, columns_.breakTo).empty()) {
            breaks.emplace_back(readTime(row, columns_.breakFrom), readTime(row, columns_.breakTo));
        }
        const std::string cell = csv::simplify(textOf(row, columns_.breaks));
        for (std::string_view rest = cell; csv::skipAny(rest, ",;& -"), !rest.empty();) {
            const std::string_view item = csv::takeWhile(rest, [](char c) { return c != ',' && c != ';' && c != '&'; });
            const std::size_t dash = item.find('-');
            if (dash == std::string_view::npos) row.fail(columns_.breaks, "a break is written as in 12:00-12:30");
            breaks.push_back(blame(row, columns_.breaks, [&] {
                return std::pair{toTimeOfDay(item.substr(0, dash)), toTimeOfDay(item.substr(dash + 1))};
            }));
        }
        return breaks;
    }

    /// Splits a shift at its breaks. The times count from the midnight before its start.
    std::vector<Span> splitShift(std::size_t index, Duration from, Duration to) const {
        const Table::Row& row = rows_[index];
        std::vector<Span> breaks;
        for (const auto& [start, end] : readBreaks(row)) {
            const Duration begin = from + phaseIn(oneDay, start - from);
            breaks.push_back({begin, begin + lengthBetween(start, end), 0, index});
        }
        std::ranges::sort(breaks, {}, &Span::from);
        const std::int64_t capacity = readCapacity(row);
        std::vector<Span> parts;
        for (const Span& pause : breaks) {
            if (pause.from < from || pause.to > to) {
                row.fail(columns_.breaks.empty() ? columns_.breakFrom : columns_.breaks,
                         "a break must lie within its shift, and must not overlap another");
            }
            if (from < pause.from) parts.push_back({from, pause.from, capacity, index});
            parts.push_back(pause);
            from = pause.to;
        }
        if (from < to) parts.push_back({from, to, capacity, index});
        return parts;
    }

    void addRow(std::size_t index, const RosterDays& days) {
        const Table::Row& row = rows_[index];
        if (days.dates.empty() && days.weekdays.none()) return addTimestampedRow(index);
        const bool isClosedAllDay = row.isEmpty(columns_.from) && row.isEmpty(columns_.to) && readCapacity(row) == 0;
        const Duration from = isClosedAllDay ? Duration{} : readTime(row, columns_.from);
        const Duration to = isClosedAllDay ? Duration{} : readTime(row, columns_.to);
        const std::vector<Span> parts = splitShift(index, from, from + lengthBetween(from, to));

        for (std::size_t day = 0; day < 7 && days.dates.empty(); ++day) {
            if (days.weekdays[day]) addWeekly(oneDay * day, parts);
        }
        const std::string& column = textOf(row, columns_.dates).empty() ? columns_.days : columns_.dates;
        for (const RosterDays::Range& range : days.dates) {
            const std::size_t before = spans_.dated.size();
            const DateTime last = readDate(row, column, range.last);
            DateTime day = readDate(row, column, range.first);
            if (last < day) row.fail(column, "the range of dates ends before it starts");
            for (; day <= last; day += oneDay) {
                if (days.weekdays.none() || days.weekdays[day.weekday().iso_encoding() - 1]) addDated(day, parts);
                if (spans_.dated.size() > mostSpans) {
                    row.fail(column, fmt::format("the roster has more than the limit of {} dated shifts", mostSpans));
                }
            }
            if (spans_.dated.size() == before) row.fail(column, "the date does not fall on the row's weekday");
        }
    }

    /// For a row that names no day, so that `from` and `to` must be timestamps.
    void addTimestampedRow(std::size_t index) {
        const Table::Row& row = rows_[index];
        const auto readTimestamp = [&](const std::string& column) {
            const auto written = csv::WrittenDate::parse(textOf(row, column));
            if (!written || written->text.find(':') == std::string::npos) {
                row.fail(column,
                         "the row names no day; fill in the column days, or give from and to a date and a time");
            }
            return readDate(row, column, *written);
        };
        const DateTime from = readTimestamp(columns_.from);
        const DateTime to = readTimestamp(columns_.to);
        if (to <= from) row.fail(columns_.to, "the shift must end after it starts");
        addDated(DateTime{from.date()}, splitShift(index, from.timeOfDay(), from.timeOfDay() + (to - from)));
    }

    void addWeekly(Duration midnight, const std::vector<Span>& parts) {
        for (const Span& part : parts) {
            const Duration from = phaseIn(oneWeek, midnight + part.from);
            const Duration to = from + (part.to - part.from);
            spans_.weekly.push_back({from, std::min(to, oneWeek), part.capacity, part.row});
            if (to > oneWeek) spans_.weekly.push_back({Duration{}, to - oneWeek, part.capacity, part.row});
        }
    }

    void addDated(DateTime midnight, const std::vector<Span>& parts) {
        const Duration offset = midnight - firstMonday;
        for (const Span& part : parts)
            spans_.dated.push_back({offset + part.from, offset + part.to, part.capacity, part.row});
    }

    const Table& table_;
    Columns columns_;
    std::vector<Table::Row> rows_;
    csv::DateEvidence evidence_;
    RosterSpans spans_;
};

}  // namespace

RosterSpans readRosterSpans(const Table& table) { return RosterReader{table}.read(); }

}  // namespace tickwork::calendar
