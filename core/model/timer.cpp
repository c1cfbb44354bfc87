#include <tickwork/config/error.h>
#include <tickwork/model/timer.h>

namespace tickwork {

void Timer::schedulePeriodic(SimTime first, Duration period, Priority priority) {
    if (period <= Duration{}) throw Error(fmt::format("the period of a timer must be above zero, not {}", period));
    const bool happens = getOwner()->getPartition().admits(first);
    cancel();
    if (!happens) return;
    arm(first, priority);
    event_->set(Event::Periodic);
    event_->emplace<Duration>(period);
}

void Timer::schedulePeriodic(Duration firstDelay, Duration period, Priority priority) {
    const bool happens = firstDelay != Duration::never();
    schedulePeriodic(happens ? getOwner()->getPartition().after(firstDelay) : SimTime::never(), period, priority);
}

SimTime Timer::getArrivalTime() const {
    if (event_ == nullptr) return SimTime::never();
    const Ticks postponed = event_->has(Event::Postponed) ? event_->payload<detail::Postponement>().ticks : 0;
    return event_->getArrivalTime() + Duration::fromTicks(postponed);
}

bool Timer::tryPostpone(SimTime time, Priority priority) {
    const Ticks later = time.ticks() - event_->getArrivalTime().ticks();
    if (later >> 64 != 0 || priority != event_->getPriority() || event_->has(Event::Periodic)) {
        cancel();
        return false;
    }
    const OrderKey order = getOwner()->getPartition().takeOrderKey(*event_);
    event_->emplace<detail::Postponement>(detail::Postponement{static_cast<std::uint64_t>(later), order});
    event_->set(Event::Postponed);
    return true;
}

void Timer::repeat(Event& fired) {
    const Duration period = fired.payload<Duration>();
    scheduleAfter(period, fired.getPriority());
    if (event_ == nullptr) return;
    event_->set(Event::Periodic);
    event_->emplace<Duration>(period);
}

}  // namespace tickwork
