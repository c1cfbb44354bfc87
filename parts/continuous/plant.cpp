#include "plant.h"

#include <tickwork/config/error.h>

#include <fmt/ranges.h>

#include <cmath>

namespace tickwork {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
/// In seconds, and more than the age of the universe. Where the state is simple, the steps soon grow to that length.
constexpr double farthest = 1e18;

/// Sets a flag to true for as long as it exists.
class ScopedFlag {
public:
    explicit ScopedFlag(bool& flag) : flag_(flag), before_(std::exchange(flag, true)) {}
    ScopedFlag(const ScopedFlag&) = delete;
    ScopedFlag& operator=(const ScopedFlag&) = delete;
    ~ScopedFlag() { flag_ = before_; }

private:
    bool& flag_;
    bool before_;
};

/// Tells when a trajectory has come to rest: it has stayed in a narrow band for a whole stretch of steps.
class RestDetector {
public:
    explicit RestDetector(const detail::Equation& equation) : equation_(equation) {}

    bool isAtRest(const detail::SolverStep& step) {
        if (std::exchange(end_, step.end) == step.end) return false;
        constexpr double bandInTolerances = 100;
        const auto isNear = [this](double a, double b) {
            return std::abs(a - b) <=
                   bandInTolerances * (equation_.absoluteTolerance + equation_.relativeTolerance * std::abs(a));
        };
        constexpr int stretch = 256;
        if (std::ranges::equal(centre_, step.last, isNear)) return ++steps_ >= stretch && step.end > 2 * since_;
        centre_ = step.last;
        since_ = step.end;
        steps_ = 0;
        return false;
    }

private:
    const detail::Equation& equation_;
    std::vector<double> centre_;
    double since_ = 0;
    double end_ = 0;
    int steps_ = 0;
};

}  // namespace

void ContinuousState::Plant::fail(SimTime time, std::string_view reason) const {
    throw Error(fmt::format("at t={}, {} {}", time, member_.getFullPath(), reason));
}

bool ContinuousState::Plant::isAtCrossing() const {
    return course_.outlook == Outlook::Crossing && toSimTime(search_.progress.time) == getOwner().simTime();
}

void ContinuousState::Plant::read(double* state) {
    if (isSolving_)
        fail(getOwner().simTime(), "is used by its own derivative or crossing; use the function's argument");
    if (isAtCrossing()) {
        std::ranges::copy(search_.progress.state, state);
        return;
    }
    detail::SolverStep& present = course_.present;
    const double elapsed = getElapsed();
    if (elapsed == 0) {
        std::ranges::copy(present.first, state);
        return;
    }
    if (course_.outlook == Outlook::Unplanned) plan();
    requireNoneMissed();
    if (elapsed > present.end) {
        const ScopedFlag solving{isSolving_};
        requireSameDerivative(present);
        try {
            stepper_->advance(present, elapsed);
        } catch (const detail::SolverFailure& failure) {
            fail(toSimTime(failure.time), failure.what());
        }
    }
    present.interpolate(elapsed, state);
}

void ContinuousState::Plant::requireSameDerivative(const detail::SolverStep& step) {
    // The stepper has called the derivative at the sum of the step's start and length, which may round otherwise.
    const double time = equation_.origin + step.start + (step.end - step.start);
    equation_.derivative(step.last.data(), slope_.data(), time);
    const auto isSame = [](double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); };
    if (std::ranges::equal(slope_, step.lastSlope, isSame)) return;
    fail(getOwner().simTime(),
         fmt::format("finds that its derivative has changed since t={}, and cannot tell when; call {}.prepareChange() "
                     "before changing what the derivative reads, and take the time as its second argument",
                     course_.origin, member_.getName()));
}

void ContinuousState::Plant::write(const double* state) {
    const std::span values{state, getSize()};
    if (!std::ranges::all_of(values, [](double value) { return std::isfinite(value); }))
        fail(getOwner().simTime(), fmt::format("is set to [{}], which is NaN or infinite", fmt::join(values, ", ")));
    restart();
    std::ranges::copy(values, course_.present.first.begin());
    ++jumps_;
}

