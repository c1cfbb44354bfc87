#include "driver.h"

#include <tickwork/detail/handler.h>
#include <tickwork/extension/outside_input.h>
#include <tickwork/extension/scheduler.h>

#include <array>
#include <cmath>

namespace tickwork::control {

StopReason runEventsUntil(Simulation& simulation, SimTime time) {
    // A run with a limit lasts until that limit, and a replay ends where its recording does.
    if (simulation.getTimeLimit() || simulation.getOutsideInput().isReplaced()) return simulation.runUntil(time);
    for (;;) {
        const std::optional<SimTime> next = simulation.getNextEventTime();
        const bool isOver =
            !next && (simulation.getScheduler()->onlyTakesFirst() || simulation.getPartitionCount() > 1);
        if (isOver) return simulation.run();
        if (!next || *next > time) return simulation.runUntil(time);
        if (const StopReason reason = simulation.runUntil(*next); reason != StopReason::Reached) return reason;
    }
}

void Driver::setGoal(Goal goal) {
    if (isStepping_ && goal_->isBounded()) pause();
    goal_ = std::move(goal);
    isWaitingForInput_ = false;
    match_.reset();
    sinceLastSlice_ = {};
}

std::string Driver::describe() const {
    constexpr std::array reasons{"reached", "idle", "halted", "limit", "ended"};
    const char* state = match_ ? "matched" : reasons.at(static_cast<std::size_t>(reason_));
    return fmt::format(R"({{"time":"{}","events":{},"state":"{}"{}}})", simulation_.getTime().sinceEpoch().toDecimal(),
                       simulation_.getEventNumber(), isGoing() && !hasEnded() ? "running" : state,
                       match_ && !match_->empty() ? R"(,"error":)" + dump(*match_) : "");
}

StopReason Driver::runTowards(Goal goal) {
    isStepping_ = true;
    const detail::Finally stand{[this] { isStepping_ = false; }};
    if (goal.lastEvent) {
        StopReason reason = StopReason::Reached;
        while (reason == StopReason::Reached && simulation_.getEventNumber() < *goal.lastEvent)
            reason = simulation_.step();
        return reason;
    }
    if (goal.speed) {
        // A run that cannot keep the speed does not make up for that later.
        const detail::Seconds slice = std::min(std::exchange(sinceLastSlice_, {}).read(), detail::Seconds{0.25});
        const auto ticks = static_cast<Ticks>(std::ceil(slice.count() * *goal.speed * 1e12));
        goal.until =
            std::min(goal.until.value_or(SimTime::never()), simulation_.getTime() + Duration::fromTicks(ticks));
    }
    if (!goal.until) return simulation_.run();
    return goal.isSteered ? runEventsUntil(simulation_, *goal.until) : simulation_.runUntil(*goal.until);
}

bool Driver::advance() {
    const auto isAtBreakpoint = [this] { return goal_->breakpoint && goal_->breakpoint->isReached(); };
    StopReason reason = isAtBreakpoint() ? StopReason::Halted : runTowards(*goal_);
    if (reason == StopReason::Halted && isAtBreakpoint()) {
        isPausing_ = false;
        if (goal_->breakpoint->hasMatched()) match_ = goal_->breakpoint->getError();
        reason = StopReason::Reached;
    } else {
        const bool isAtTarget = goal_->lastEvent || (goal_->until && simulation_.getTime() >= *goal_->until);
        if (takePause(reason) || (reason == StopReason::Reached && !isAtTarget)) return false;
    }
    const bool canGoOn = reason == StopReason::Reached || reason == StopReason::Idle;
    if (canGoOn && !simulation_.getScheduler()->onlyTakesFirst()) {
        if (const StopReason last = haltScheduler(); last != StopReason::Halted) reason = last;
    }
    if (reason == StopReason::Idle && !goal_->isBounded()) {
        reason_ = reason;
        isWaitingForInput_ = true;
    } else {
        stop(reason);
    }
    return true;
}

void Driver::pause() {
    isPausing_ = true;
    simulation_.halt();
}

void Driver::noteInput() {
    isWaitingForInput_ = false;
    if (reason_ == StopReason::Idle) reason_ = StopReason::Reached;
}

void Driver::stop(StopReason reason) {
    if (!hasEnded()) reason_ = reason;
    const std::optional<Goal> goal = std::exchange(goal_, {});
    if (goal && goal->caller) goal->caller->answer(describe());
}

StopReason Driver::haltScheduler() {
    if (simulation_.getPartitionCount() > 1 || hasEnded()) return StopReason::Halted;
    simulation_.halt();
    isPausing_ = false;
    return simulation_.run();
}

void Driver::halt() {
    match_.reset();
    stop(haltScheduler());
}

void Driver::giveUp(ErrorCode code, const std::string& message) {
    const std::optional<Goal> goal = std::exchange(goal_, {});
    if (goal && goal->caller) goal->caller->refuse(code, message);
    if (!hasEnded()) reason_ = StopReason::Halted;
}

void Driver::process(Port& port, AnyMessage message) {
    const StopReason reason = simulation_.processAny(port, std::move(message));
    if (reason != StopReason::Reached && !takePause(reason)) stop(reason);
}

}  // namespace tickwork::control
