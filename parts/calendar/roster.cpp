#include "calendar/roster.h"

#include <tickwork/config/input_cache.h>
#include <tickwork/embedding/simulation.h>
#include <tickwork/model/encoding.h>

#include <algorithm>

#include "calendar/periods.h"
#include "calendar/roster_rows.h"
#include "input_data/table_calls.h"

namespace tickwork::calendar {
namespace {

void requireNoOverlap(const Table& table, const std::vector<Span>& sorted, bool isWeekly) {
    const auto earlier = std::ranges::adjacent_find(sorted, [](const Span& a, const Span& b) { return b.from < a.to; });
    if (earlier == sorted.end()) return;
    const Span& later = *std::next(earlier);
    constexpr std::string_view dayNames[] = {"Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"};
    const DateTime time = firstMonday + later.from;
    const std::string when =
        isWeekly ? fmt::format("{} {}", dayNames[time.weekday().c_encoding()], time.str().substr(11)) : time.str();
    const auto [first, second] = std::minmax(earlier->row, later.row);
    table.row(second).fail(
        table.getColumnNames().front(),
        first == second ? fmt::format("the row covers {} twice", when)
                        : fmt::format("the row overlaps that on line {}, from {}; give the shared hours a row of their "
                                      "own, with the whole capacity",
                                      table.row(first).getLine(), when));
}

Roster readKeyedRoster(InputCache& cache, const std::string& key) {
    std::string_view path = key;
    const auto order = decode<std::optional<DateOrder>>(path);
    // A row of totals names no day, and is refused for that.
    return Roster{Table{cache, std::string{path}, {.dateOrder = order, .lastRow = LastRow::Data}}};
}

}  // namespace

std::shared_ptr<const Roster> Roster::read(const Module& reader, const std::string& path) {
    std::string key;
    encode(key, csv::readDateOrder(reader.getSimulation()->getConfig()));
    return getInputCache(reader).getShared<Roster, readKeyedRoster>(key + path);
}

Roster::Roster(const Table& table) {
    RosterSpans spans = readRosterSpans(table);
    const auto toSteps = [&](std::vector<Span>& all, Step uncovered, bool isWeekly) {
        std::ranges::stable_sort(all, {}, &Span::from);
        requireNoOverlap(table, all, isWeekly);
        std::vector<Step> steps{uncovered};
        const auto add = [&steps](Step step) {
            if (steps.back().start == step.start) steps.pop_back();
            if (steps.empty() || steps.back().capacity != step.capacity) steps.push_back(step);
        };
        for (const Span& span : all) {
            add({span.from, span.capacity});
            if (!isWeekly || span.to < oneWeek) add({span.to, uncovered.capacity});
            greatestCapacity_ = std::max(greatestCapacity_, span.capacity);
        }
        return steps;
    };
    weekly_ = toSteps(spans.weekly, {Duration{}, 0}, true);
    dated_ = toSteps(spans.dated, {-Duration::never(), std::nullopt}, false);
}

std::int64_t Roster::getCapacityAt(DateTime time) const {
    const Step& dated = *std::prev(std::ranges::upper_bound(dated_, time - firstMonday, {}, &Step::start));
    if (dated.capacity) return *dated.capacity;
    return *std::prev(std::ranges::upper_bound(weekly_, time.timeOfWeek(), {}, &Step::start))->capacity;
}

std::optional<DateTime> Roster::findChangeAfter(DateTime time) const {
    const std::int64_t capacity = getCapacityAt(time);
    do {
        const auto nextDated = std::ranges::upper_bound(dated_, time - firstMonday, {}, &Step::start);
        Duration wait = nextDated != dated_.end() ? firstMonday + nextDated->start - time : Duration::never();
        if (!std::prev(nextDated)->capacity && weekly_.size() > 1) {
            const auto next = std::ranges::upper_bound(weekly_, time.timeOfWeek(), {}, &Step::start);
            wait = std::min(wait, (next != weekly_.end() ? next->start : oneWeek) - time.timeOfWeek());
        }
        if (wait == Duration::never()) return std::nullopt;
        time += wait;
    } while (getCapacityAt(time) == capacity);
    return time;
}

bool Roster::hasOnlyDatesOutside(DateTime from, std::optional<DateTime> to) const {
    const bool hasWeeklyShift = weekly_.size() > 1 || weekly_.front().capacity != 0;
    if (hasWeeklyShift || greatestCapacity_ == 0 || getCapacityAt(from) > 0) return false;
    const std::optional<DateTime> opening = findChangeAfter(from);
    return !opening || (to && *opening >= *to);
}

}  // namespace tickwork::calendar
