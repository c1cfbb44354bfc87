#pragma once

#include "parallel/instant_log.h"
#include "parallel/transport.h"

namespace tickwork::parallel {

/// How a parallel run went. All partitions count the same.
struct WindowTally {
    std::uint64_t windows = 0;
    std::uint64_t events = 0;
    std::uint64_t eventsOfBusiest = 0;  ///< Summed over the windows.
};

struct WindowRules {
    Duration lookahead;
    int count;
    bool spansProcesses;
    /// Partition 0 is the leader: it runs half a window ahead, so that no other has gone too far when one of its
    /// modules ends the run. That doubles the number of meetings.
    bool hasLeader;
};

/// Keeps one partition in step with the others, whatever the transport.
///
/// No message crosses in less than the lookahead. So from the earliest pending event anywhere, all partitions can run
/// that far without hearing from each other: one window. Then they meet, and hand over their messages.
class WindowKeeper {
public:
    WindowKeeper(Partition& partition, Transport& transport, const WindowRules& rules);

    /// Null when all partitions agree to stop, or when another has failed.
    Event* takeNextEvent();
    void notePutBack(const Event& event);
    /// For the partition whose module has called endSimulation().
    void end();

    const WindowTally& getTally() const { return tally_; }

private:
    using Clock = std::chrono::steady_clock;

    bool isInWindow(const Event* event) const {
        return event != nullptr && event->getArrivalTime() < windowEnd_ && !event->isStop();
    }
    bool isLeader() const { return rules_.hasLeader && partition_.getIndex() == 0; }
    Event* takeBeforeEnd(Event* first);
    /// Puts the event back first.
    WindowStatus meet(Event* first, std::uint32_t flags);
    /// False if the partitions are to stop instead.
    bool openWindow(const WindowStatus& all);
    void settle(const WindowStatus& all);
    Moment findFirstLetterTo(int partition) const;

    Partition& partition_;
    SimTime windowEnd_;
    std::uint64_t nextLookAtClock_ = 0;  ///< An event number.
    PartitionGroup& group_;
    PostOffice& post_;
    Transport& transport_;
    WindowRules rules_;
    /// Narrower than the lookahead where that holds so many events that the partitions would drift far apart.
    Duration width_ = Duration::fromTicks(1);
    Clock::time_point windowOpened_;
    std::uint64_t eventsAtMeeting_ = 0;
    int meetingsSinceStopRequest_ = 0;
    bool isEnding_ = false;
    InstantLog log_{partition_};
    std::string announcement_;
    WindowTally tally_;
};

}  // namespace tickwork::parallel
