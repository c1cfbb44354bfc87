#pragma once

#include <tickwork/embedding/handle.h>

#include <exception>
#include <functional>

namespace tickwork {

/// Keeps the simulation's time from passing that of a party, such as a solver on another thread.
/// SchedulerHandle::holdTime gives one. Use each hold on one thread at a time. It may outlive the simulation.
///
/// A hold is released at the end of its scope. If an exception ends that scope, the party has died, and the run fails.
class TimeHold {
public:
    /// Holds nothing.
    TimeHold() = default;
    TimeHold(TimeHold&& other) noexcept { *this = std::move(other); }
    TimeHold& operator=(TimeHold&& other) noexcept;
    ~TimeHold();

    /// A handle whose calls count as this party's, so that the speed of threads cannot change their effect:
    /// - A deadline must be after getTime(), and a delay counts from getTime().
    /// - An injection runs at getTime(), after the events of that instant, once every party has moved on or waits.
    /// - The calls for one instant run in the order of the parties' names, and then in the order they were made.
    ///
    /// A key can cancel an event until time may reach it. After release() the handle refuses calls as Closed.
    SchedulerHandle getHandle() const;

    /// Lets all events up to and at that time run, and returns at once. A time before getTime() is a SchedulingError.
    void advanceTo(SimTime time);
    /// Waits until all events up to and at getTime() have run, this party's injections included. False if the run has
    /// ended instead. The thread that runs the simulation may call it only between two stepping calls.
    bool wait();
    /// Lets time go on without this party. What the party has sent is still delivered.
    void release();
    /// Fails the run with an error that names the party and gives this cause.
    void fail(std::string cause);

    /// The time up to which this party lets events run. It is `never()` if nothing is held.
    SimTime getTime() const;
    /// True if wait() would return true at once.
    bool isReached() const;
    /// For a party that cannot block: has the loop call `action` between two events, each time that it has caught up
    /// with this party.
    void callWhenReached(std::function<void()> action);

private:
    friend class SchedulerHandle;

    explicit TimeHold(const SchedulerHandle& handle) : handle_(handle) {}
    Party* findParty() const { return handle_ ? handle_->party_.get() : nullptr; }

    std::optional<SchedulerHandle> handle_;
    int exceptionsAtStart_ = std::uncaught_exceptions();
};

}  // namespace tickwork
