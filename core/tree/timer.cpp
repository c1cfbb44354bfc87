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
    const bool happens = detail::partitionOf(*getOwner()).admits(first);
    cancel();
    if (!happens) return;
    arm(first, priority);
    event_->set(KernelEvent::Periodic);
    event_->emplace<Duration>(period);
}

void Timer::schedulePeriodic(Duration firstDelay, Duration period, Priority priority) {
    const bool happens = firstDelay != Duration::never();
    schedulePeriodic(happens ? detail::partitionOf(*getOwner()).after(firstDelay) : SimTime::never(), period, priority);
}

SimTime Timer::getArrivalTime() const {
    if (event_ == nullptr) return SimTime::never();
    return event_->has(KernelEvent::Postponed) ? event_->getPostponedTime() : event_->getArrivalTime();
}

bool Timer::tryPostpone(SimTime time, Priority priority) {
    detail::KernelPartition& partition = detail::partitionOf(*getOwner());
    const auto lowTicks = static_cast<std::uint64_t>(time.ticks());
    const bool isPlain = priority == Priority{} && time.ticks() >> 64 == partition.getTime().ticks() >> 64;
    if (!isPlain || lowTicks <= plainlyMovedTo_) {
        const Ticks later = time.ticks() - event_->getArrivalTime().ticks();
        if (later >> 64 != 0 || priority != event_->getPriority() || event_->has(KernelEvent::Periodic)) {
            cancel();
            return false;
        }
    }
    event_->postpone(time, partition.takeOrderKey(detail::rankOf(*getOwner()), time));
    plainlyMovedTo_ = isPlain ? lowTicks : UINT64_MAX;
    return true;
}

void Timer::repeat(KernelEvent& fired) {
    const Duration period = fired.payload<Duration>();
    scheduleAfter(period, fired.getPriority());
    if (event_ == nullptr) return;
    event_->set(KernelEvent::Periodic);
    event_->emplace<Duration>(period);
}

void Timer::saveState(StateWriter& out) const {
    if (detail::Members::isLate(*this) && number_ >= 0) {
        out.refuse("a timer that is made during the run needs a name of its own");
    }
    out.write(isScheduled());
    if (event_ == nullptr) return;
    const bool isMoved = event_->has(KernelEvent::Postponed);
    out.writeDue(getArrivalTime(), event_->getPriority(),
                 isMoved ? event_->payload<detail::Postponement>().order : event_->getOrderKey());
    out.write(event_->has(KernelEvent::Periodic) ? std::optional{event_->payload<Duration>()} : std::nullopt);
}

void Timer::restoreState(StateReader& in) {
    cancel();
    if (!in.take<bool>()) return;
    const auto [time, priority, order] = in.readDue();
    const auto period = in.take<std::optional<Duration>>();
    StateReader::require(!period || *period > Duration{});
    detail::KernelPartition& partition = detail::partitionOf(*getOwner());
    event_ =
        &partition.getPool().make(*eventKind_, sizeClass, this, time, priority, period ? KernelEvent::Periodic : 0U);
    plainlyMovedTo_ = UINT64_MAX;
    if (period) event_->emplace<Duration>(*period);
    event_->setOrderKey(order);
    partition.getFES().insert(event_);
}

}  // namespace tickwork
