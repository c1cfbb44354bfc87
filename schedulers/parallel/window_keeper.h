#pragma once

#include <tickwork/extension/scheduler.h>

#include <tickwork/extension/processor.h>

#include "parallel/key_merger.h"
#include "parallel/transport.h"

#include <memory>
#include <vector>

namespace tickwork::parallel {

/// How a parallel run went. All partitions count the same.
struct WindowTally {
    std::uint64_t windows = 0;
    std::uint64_t events = 0;
    std::uint64_t eventsOfBusiest = 0;  ///< Summed over the windows.
};

struct WindowRules {
    Duration lookahead;
    bool spansProcesses;
    /// Of one partition. An instant's log cannot be merged in parts, so this bounds the memory of an endless one.
    std::size_t mostCallsPerInstant;
    /// With so many calls in its log, a partition pauses at the end of the instant.
    std::size_t pausingLogSize;
};

/// Keeps one partition in step with the others, whatever the transport.
///
/// No message crosses in less than the lookahead. So from the earliest pending event anywhere, all partitions can run
/// that far without hearing from each other: one window. Then they meet, hand over their messages, and replace the
/// provisional order keys of the window by those of a sequential run, which makes ties come out the same.
///
/// A window's width is a guess from those before it. If it turns out to hold far more, the window pauses: the
/// partitions merge their logs as far as all of them have come, and end it where the foremost stands.
class WindowKeeper {
public:
    WindowKeeper(Partition& partition, Transport& transport, const WindowRules& rules);

    /// Null when all partitions agree to stop, or when another has failed.
    Event* takeNextEvent() {
        logCalls();
        Event* event = partition_.getFES().removeFirst();
        if (!isInWindow(event) || firstUnlogged_ >= pausingKey_) [[unlikely]] {
            return takeAfterMeeting(event);
        }
        noteCause(*event);
        return event;
    }
    void send(const Crossing& crossing);

    const WindowTally& getTally() const { return tally_; }

private:
    bool isInWindow(const Event* event) const {
        return event != nullptr && event->getArrivalTime() < windowEnd_ && !event->isStop();
    }
    Stamp stampOf(SimTime time) const {
        return static_cast<Stamp>(time.ticks() - windowStart_.ticks()) << partitionBits;
    }
    void noteCause(const Event& event) {
        stamp_ = stampOf(event.getArrivalTime()) | index_;
        cause_ = {event.getOrderKey(), event.getPriority()};
    }
    /// Puts the calls since the last look down to the event that was taken last.
    void logCalls() {
        for (const OrderKey end = partition_.nextOrder; firstUnlogged_ != end; ++firstUnlogged_) {
            draft_->calls.stamps.push_back(stamp_);
            draft_->calls.causes.push_back(cause_);
            cpu::prefetchToWrite(&draft_->calls.stamps.back(), 4 * cpu::cacheLineSize);
            cpu::prefetchToWrite(&draft_->calls.causes.back(), 8 * cpu::cacheLineSize);
        }
    }
    Event* takeAfterMeeting(Event* first);
    /// False if the partitions must meet before the event runs.
    bool mayRun(Event* event);
    /// Publishes this partition's report, and puts the event back.
    std::span<WindowReport* const> meet(Event* first);
    [[noreturn]] void refuseTooEarly(const Crossing& crossing) const;
    void absorb(std::span<WindowReport* const> reports, Stamp limit);
    /// Sums up the reports, as if they were of one partition.
    Standing survey(std::span<WindowReport* const> reports);
    void switchDraft();
    void startWindow();
    /// Carries what was not merged over into the next draft.
    void continueWindow();

    detail::Agenda& partition_;
    PartitionGroup& group_;
    Transport& transport_;
    WindowReport* draft_ = nullptr;
    SimTime windowStart_;
    SimTime windowEnd_;
    SimTime mergedUpTo_;
    Stamp stamp_ = 0;
    Cause cause_{};
    OrderKey firstUnlogged_ = firstProvisionalKey;
    OrderKey pausingKey_ = 0;
    std::size_t index_;
    WindowRules rules_;
    /// Narrower than the lookahead where that holds so many events that logs would grow large and halts would be slow.
    Duration width_;
    SimTime firstSent_ = SimTime::never();
    std::vector<detail::KernelEvent*> journal_;
    KeyMerger merger_;
    WindowTally tally_;
    std::vector<std::uint64_t> eventCounts_;
};

}  // namespace tickwork::parallel