void ContinuousState::Plant::restart() {
    detail::SolverStep& present = course_.present;
    const bool isCrossing = isAtCrossing();
    const double elapsed = getElapsed();
    if (isCrossing) {
        const ScopedFlag solving{isSolving_};
        if (!isRestored_) requireSameDerivative(search_.progress.step);
    }
    read(search_.progress.state.data());
    if (elapsed > 0) {
        // The first step should reach the next change, if that comes as soon as this one did, and not much further.
        const detail::SolverStep& step = isCrossing ? search_.progress.step : present;
        course_.firstLength = std::min(step.nextLength, 2 * elapsed);
        if (!isCrossing) adaptReach(elapsed);
    }
    std::ranges::copy(search_.progress.state, present.first.begin());
    course_.origin = getOwner().simTime();
    course_.outlook = Outlook::Unplanned;
    // A crossing of this instant has happened, whatever an earlier event of the instant does to the state.
    course_.isRinging |= isCrossing;
    if (!course_.isRinging) timer_.cancel();
    member_.requestPlan();
}

/// A change wastes what the search has done beyond it. So while changes keep coming, as from a sampled controller, the
/// search goes only a little further than the next one is expected. That change then cancels the event of the pause.
void ContinuousState::Plant::adaptReach(double elapsed) {
    course_.pauses = 0;
    if (course_.changes < 2) ++course_.changes;
    if (course_.changes == 2)
        course_.reach = std::max(1.25 * elapsed, course_.reach < infinity ? 0.9 * course_.reach : 0);
}

void ContinuousState::Plant::addCrossing(detail::CrossingSearch::Target target, std::function<void()> handler,
                                         const std::shared_ptr<bool>& waiter) {
    // In reinitialize(), the saved course and tracks are about to replace the present ones.
    if (!isRestored_) restart();
    search_.targets.push_back(std::move(target));
    search_.progress.tracks.emplace_back().lastTime = getOwner().simTime();
    reactions_.push_back({std::move(handler), waiter ? std::optional{std::weak_ptr{waiter}} : std::nullopt});
}

void ContinuousState::Plant::dropEndedWaits() {
    for (std::size_t i = reactions_.size(); i-- > 0;) {
        if (!reactions_[i].waiter || !reactions_[i].waiter->expired()) continue;
        const auto offset = static_cast<std::ptrdiff_t>(i);
        reactions_.erase(reactions_.begin() + offset);
        search_.targets.erase(search_.targets.begin() + offset);
        search_.progress.tracks.erase(search_.progress.tracks.begin() + offset);
    }
}

void ContinuousState::Plant::plan() {
    if (std::exchange(isRestored_, false) && search_.progress.tracks.size() != reactions_.size()) {
        throw Error(
            fmt::format("{} had {} crossings when it was saved, and has {} now; call onCrossing() in the constructor "
                        "or build(), or again in reinitialize()",
                        member_.getFullPath(), search_.progress.tracks.size(), reactions_.size()));
    }
    if (course_.isRinging) return;
    if (course_.outlook == Outlook::Unplanned) beginTrajectory();
    // After a restore, the time limit may be later than the one that the search stopped at.
    const bool isOpen = course_.outlook == Outlook::Clear || course_.outlook == Outlook::Unplanned;
    if (isOpen && !reactions_.empty()) lookAhead();
    if (course_.outlook == Outlook::Unplanned) course_.outlook = Outlook::Clear;
}

void ContinuousState::Plant::beginTrajectory() {
    dropEndedWaits();
    for (detail::CrossingTrack& track : search_.progress.tracks) track.isDue = false;
    detail::SolverStep& present = course_.present;
    present.start = present.end = 0;
    present.shortSteps = 0;
    course_.isOverdue = false;
    present.nextLength = std::min(course_.firstLength, equation_.maxStep > 0 ? equation_.maxStep : infinity);
    std::ranges::copy(present.first, present.last.begin());
    course_.windows = 0;
    equation_.origin = course_.origin.toSeconds();
    const ScopedFlag solving{isSolving_};
    equation_.derivative(present.last.data(), present.lastSlope.data(), equation_.origin);
}

void ContinuousState::Plant::lookAhead() {
    const ScopedFlag solving{isSolving_};
    try {
        if (course_.outlook == Outlook::Unplanned) {
            stepper_->advance(course_.present, 0);
            search_.begin(course_.present);
        }
        course_.outlook = search();
    } catch (const detail::SolverFailure& failure) {
        // It is no error yet, as a change may come first.
        course_.outlook = Outlook::Failure;
        course_.failure = failure.what();
        search_.progress.time = failure.time;
        if (course_.present.end == 0) search_.progress.step = course_.present;
    }
    if (course_.outlook != Outlook::Clear && course_.outlook != Outlook::GivenUp)
        timer_.scheduleAt(std::max(toSimTime(search_.progress.time), getOwner().simTime()));
}

