#include "activity_outliner.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <set>
#include <unordered_set>

#include "activity_reader.h"

namespace tickwork::detail {
namespace {

constexpr double secondsPerHour = 3600;
constexpr std::size_t hoursPerWeek = 168;
using WeekOfHours = std::array<double, hoursPerWeek>;

/// Folds the times of a run into the hours of one week.
class WeekFolder {
public:
    /// The first Monday of 1970 was its fifth day.
    explicit WeekFolder(double startDate)
        : offset_(std::fmod(startDate - 4 * 24 * secondsPerHour, secondsPerWeek) + secondsPerWeek) {}

    std::size_t hourOf(double time) const {
        const auto hours = static_cast<std::int64_t>(std::floor((time + offset_) / secondsPerHour));
        constexpr auto week = static_cast<std::int64_t>(hoursPerWeek);
        return static_cast<std::size_t>((hours % week + week) % week);
    }

    /// Adds to each hour the seconds that the stretch spends in it.
    void spread(double from, double until, WeekOfHours& seconds) const {
        if (until <= from) return;
        const double weeks = std::floor((until - from) / secondsPerWeek);
        if (weeks > 0) std::ranges::for_each(seconds, [&](double& each) { each += weeks * secondsPerHour; });
        from += weeks * secondsPerWeek;
        double start = std::floor((from + offset_) / secondsPerHour) * secondsPerHour - offset_;
        for (std::size_t hour = hourOf(from); start < until; ++hour) {
            seconds[hour % hoursPerWeek] += std::min(until, start + secondsPerHour) - std::max(from, start);
            start += secondsPerHour;
        }
    }

private:
    static constexpr double secondsPerWeek = hoursPerWeek * secondsPerHour;

    double offset_;  ///< From a Monday at 00:00 to t = 0.
};

class ActivityOutliner {
public:
    explicit ActivityOutliner(const RunSummary& run)
        : begin_(std::max(run.startTime, run.warmupEnd).sinceEpoch().toSeconds()),
          end_(run.endTime.sinceEpoch().toSeconds()) {
        if (run.startDate) week_.emplace(*run.startDate);
    }

    void add(const LoggedActivity& row) {
        // A run that was read back from its files may not know how late it ended.
        end_ = std::max(end_, row.ended.value_or(row.started.value_or(row.requested)));
        if (!row.started || (*row.started < begin_ && row.ended.value_or(INFINITY) <= begin_)) return;
        ++served_;
        // The one span beyond the limit tells up to when the others are complete.
        if (spans_.size() <= ActivityOutline::mostSpans || *row.started <= spans_.rbegin()->started) {
            spans_.insert({*row.started, row.resource, row.unit, row.caseName, row.requested,
                           row.ended.value_or(INFINITY), row.outcome});
            if (spans_.size() > ActivityOutline::mostSpans + 1) spans_.erase(std::prev(spans_.end()));
        }
        if (week_) addToWeek(row, *row.started, *week_);
    }

    ActivityOutline finish() && {
        ActivityOutline outline;
        outline.spans.assign(spans_.begin(), spans_.end());
        outline.until = end_;
        if (outline.spans.size() > ActivityOutline::mostSpans) {
            outline.until = outline.spans.back().started;
            outline.spans.pop_back();
        }
        for (ActivitySpan& span : outline.spans) span.ended = std::min(span.ended, end_);
        outline.spansLeftOut = served_ - outline.spans.size();
        outline.resourcesLeftOut = resources_.size() - sums_.size();
        if (!week_) return outline;

        WeekOfHours observed{};
        week_->spread(begin_, end_, observed);
        for (auto& [resource, sums] : sums_) {
            for (const double start : sums.unfinishedStarts) week_->spread(start, end_, sums.busy);
            ResourceWeek& week = outline.weeks.emplace_back(ResourceWeek{resource, {}, {}});
            for (std::size_t hour = 0; hour < hoursPerWeek; ++hour) {
                week.unitsInUse.push_back(observed[hour] > 0 ? sums.busy[hour] / observed[hour] : NAN);
                week.waits.push_back(sums.requests[hour] > 0 ? sums.waited[hour] / sums.requests[hour] : NAN);
            }
        }
        return outline;
    }

private:
    struct Sums {
        WeekOfHours busy{};
        WeekOfHours waited{};
        WeekOfHours requests{};
        std::vector<double> unfinishedStarts;
        LoggedActivity latest;
    };

    /// Keeps the resources that come first by name, whatever the order of the rows.
    void addToWeek(const LoggedActivity& row, double started, const WeekFolder& week) {
        if (resources_.insert(row.resource).second) {
            sums_[row.resource];
            if (sums_.size() > ActivityOutline::mostResources) sums_.erase(std::prev(sums_.end()));
        }
        const auto found = sums_.find(row.resource);
        if (found == sums_.end()) return;
        Sums& sums = found->second;
        if (row.ended) {
            week.spread(std::max(started, begin_), *row.ended, sums.busy);
        } else {
            sums.unfinishedStarts.push_back(std::max(started, begin_));
        }
        // A request for several units has a row for each, and they follow one another.
        const LoggedActivity& latest = sums.latest;
        if (latest.started == started && latest.requested == row.requested && latest.caseName == row.caseName) return;
        sums.latest = row;
        if (row.requested < begin_) return;
        sums.waited[week.hourOf(row.requested)] += started - row.requested;
        sums.requests[week.hourOf(row.requested)] += 1;
    }

    double begin_;
    double end_;
    std::optional<WeekFolder> week_;
    std::multiset<ActivitySpan> spans_;
    std::size_t served_ = 0;
    std::unordered_set<std::string> resources_;
    std::map<std::string, Sums> sums_;
};

}  // namespace

ActivityOutline outlineActivities(const std::string& path, std::optional<Picoseconds> startDate,
                                  const RunSummary& run) {
    ActivityOutliner outliner{run};
    readActivityLog(path, startDate, [&](const LoggedActivity& row) { outliner.add(row); });
    return std::move(outliner).finish();
}

}  // namespace tickwork::detail
