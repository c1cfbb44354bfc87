#include <tickwork/embedding/simulation.h>
#include <tickwork/extension/outside_input.h>
#include <tickwork/model/registry.h>
#include <tickwork/schedulers/lock_step_scheduler.h>

#include "lock_step/parties.h"

namespace tickwork {
namespace {

const Option timeoutOption{
    {.name = "lockstep-timeout",
     .type = OptionType::Time,
     .defaultValue = "30s",
     .doc = "For how much wall time a lock-step run waits for a party that stays silent, before the run fails."}};

}  // namespace

void LockStepScheduler::setSimulation(Simulation* simulation) {
    SequentialScheduler::setSimulation(simulation);
    const Config& config = simulation->getConfig();
    timeout_ = std::min<Duration>(Duration::fromTicks(*config.getPicoseconds(timeoutOption)), std::chrono::years{100});
    if (timeout_ < std::chrono::milliseconds{1}) config.find(timeoutOption)->fail("the timeout must be at least 1ms");
    parties_ = std::make_shared<detail::LockStepParties>(*simulation, timeout_);
    simulation->getOutsideInput().acceptHolds(parties_);
}

Event* LockStepScheduler::takeNextEvent() {
    using Kind = detail::LockStepParties::Step::Kind;
    for (;;) {
        const Event* first = guessNextEvent();
        if (first != nullptr && first->getArrivalTime() == clearedInstant_ && !first->isStop()) break;
        clearedInstant_ = SimTime::never();
        const auto [kind, stamp] = parties_->decide(first, getPartition().getTime());
        if (kind == Kind::TakeEvent) {
            clearedInstant_ = stamp.time;
            break;
        }
        if (kind == Kind::DeliverCalls) deliverCalls(stamp);
        if (kind == Kind::Idle || (kind == Kind::MoveClock && !moveClockTo(stamp.time)) ||
            (kind == Kind::Wait && !waitForParties())) {
            return nullptr;
        }
    }
    return SequentialScheduler::takeNextEvent();
}

void LockStepScheduler::putBackEvent(Event* event) {
    clearedInstant_ = SimTime::never();
    parties_->takeBack(getPartition().getTime());
    SequentialScheduler::putBackEvent(event);
}

void LockStepScheduler::deliverCalls(const detail::Stamp& stamp) {
    for (auto& [party, call] : parties_->takeDueCalls(stamp)) {
        const SchedulingCode code = getSimulation()->getOutsideInput().submit(std::move(call));
        if (code == SchedulingCode::Ok) continue;
        throw Error(fmt::format(
            "the input of the party '{}' cannot be delivered at t={}, as {}", *party, getPartition().getTime(),
            code == SchedulingCode::Full ? "outside-input-limit is reached" : "its time has passed"));
    }
}

bool LockStepScheduler::moveClockTo(SimTime time) {
    Wait wait{*this, [time] { return time; }};
    return !wait.isInterrupted(false);
}

bool LockStepScheduler::waitForParties() {
    Wait wait{*this};
    return parties_->waitForChange(wait);
}

std::string LockStepScheduler::str() const { return fmt::format("lock step, timeout {}", timeout_); }

TICKWORK_REGISTER_CLASS(LockStepScheduler);

}  // namespace tickwork
