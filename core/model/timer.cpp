#include <tickwork/config/error.h>
#include <tickwork/model/timer.h>

#include "members.h"

#include <algorithm>
#include <climits>

namespace tickwork {

Timer::Timer(Module* owner, std::string_view name, const detail::EventKind& kind, detail::HandlerStorage handler)
    : Member(owner, name.empty() ? "timer" : name, MemberKind::Timer), eventKind_(&kind), handler_(handler) {
    const auto isNamesake = [this](Member& other) { return &other != this && other.getKind() == MemberKind::Timer; };
    const auto* newest = static_cast<Timer*>(detail::Members::find(*owner, getName(), isNamesake));
    number_ = newest != nullptr ? std::max(newest->number_, 0) % INT_MAX + 1 : name.empty() ? 0 : -1;
}

std::string Timer::getFullName() const { return detail::joinFullName(getName(), number_); }

void Timer::schedulePeriodic(SimTime first, Duration period, Priority priority) {
    if (period <= Duration{}) throw Error(fmt::format("the period of a timer must be above zero, not {}", period));
    const bool happens = detail::agendaOf(*getOwner()).admits(first);
    cancel();
    if (!happens) return;
    arm(first, priority);
    event_->set(KernelEvent::Periodic);
    event_->emplace<Duration>(period);
}

void Timer::schedulePeriodic(Duration firstDelay, Duration period, Priority priority) {
    const bool happens = firstDelay != Duration::never();
    schedulePeriodic(happens ? detail::agendaOf(*getOwner()).after(firstDelay) : SimTime::never(), period, priority);
}

SimTime Timer::getArrivalTime() const {
    if (event_ == nullptr) return SimTime::never();
    const Ticks postponed = event_->has(KernelEvent::Postponed) ? event_->payload<detail::Postponement>().ticks : 0;
    return event_->getArrivalTime() + Duration::fromTicks(postponed);
}

bool Timer::tryPostpone(SimTime time, Priority priority) {
    const Ticks later = time.ticks() - event_->getArrivalTime().ticks();
    if (later >> 64 != 0 || priority != event_->getPriority() || event_->has(KernelEvent::Periodic)) {
        cancel();
        return false;
    }
    const OrderKey order = detail::agendaOf(*getOwner()).takeOrderKey(detail::rankOf(*getOwner()), time);
    event_->emplace<detail::Postponement>(detail::Postponement{static_cast<std::uint64_t>(later), order});
    event_->set(KernelEvent::Postponed);
    return true;
}

void Timer::repeat(KernelEvent& fired) {
    const Duration period = fired.payload<Duration>();
    scheduleAfter(period, fired.getPriority());
    if (event_ == nullptr) return;
    event_->set(KernelEvent::Periodic);
    event_->emplace<Duration>(period);
}

}  // namespace tickwork
