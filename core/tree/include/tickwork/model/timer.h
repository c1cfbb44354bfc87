#pragma once

#include <tickwork/detail/handler.h>
#include <tickwork/model/module.h>

namespace tickwork {

/// Calls a handler of its module at a time to come. Scheduling an armed timer moves it, behind the events that are
/// already due at the new time. Inside its own handler a timer is idle, unless it is periodic.
///
/// Timers that share a name are told apart by a number: "retry", "retry[1]". Unnamed ones are "timer[0]", "timer[1]".
///
/// A timer that is moved counts as scheduled anew, even if its time stays the same. A periodic timer takes its next
/// place among ties before its handler runs, so timers of one period and phase keep their first order. Cancelling works
/// up to the moment of firing, and destroying a timer cancels it.
class Timer : public Member {
public:
    /// The handler is a member function of the owner, or a lambda such as `[this] {...}`.
    template <class Owner, class Function>
    Timer(Owner* owner, std::string_view name, Function handler)
        : Timer(owner, name, kindFor<Owner, Function>, detail::HandlerStorage{handler}) {
        static_assert(detail::HandlerFor<Function, Owner>, "the handler of a Timer takes no arguments");
    }
    template <class Owner, class Function>
    Timer(Owner* owner, Function handler) : Timer(owner, {}, handler) {}
    ~Timer() override { cancel(); }

    std::string getFullName() const override;

    void scheduleAt(SimTime time, Priority priority = {}) {
        if (!detail::partitionOf(*getOwner()).admits(time)) return cancel();
        arm(time, priority);
    }
    void scheduleAfter(Duration delay, Priority priority = {}) {
        if (delay == Duration::never()) return cancel();
        arm(detail::partitionOf(*getOwner()).after(delay), priority);
    }
    /// Fires at `first` and then every `period`, without drift, until it is cancelled or scheduled anew.
    void schedulePeriodic(SimTime first, Duration period, Priority priority = {});
    void schedulePeriodic(Duration firstDelay, Duration period, Priority priority = {});

    /// Does nothing to an idle timer.
    void cancel() {
        if (event_ != nullptr) detail::partitionOf(*getOwner()).cancel(*std::exchange(event_, nullptr));
    }
    bool isScheduled() const { return event_ != nullptr; }
    /// `SimTime::never()` for an idle timer.
    SimTime getArrivalTime() const;

private:
    std::size_t getObjectSize() const override { return Member::sizeOf(*this); }

    using KernelEvent = detail::KernelEvent;
    static constexpr unsigned sizeClass = detail::EventPool::sizeClassFor<detail::Postponement>();

    Timer(Module* owner, std::string_view name, const detail::EventKind& kind, detail::HandlerStorage handler);
    Member* findElement(int index) override { return index == number_ ? this : nullptr; }
    void outliveOwner() override { cancel(); }
    void saveState(StateWriter& out) const override;
    void restoreState(StateReader& in) override;

    template <class Owner, class Function>
    static void execute(KernelEvent& event, detail::KernelPartition& partition) {
        auto& timer = static_cast<Timer&>(*event.getTarget());
        partition.setCurrentModule(timer.getOwner());
        timer.event_ = nullptr;
        if (event.has(KernelEvent::Periodic)) [[unlikely]] {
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
        detail::KernelPartition& partition = detail::partitionOf(*getOwner());
        event_ = &partition.getPool().make(*eventKind_, sizeClass, this, time, priority, 0);
        plainlyMovedTo_ = UINT64_MAX;
        detail::schedule(*getOwner(), *event_);
    }
    /// Postpones the timer by noting the new time in its event, as most timeouts are moved many times before they fire.
    /// If that is not possible, cancels the timer and returns false.
    bool tryPostpone(SimTime time, Priority priority);
    void repeat(KernelEvent& fired);

    int number_;  ///< -1 for the first of its name.
    const detail::EventKind* eventKind_;
    detail::HandlerStorage handler_;
    KernelEvent* event_ = nullptr;
    /// The low 64 bits of the time that the event was last postponed to, if it has the default priority and the high
    /// bits of the current time. A further postponement then need not read the event, which is seldom in the cache.
    std::uint64_t plainlyMovedTo_ = UINT64_MAX;
};

}  // namespace tickwork
