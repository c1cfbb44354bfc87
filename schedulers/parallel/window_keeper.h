#pragma once

#include <tickwork/core/scheduler.h>

#include <tickwork/core/processor.h>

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

/// Keeps one partition in step with the others, whatever the transport.
///
/// No message crosses in less than the lookahead. So from the earliest pending event anywhere, all partitions can run
/// that far without hearing from each other: one window. Then they meet, hand over their messages, and replace the
/// provisional order keys of the window by those of a sequential run, which makes ties come out the same.
class WindowKeeper {
public:
    WindowKeeper(Partition& partition, Transport& transport, Duration lookahead, bool spansProcesses);

    /// Null when all partitions agree to stop, or when another has failed.
    Event* takeNextEvent() {
        logCalls();
        Event* event = partition_.getFES().removeFirst();
        if (event == nullptr || event->getArrivalTime() >= windowEnd_ || event->isStop()) [[unlikely]] {
            return takeFromNextWindow(event);
        }
        noteCause(*event);
        return event;
    }
    void send(const Crossing& crossing);

    const WindowTally& getTally() const { return tally_; }

private:
    void noteCause(const Event& event) {
        const auto offset = static_cast<Stamp>(event.getArrivalTime().ticks() - windowStart_.ticks());
        stamp_ = offset << partitionBits | index_;
        cause_ = {event.getOrderKey(), event.getPriority()};
    }
    /// Puts the calls since the last look down to the event that was taken last.
    void logCalls() {
        for (const OrderKey end = partition_.getNextOrderKey(); firstUnlogged_ != end; ++firstUnlogged_) {
            draft_->calls.stamps.push_back(stamp_);
            draft_->calls.causes.push_back(cause_);
            cpu::prefetchToWrite(&draft_->calls.stamps.back(), 4 * cpu::cacheLineSize);
            cpu::prefetchToWrite(&draft_->calls.causes.back(), 8 * cpu::cacheLineSize);
        }
    }
    Event* takeFromNextWindow(Event* first);
    [[noreturn]] void refuseTooEarly(const Crossing& crossing) const;
    void absorb(std::span<WindowReport* const> reports);
    /// Sums up the reports, as if they were of one partition.
    Standing survey(std::span<WindowReport* const> reports);
    void startDraft();

    Partition& partition_;
    Transport& transport_;
    WindowReport* draft_ = nullptr;
    SimTime windowStart_;
    SimTime windowEnd_;
    Stamp stamp_ = 0;
    Cause cause_{};
    OrderKey firstUnlogged_ = firstProvisionalKey;
    std::size_t index_;
    Duration lookahead_;
    /// Narrower than the lookahead where that holds so many events that logs would grow large and halts would be slow.
    Duration width_;
    SimTime firstSent_ = SimTime::never();
    bool spansProcesses_;
    std::vector<Event*> journal_;
    KeyMerger merger_;
    WindowTally tally_;
    std::vector<std::uint64_t> eventCounts_;
};

}  // namespace tickwork::parallel