ContinuousState::Plant::Outlook ContinuousState::Plant::search() {
    const std::optional<SimTime> limit = getOwner().getTimeLimit();
    const double horizon = limit ? std::min((*limit - course_.origin).toSeconds() + 1e-12, farthest) : farthest;
    const std::int64_t mostWindows = lookAhead_();
    RestDetector rest{equation_};
    while (search_.progress.time <= horizon) {
        if (search_.progress.time >= course_.reach) return Outlook::Pause;
        if (course_.windows >= mostWindows) {
            if (limit) return Outlook::Pause;
            getOwner().logWarn("{} has no crossing up to t={}, and looks no further; set sim-time-limit, or raise {}",
                               member_.getName(), toSimTime(search_.progress.time), lookAhead_.getName());
            return Outlook::GivenUp;
        }
        if (search_.searchWindow(*stepper_)) return Outlook::Crossing;
        constexpr std::int64_t windowsBeforeRest = 16;
        if (++course_.windows > windowsBeforeRest && !limit && rest.isAtRest(search_.progress.step))
            return Outlook::GivenUp;
    }
    return Outlook::Clear;
}

void ContinuousState::Plant::requireNoneMissed() {
    if (course_.outlook != Outlook::GivenUp || getElapsed() <= search_.progress.time) return;
    dropEndedWaits();
    if (reactions_.empty()) return;
    const ScopedFlag solving{isSolving_};
    requireSameDerivative(search_.progress.step);
    const double elapsed = getElapsed();
    try {
        bool isFound = course_.isOverdue;
        while (!isFound && search_.progress.time < elapsed) isFound = search_.searchWindow(*stepper_);
        course_.isOverdue = isFound;
    } catch (const detail::SolverFailure& failure) {
        if (failure.time < elapsed) fail(toSimTime(failure.time), failure.what());
    }
    if (!course_.isOverdue || search_.progress.time >= elapsed) return;
    fail(toSimTime(search_.progress.time),
         fmt::format("had a crossing further ahead than it looks in a run without end; set sim-time-limit, or raise {}",
                     lookAhead_.getName()));
}

void ContinuousState::Plant::ring() {
    if (course_.isRinging || course_.outlook == Outlook::Crossing) return handleCrossings();
    {
        const ScopedFlag solving{isSolving_};
        requireSameDerivative(search_.progress.step);
    }
    if (course_.outlook == Outlook::Failure) fail(getOwner().simTime(), course_.failure);
    // Pauses would keep a run without a time limit going for ever.
    if (++course_.pauses >= 2 && !getOwner().getTimeLimit()) {
        course_.reach = infinity;
        course_.changes = 0;
    }
    if (search_.progress.time >= course_.reach) course_.reach = 8 * search_.progress.time;
    course_.windows = 0;
    dropEndedWaits();
    course_.outlook = Outlook::Clear;
    plan();
}

void ContinuousState::Plant::handleCrossings() {
    restart();
    std::vector<detail::CrossingTrack>& tracks = search_.progress.tracks;
    course_.isRinging = false;
    // A handler may add crossings, which moves the elements of these vectors.
    for (std::size_t i = 0; i < tracks.size(); ++i) {  // NOLINT(modernize-loop-convert)
        if (!std::exchange(tracks[i].isDue, false)) continue;
        checkForPileUp(tracks[i]);
        if (std::optional<std::weak_ptr<bool>>& waiter = reactions_[i].waiter) {
            if (const std::shared_ptr<bool> hasCome = std::exchange(*waiter, {}).lock()) *hasCome = true;
        }
        const std::uint64_t jumpsBefore = jumps_;
        std::function{reactions_[i].handler}();
        // A ball whose bounces have become too small for a double would fall through the floor. This keeps it bouncing.
        if (tracks[i].piledUp > 0 && jumps_ != jumpsBefore) tracks[i].heldSide = tracks[i].side;
    }
}

void ContinuousState::Plant::checkForPileUp(detail::CrossingTrack& track) {
    constexpr int mostInARow = 1000;
    constexpr int shrinkage = 10'000;
    constexpr Duration instant = Duration::fromTicks(10);
    const SimTime now = getOwner().simTime();
    const Duration gap = now - std::exchange(track.lastTime, now);
    track.longestGap = std::max(track.longestGap, gap);
    const bool isTooSoon = gap <= instant || (gap < minGap_() && gap * shrinkage < track.longestGap);
    track.piledUp = isTooSoon ? track.piledUp + 1 : 0;
    if (track.piledUp < mostInARow) return;
    fail(now, fmt::format("has crossings that pile up (Zeno behaviour): {} in a row, each less than {} after the last; "
                          "let the state come to rest, add hysteresis, or lower {}",
                          mostInARow, std::max(minGap_(), instant), minGap_.getName()));
}

}  // namespace tickwork
