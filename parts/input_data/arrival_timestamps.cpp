#include "input_data/arrival_timestamps.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "calendar/periods.h"
#include "input_data/column_notes.h"
#include "input_data/table_calls.h"

namespace tickwork {
namespace {

using calendar::firstMonday;
using calendar::oneDay;

/// The time from one timestamp to another.
struct Stretch {
    Duration length() const { return last - first; }

    DateTime first;
    DateTime last;
};

/// The stretches without a timestamp that neither the rhythm of the period nor chance explains, in their order.
std::vector<Stretch> findGaps(std::vector<DateTime> times, Duration period) {
    std::ranges::sort(times);
    const auto count = static_cast<double>(times.size());
    std::vector<Stretch> gaps;
    for (std::size_t i = 1; i < times.size(); ++i) {
        const Stretch gap{times[i - 1], times[i]};
        if (gap.length() <= std::max(period, calendar::oneWeek)) continue;
        // This bounds the probability that evenly random times leave a gap with such a share of their span.
        const double chance = count * std::pow(1 - gap.length() / (times.back() - times.front()), count - 2);
        if (chance < 1e-6) gaps.push_back(gap);
    }
    return gaps;
}

std::optional<csv::Gaps> findNoteOnGaps(std::string_view column) {
    const std::optional<csv::Gaps> atEnd = csv::NotedName::parse(column).gaps;
    return atEnd ? atEnd : csv::NotedName::parse(column.substr(0, column.find(" + "))).gaps;
}

/// The stretches that the export covers. Throws if its gaps would lower the rates by more than a tenth, and no note
/// says what they mean. One stray date can make such a gap.
std::vector<Stretch> findCovered(const Table& table, const std::string& column, const std::vector<DateTime>& times,
                                 Duration period) {
    const auto [first, last] = std::ranges::minmax(times);
    std::vector<Stretch> covered{{first, last}};
    const std::optional<csv::Gaps> meaning = findNoteOnGaps(column);
    if (meaning == csv::Gaps::Keep) return covered;

    const std::vector<Stretch> gaps = findGaps(times, period);
    if (meaning == csv::Gaps::Skip) {
        for (const Stretch& gap : gaps) {
            covered.back().last = gap.first;
            covered.push_back({gap.last, last});
        }
        return covered;
    }
    double share = 0;
    for (const Stretch& gap : gaps) share += gap.length() / (last - first);
    if (share <= 0.1) return covered;

    // A stray date lies on the side of the gap that has fewer rows.
    const Stretch longest = std::ranges::max(gaps, {}, &Stretch::length);
    const auto before = std::ranges::count_if(times, [&](DateTime time) { return time < longest.last; });
    const auto suspect = std::ranges::find(times, 2 * before <= std::ssize(times) ? longest.first : longest.last);
    table.row(static_cast<std::size_t>(suspect - times.begin()))
        .fail(csv::splitDateAndTime(table, column).first,
              fmt::format("no row lies between {} and {}, and such gaps would lower the rates by {:.0f}%; correct a "
                          "stray date, or add a note to the column's name: [skip gaps] if the file leaves that time "
                          "out, or [keep gaps] if nobody came",
                          longest.first.str(), longest.last.str(), std::floor(100 * share)));
}

/// Adds how often the stretch passes each step of the period.
void addRounds(std::vector<double>& rounds, Stretch stretch, Duration step, Duration period) {
    // An export covers whole days, unless it fits into a whole number of periods that is shorter, as one from a Monday
    // at 06:00 to a later Monday at 06:00 does.
    const DateTime from{stretch.first.date()};
    const Duration days = DateTime{stretch.last.date()} + oneDay - from;
    const Duration periods = stretch.length() - stretch.length() % period + period;
    const Duration covered = period < oneDay ? days : std::min(days, periods);
    const double wholeRounds = (covered - covered % period) / period;
    const Duration start = calendar::phaseIn(period, from - firstMonday);
    const Duration end = start + covered % period;
    for (std::size_t i = 0; i < rounds.size(); ++i) {
        rounds[i] += wholeRounds;
        for (const Duration begin : {step * i, period + step * i}) {
            rounds[i] += std::max(std::min(end, begin + step) - std::max(start, begin), Duration{}) / step;
        }
    }
}

}  // namespace

std::vector<double> foldTimestamps(const Table& table, const std::string& column, Duration step, Duration period) {
    constexpr int mostSteps = 10'000'000;
    if (period < step || period % step != Duration{} || period / step > mostSteps) {
        throw Error(fmt::format("the period of arrivals() must be from 1 to {} whole steps, and {} is {:g} steps of {}",
                                mostSteps, period, period / step, step));
    }
    const std::vector<DateTime> times = csv::readTimestamps(table, column);
    if (step < oneDay && std::ranges::all_of(times, [](DateTime time) { return time.timeOfDay() == Duration{}; })) {
        table.row(0).fail(csv::splitDateAndTime(table, column).first,
                          "the dates have no time of day; take a step of 1d, or add a column of times to the name, as "
                          "in \"date + time\"");
    }
    std::vector<double> means(static_cast<std::size_t>(period.ticks() / step.ticks()));
    for (const DateTime time : times) {
        ++means[static_cast<std::size_t>(calendar::phaseIn(period, time - firstMonday).ticks() / step.ticks())];
    }
    std::vector<double> rounds(means.size());
    for (const Stretch& stretch : findCovered(table, column, times, period)) addRounds(rounds, stretch, step, period);
    if (const auto unseen = std::ranges::count(rounds, 0.0); unseen > 0 && findNoteOnGaps(column) != csv::Gaps::Keep) {
        table.row(0).fail(
            csv::splitDateAndTime(table, column).first,
            fmt::format(
                "the file covers only {:g} of the period's {:g} days, so the others would have no arrivals; take "
                "a shorter period such as 1d, or add [keep gaps] to the column's name if nobody comes then",
                (period - step * unseen) / oneDay, period / oneDay));
    }
    for (std::size_t i = 0; i < means.size(); ++i) {
        if (means[i] > 0) means[i] /= rounds[i];
    }
    return means;
}

}  // namespace tickwork
