#include "crossing_search.h"

#include <cmath>
#include <limits>

namespace tickwork::detail {
namespace {

int signOf(double value) { return (value > 0 ? 1 : 0) - (value < 0 ? 1 : 0); }

/// A tenth of a tick, or what a double can tell apart at that time.
double resolutionAt(double time) { return std::max(1e-13, 4 * std::numeric_limits<double>::epsilon() * time); }

/// A smooth function strays from the lines between its samples by an eighth of their second difference. The margin is
/// 16 times that.
///
/// Samples that only rise or fall may still hide the tip of a V beside an end of the window. So they suffice only
/// around a change of sign, and where the trajectory starts, which is often just past one.
bool isResolved(const std::array<double, 4>& values, bool isAtOrigin) {
    const double first = values[1] - values[0];
    const double second = values[2] - values[1];
    const double third = values[3] - values[2];
    const double margin = 2 * (std::abs(second - first) + std::abs(third - second));
    const auto isClear = [margin](auto... each) { return ((each >= margin) && ...) || ((each <= -margin) && ...); };
    if (isClear(values[0], values[1], values[2], values[3])) return true;
    const bool isLeavingOrigin = isAtOrigin && std::abs(values[0]) < 1e-6 * std::abs(first);
    return (isLeavingOrigin || signOf(values[0]) != signOf(values[3])) && isClear(first, second, third);
}

}  // namespace

void CrossingSearch::begin(const SolverStep& first) {
    progress.step = first;
    progress.time = first.start;
    progress.window = first.end - first.start;
    progress.unresolved = 0;
    for (std::size_t target = 0; target < targets.size(); ++target) {
        CrossingTrack& track = progress.tracks[target];
        track.offset = 0;
        track.value = evaluate(target, first.first.data());
        const int held = std::exchange(track.heldSide, 0);
        if (held != 0 && signOf(track.value) != held) {
            track.offset = std::exchange(track.value, 0);
            track.side = held;
        } else {
            track.side = signOf(track.value);
        }
    }
}

double CrossingSearch::evaluate(std::size_t target, const double* state) try {
    return targets[target].function(state) - progress.tracks[target].offset;
} catch (const std::exception& error) {
    // The exception is no error yet, as a crossing may change the trajectory before it reaches this state.
    thrown_ = error.what();
    return std::numeric_limits<double>::quiet_NaN();
}

double CrossingSearch::timeOf(std::size_t point, double end) const {
    return point == 3 ? end : progress.time + static_cast<double>(point) * (1.0 / 3) * (end - progress.time);
}

bool CrossingSearch::sample(double end) {
    for (std::size_t point = 1; point <= 3; ++point) {
        progress.step.interpolate(timeOf(point, end), progress.state.data());
        const double* state = progress.state.data();
        for (std::size_t target = 0; target < targets.size(); ++target)
            samples_[target][point] = evaluate(target, state);
    }
    return std::ranges::all_of(samples_, [this](const Samples& each) { return isResolved(each, progress.time == 0); });
}

bool CrossingSearch::isCrossed(std::size_t target, double value) const {
    const int side = progress.tracks[target].side;
    if (!(value * side < 0)) return false;
    return targets[target].direction != (side > 0 ? Crossing::Rising : Crossing::Falling);
}

bool CrossingSearch::searchWindow(Stepper& stepper) {
    SolverStep& step = progress.step;
    if (progress.time >= step.end) {
        stepper.advance(step, step.end);
        progress.unresolved = 0;
    }
    samples_.resize(targets.size());
    for (std::size_t target = 0; target < targets.size(); ++target) samples_[target][0] = progress.tracks[target].value;

    const double start = progress.time;
    double end = std::min(start + std::max(progress.window, resolutionAt(start)), step.end);
    progress.window = std::max(progress.window, 2 * (end - start));
    // A function that is only rounding noise is resolved by no window, and must not make the search crawl.
    constexpr int mostUnresolved = 64;
    while (!sample(end) && progress.unresolved < mostUnresolved) {
        if (end - start <= resolutionAt(end)) {
            ++progress.unresolved;
            break;
        }
        progress.window = (end - start) / 2;
        end = start + progress.window;
    }

    for (std::size_t point = 1; point <= 3; ++point) {
        for (std::size_t target = 0; target < targets.size(); ++target) {
            const double value = samples_[target][point];
            if (value * progress.tracks[target].side > 0) [[likely]] {
                continue;
            }
            if (std::isnan(value)) {
                throw SolverFailure{start, thrown_.empty() ? "has a crossing whose function is NaN"
                                                           : "has a crossing whose function fails: " + thrown_};
            }
            if (!isCrossed(target, value)) continue;
            locate(timeOf(point - 1, end), timeOf(point, end));
            return true;
        }
        for (std::size_t target = 0; target < targets.size(); ++target) {
            CrossingTrack& track = progress.tracks[target];
            track.value = samples_[target][point];
            if (track.value != 0) track.side = track.value > 0 ? 1 : -1;
        }
    }
    progress.time = end;
    return false;
}

void CrossingSearch::locate(double before, double after) {
    const auto markDue = [this](double time) {
        progress.step.interpolate(time, progress.state.data());
        bool isAnyDue = false;
        for (std::size_t target = 0; target < targets.size(); ++target) {
            progress.tracks[target].isDue = isCrossed(target, evaluate(target, progress.state.data()));
            isAnyDue |= progress.tracks[target].isDue;
        }
        return isAnyDue;
    };
    while (after - before > resolutionAt(after)) {
        const double middle = (before + after) / 2;
        (markDue(middle) ? after : before) = middle;
    }
    markDue(after);
    progress.time = after;
}

}  // namespace tickwork::detail
