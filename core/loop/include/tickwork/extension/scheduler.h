#pragma once

#include <tickwork/extension/lifecycle.h>
#include <tickwork/extension/partition.h>

#include <chrono>
#include <functional>
#include <optional>
#include <string>

namespace tickwork {

class Config;

namespace detail {
class EventLoop;
}

/// Decides when the next event runs. The loop takes every event from here.
///
/// The kernel owns the events, so these pointers own nothing. Each partition has a scheduler of its own.
///
/// The event set never shows an entry that was cancelled or moved, or whose module is gone. The time limit and the
/// target of a `runUntil` come as events for which Event::isStop is true, and need no special handling. An event that
/// would take time backwards is an error that names the scheduler.
///
/// Unlike OMNeT++'s cScheduler, a scheduler gives null when nothing is left, and gets executionResumed() on the command
/// line too. Wait takes the place of `waitUntil`.
class Scheduler : public LifecycleListener {
public:
    /// Makes a scheduler of the class that `scheduler-class` names. It is not installed yet.
    static std::unique_ptr<Scheduler> make(const Config& config);

    /// Removes the next event from the set and returns it, waiting first if it likes. Null means that a Wait was
    /// interrupted or, if none was, that nothing is left to run. Any other event that it removes must be put back
    /// before it returns, as the kernel drops the events of a deleted module from the set alone.
    virtual Event* takeNextEvent() = 0;
    /// Undoes a take. Taking again afterwards has the effect of a single take, also if an earlier event has been
    /// scheduled in between.
    virtual void putBackEvent(Event* event) = 0;
    /// Gives the event that is likely to come next, without removing it or waiting. It may be null, or turn out wrong.
    virtual Event* guessNextEvent() = 0;

    /// True promises that takeNextEvent() does nothing but remove the first event, so that the loop may do so itself.
    virtual bool onlyTakesFirst() const { return false; }

    /// For takeNextEvent(): once the event that it returns has run, the loop may itself take the first event of the
    /// set, up to `count` times, for as long as that event is due before `end`. It need not do so.
    void allowEventsBefore(SimTime end, int count) const;

    /// For takeNextEvent(): ends a run that is not split, as a module's call of that name does.
    [[noreturn]] static void endSimulation();

    /// Before the modules are initialised. Always paired with endRun().
    virtual void startRun() {}
    virtual void endRun() {}
    /// Before the first event, at every run(), and at the first stepping call after a halt.
    virtual void executionResumed() {}
    /// Calls the three functions above, so an override must call this one.
    void lifecycleEvent(LifecycleEvent event) override;

    /// May give the run more entries than it was configured with. It is asked of an instance that is never installed.
    virtual Config completeConfig(const Config& config) const;
    /// Why takeNextEvent() has given null, for Simulation::describeStop(). The text must outlive the scheduler.
    virtual std::string_view describeIdle() const { return "no more events"; }

    /// Describes the settings.
    virtual std::string str() const { return {}; }
    /// A line or two on how the run went, for the end of the console output.
    virtual std::string getSummary() const { return {}; }
    std::string getClassName() const;

    /// Called when the scheduler is installed, which makes it the place to read options. An override must call this.
    virtual void setSimulation(Simulation* simulation) { simulation_ = simulation; }
    Simulation* getSimulation() const { return simulation_; }
    Partition& getPartition() const { return *partition_; }

    // The rest is for a scheduler that calls PartitionGroup::split.

    /// True if, with this configuration, all processes of an MPI job work on one run. It is asked before
    /// setSimulation().
    virtual bool spansProcesses(const Config& /*config*/) const { return false; }
    /// A module of this partition has called endSimulation(). Returns once the others will stop at the same event.
    virtual void partitionEnded();
    /// This partition's loop has stopped with an error; the other partitions must not wait for it.
    virtual void partitionFailed() noexcept {}

private:
    friend class Partition;

    Simulation* simulation_ = nullptr;
    Partition* partition_ = nullptr;
};

/// The one way for a scheduler to wait, made inside takeNextEvent(). A halt, a limit, outside input or a watched
/// descriptor interrupts it; the scheduler then returns null, and is asked again once the kernel has handled the cause.
class Wait {
public:
    using TimePoint = std::chrono::steady_clock::time_point;

    /// With `currentTime`, the simulation's time follows that function while the Wait exists, without ever falling or
    /// passing the first pending event. Handles call it, from their own threads.
    explicit Wait(Scheduler& scheduler, std::function<SimTime()> currentTime = {});
    Wait(const Wait&) = delete;
    Wait& operator=(const Wait&) = delete;
    ~Wait();

    /// Sleeps until the deadline, or without end if there is none. False if interrupted. The thread wakes some tens of
    /// microseconds late.
    bool sleepUntil(std::optional<TimePoint> deadline);
    /// Tests for an interruption without sleeping, for a spin loop. Looking at watched descriptors costs a system call.
    bool isInterrupted(bool lookAtDescriptors = true);

    /// True if a module watches a descriptor, which is a reason to wait with no event pending.
    static bool isWatching(const Scheduler& scheduler);

private:
    detail::EventLoop& loop_;
    std::function<SimTime()> currentTime_;
    SimTime firstEvent_;
};

}  // namespace tickwork
