#pragma once

#include <tickwork/embedding/simulation.h>
#include <tickwork/extension/scheduler.h>

#include "network.h"
#include "system_calls.h"
#include "watch_list.h"

#include <atomic>
#include <functional>
#include <mutex>
#include <optional>
#include <vector>

namespace tickwork {

/// Takes the events of one partition from its scheduler, and runs them.
class EventLoop {
public:
    /// The rare things that the loop sees to between events. They share one word, so that they cost one branch.
    enum Attention : std::uint32_t {
        Halt = 1,
        OutOfTime = 2,  ///< The limit on CPU or wall time.
        Input = 4,      ///< A handle has called during a wait.
        Interjection = 8,
        TreeChanged = 16,
        Sweep = 32,
        Watching = 64,  ///< Stays set while descriptors are watched.
    };

    explicit EventLoop(Partition& partition) : partition_(partition) {}

    /// Runs until something stops it, or until `eventLimit` more of the model's events have run.
    StopReason run(std::uint64_t eventLimit = UINT64_MAX);
    /// Runs until something stops it, or until all events up to and at the target have run.
    StopReason runUntil(std::optional<SimTime> target);
    /// Sees to all that could add or remove events, so that the first in the set is the one that runs next.
    void catchUp();
    /// Makes the loop return after all other events at that time. The event is null once it has come up.
    void scheduleStop(SimTime time, StopReason reason, Event** pending = nullptr);

    /// Safe on any thread, and in a signal handler.
    void raise(Attention attention) noexcept;
    void lower(Attention attention) { attention_ &= ~std::uint32_t{attention}; }
    bool isRaised(std::uint32_t attention) const {
        return (attention_.load(std::memory_order_acquire) & attention) != 0;
    }
    /// Takes a pending halt, or reports that the time is up.
    std::optional<StopReason> takeStopRequest();
    void interject(std::function<void()> action);

    detail::TreeChanges& getTreeChanges() { return treeChanges_; }
    detail::TreeChanges& noteTreeChange() {
        if (!isRaised(TreeChanged)) raise(TreeChanged);
        return treeChanges_;
    }
    detail::WatchList& getWatches() { return watches_; }
    Partition& getPartition() const { return partition_; }
    void setInbox(detail::Inbox* inbox) { inbox_ = inbox; }
    detail::Inbox* getInbox() const { return inbox_; }
    void setObserved(bool isObserved) { isObserved_ = isObserved; }
    /// Moves the clock between events.
    void advanceClock(SimTime time) { partition_.now_ = time; }

    // For Wait.

    bool sleepUntil(std::optional<Wait::TimePoint> deadline);
    bool isInterrupted(bool lookAtDescriptors);

private:
    std::optional<StopReason> attend(bool mayStop);
    bool isIdle();
    std::optional<StopReason> handleUnusual(Event& event);
    void runObserved(Event& event);

    Partition& partition_;
    detail::Inbox* inbox_ = nullptr;
    bool isObserved_ = false;
    bool wasInterrupted_ = false;
    std::atomic<std::uint32_t> attention_ = 0;
    std::atomic<bool> isSleeping_ = false;
    std::optional<os::Sleeper> sleeper_;  ///< Made when first needed.
    detail::TreeChanges treeChanges_;
    detail::WatchList watches_{*this};
    std::mutex interjectionMutex_;
    std::vector<std::function<void()>> interjections_;
};

}  // namespace tickwork
