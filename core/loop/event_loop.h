#pragma once

#include <tickwork/detail/kernel_partition.h>
#include <tickwork/embedding/stop_reason.h>
#include <tickwork/extension/descriptor_monitor.h>
#include <tickwork/extension/scheduler.h>

#include "injection_queue.h"
#include "run_context.h"
#include "system_calls.h"

#include <atomic>
#include <functional>
#include <mutex>
#include <optional>
#include <vector>

namespace tickwork::detail {

/// Takes the events of one partition from its scheduler, and runs them.
class EventLoop {
public:
    /// The rare tasks that the loop does between events. They are bits of one word, so that testing all costs one
    /// branch.
    enum Attention : std::uint32_t {
        Halt = 1,
        OutOfTime = 2,  ///< The limit on CPU or wall time has been reached.
        Input = 4,      ///< A handle has called during a wait.
        Interjection = 8,
        TreeChanged = 16,
        Sweep = 32,
        Watching = 64,       ///< Stays set while descriptors are watched.
        Reconfigured = 128,  ///< The loop has got an injection queue or observers.
        Pause = 256,         ///< Makes the loop return Reached, for a checkpoint. Whoever raises it also lowers it.
    };

    explicit EventLoop(KernelPartition& partition) : partition_(partition) {}

    /// Runs until something stops it, or until `eventLimit` more of the model's events have run.
    StopReason run(std::uint64_t eventLimit = UINT64_MAX);
    /// Runs until something stops it, or until all events up to and at the target have run.
    /// If `staysWhenIdle`, the clock does not move to a target that no other event follows.
    StopReason runUntil(std::optional<SimTime> target, bool staysWhenIdle = false);
    /// Does the waiting tasks that may add or remove events, so that the first event in the set is the one that runs
    /// next.
    void catchUp();
    /// Makes the loop return after all other events at that time. `*pending` points to the stop event until that comes
    /// up, and is null afterwards.
    void scheduleStop(SimTime time, StopReason reason, KernelEvent** pending = nullptr);

    /// Safe on any thread, and in a signal handler.
    void raise(Attention attention) noexcept;
    void lower(Attention attention) { attention_ &= ~std::uint32_t{attention}; }
    bool isRaised(std::uint32_t attention) const {
        return (attention_.load(std::memory_order_acquire) & attention) != 0;
    }
    /// Gives Halted and clears the request if a halt is pending, or Limit if the CPU or wall time is used up.
    std::optional<StopReason> takeStopRequest();
    void interject(std::function<void()> action);

    /// True once the limit on simulated time has come up.
    bool hasReachedTimeLimit() const { return hasReachedTimeLimit_; }
    KernelPartition& getPartition() const { return partition_; }
    bool isWatching() const { return monitor_ != nullptr && monitor_->isBusy(); }
    void setObserved(bool isObserved) {
        isObserved_ = isObserved;
        raise(Reconfigured);
    }

    // Later folders plug in the following.

    /// The loop calls these two for TreeChanged and for Sweep.
    std::function<void()> applyTreeChanges;
    std::function<void()> sweep;
    void setInjectionQueue(InjectionQueue* injections) {
        injections_ = injections;
        raise(Reconfigured);
    }
    InjectionQueue* getInjectionQueue() const { return injections_; }
    void setDescriptorMonitor(DescriptorMonitor* monitor) { monitor_ = monitor; }

    // These implement the functions of Scheduler and Wait.

    void allowEventsBefore(SimTime end, int count) {
        allowedEnd_ = end;
        allowedCount_ = count;
    }
    bool sleepUntil(std::optional<Wait::TimePoint> deadline);
    bool isInterrupted(bool lookAtDescriptors);

private:
    std::optional<StopReason> attend(bool mayStop);
    static void runEvent(KernelPartition& partition, KernelEvent& event);
    bool needsChecks() const { return injections_ != nullptr || isObserved_ || isRaised(Watching); }
    Event* runPlainEvents();
    void runAllowedEvents();
    bool isIdle();
    std::optional<StopReason> handleUnusual(KernelEvent& event);
    void runObserved(KernelEvent& event);

    KernelPartition& partition_;
    InjectionQueue* injections_ = nullptr;
    DescriptorMonitor* monitor_ = nullptr;
    SimTime allowedEnd_;
    int allowedCount_ = 0;
    bool isObserved_ = false;
    bool wasInterrupted_ = false;
    bool hasReachedTimeLimit_ = false;
    bool staysWhenIdle_ = false;
    std::atomic<std::uint32_t> attention_ = 0;
    std::atomic<bool> isSleeping_ = false;
    std::optional<os::Sleeper> sleeper_;  ///< Made when first needed.
    std::mutex interjectionMutex_;
    std::vector<std::function<void()>> interjections_;
};

}  // namespace tickwork::detail
