#pragma once

#include <tickwork/detail/handler.h>
#include <tickwork/model/module.h>

namespace tickwork {

/// Calls a handler of its module at a time to come. Scheduling an armed timer moves it, behind the events that are
/// already due at the new time. Inside its own handler a timer is idle, unless it is periodic.
class Timer : public detail::Part {
public:
    /// The handler is a member function of the owner, or a lambda such as `[this] {...}`.
    template <class Owner, class Function>
    Timer(Owner* owner, Function handler) : Part(owner), kind_(&kindFor<Owner, Function>), handler_(handler) {
        static_assert(detail::HandlerFor<Function, Owner>, "the handler of a Timer takes no arguments");
    }
    Timer(const Timer&) = delete;
    Timer& operator=(const Timer&) = delete;
    ~Timer() { cancel(); }

    void scheduleAt(SimTime time, Priority priority = {}) {
        if (!getOwner()->getPartition().admits(time)) return cancel();
        arm(time, priority);
    }
    void scheduleAfter(Duration delay, Priority priority = {}) {
        if (delay == Duration::never()) return cancel();
        arm(getOwner()->getPartition().after(delay), priority);
    }
    /// Fires at `first` and then every `period`, without drift, until it is cancelled or scheduled anew.
    void schedulePeriodic(SimTime first, Duration period, Priority priority = {});
    void schedulePeriodic(Duration firstDelay, Duration period, Priority priority = {});

    /// Does nothing to an idle timer.
    void cancel() {
        if (event_ != nullptr) getOwner()->getPartition().cancel(*std::exchange(event_, nullptr));
    }
    bool isScheduled() const { return event_ != nullptr; }
    /// `SimTime::never()` for an idle timer.
    SimTime getArrivalTime() const;

private:
    static constexpr unsigned sizeClass = EventPool::sizeClassFor<detail::Postponement>();

    template <class Owner, class Function>
    static void execute(Event& event, Partition& partition) {
        auto& timer = static_cast<Timer&>(*event.getTarget());
        partition.setCurrentModule(timer.getOwner());
        timer.event_ = nullptr;
        if (event.has(Event::Periodic)) [[unlikely]] {
            timer.repeat(event);
        }
        partition.getPool().release(event, sizeClass);
        timer.handler_.call<Owner, Function>(timer.getOwner());
    }
    template <class Owner, class Function>
    static constexpr detail::EventKind kindFor{execute<Owner, Function>, nullptr, nullptr, sizeClass};

    void arm(SimTime time, Priority priority) {
        if (event_ != nullptr) [[unlikely]] {
            if (tryPostpone(time, priority)) return;
        }
        Partition& partition = getOwner()->getPartition();
        event_ = &partition.getPool().make(*kind_, sizeClass, this, time, priority, 0);
        partition.schedule(*event_);
    }
    /// Moves the timer to a later time by a note in its event, as most timeouts are moved many times before they come
    /// up. Where that cannot be done, cancels it and returns false.
    bool tryPostpone(SimTime time, Priority priority);
    void repeat(Event& fired);

    const detail::EventKind* kind_;
    detail::HandlerStorage handler_;
    Event* event_ = nullptr;
};

}  // namespace tickwork
