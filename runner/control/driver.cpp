#include "driver.h"

#include <tickwork/detail/handler.h>
#include <tickwork/extension/scheduler.h>

#include <array>

namespace tickwork::control {

void Driver::setGoal(Goal goal) {
    if (isStepping_ && (goal_->lastEvent || goal_->until)) pause();
    goal_ = std::move(goal);
    isWaitingForInput_ = false;
}

std::string Driver::describe() const {
    constexpr std::array reasons{"reached", "idle", "halted", "limit", "ended"};
    return fmt::format(R"({{"time":"{}","events":{},"state":"{}"}})", simulation_.getTime().sinceEpoch().toDecimal(),
                       simulation_.getEventNumber(),
                       isGoing() && !hasEnded() ? "running" : reasons.at(static_cast<std::size_t>(reason_)));
}

bool Driver::advance() {
    StopReason reason = StopReason::Reached;
    {
        isStepping_ = true;
        const detail::Finally stand{[this] { isStepping_ = false; }};
        if (const std::optional<std::uint64_t> last = goal_->lastEvent) {
            while (reason == StopReason::Reached && simulation_.getEventNumber() < *last) reason = simulation_.step();
        } else {
            reason = goal_->until ? simulation_.runUntil(*goal_->until) : simulation_.run();
        }
    }
    const bool isOfEarlierGoal = reason == StopReason::Reached && !goal_->lastEvent && !goal_->until;
    if (takePause(reason) || isOfEarlierGoal) return false;
    const bool canGoOn = reason == StopReason::Reached || reason == StopReason::Idle;
    if (canGoOn && !simulation_.getScheduler()->onlyTakesFirst()) {
        if (const StopReason last = haltScheduler(); last != StopReason::Halted) reason = last;
    }
    if (reason == StopReason::Idle && !goal_->caller) {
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

void Driver::halt() { stop(haltScheduler()); }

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
