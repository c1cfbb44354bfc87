#pragma once

#include <tickwork/extension/partition_group.h>
#include <tickwork/model/port.h>

#include <algorithm>
#include <chrono>
#include <memory>
#include <vector>

namespace tickwork::parallel {

/// A time, ordered so that a stop follows the other events of that time. The value is twice the ticks, plus one for a
/// stop.
struct Moment {
    static Moment at(SimTime time) { return {2 * time.ticks()}; }
    static Moment of(const Event* event) {
        return event != nullptr ? Moment{at(event->getArrivalTime()).value + (event->isStop() ? 1 : 0)} : Moment{};
    }
    bool isStop() const { return (value & 1) != 0; }
    SimTime getTime() const { return SimTime::fromTicks(value >> 1); }
    /// The first time whose events do not precede this.
    SimTime roundUp() const { return SimTime::fromTicks((value >> 1) + (value & 1)); }
    friend auto operator<=>(const Moment&, const Moment&) = default;

    Ticks value = Duration::never().ticks();  ///< Without an event, a stop that never comes.
};

/// The status of one partition at the end of a window, or of several after include().
struct WindowStatus {
    enum Flag : std::uint32_t {
        Halts = 1,
        IsOutOfTime = 2,
        WasCutShort = 4,  ///< It came to the meeting before the window was over.
        HasEnded = 8,
        HasLeft = 16,  ///< It has failed or finished, and will not meet again.
    };

    void include(const WindowStatus& other) {
        next = std::min(next, other.next);
        nextOfLeader = std::min(nextOfLeader, other.nextOfLeader);
        now = std::max(now, other.now);
        events += other.events;
        eventsOfBusiest = std::max(eventsOfBusiest, other.eventsOfBusiest);
        flags |= other.flags;
    }
    bool has(std::uint32_t any) const { return (flags & any) != 0; }

    Moment next = {};          ///< The first pending event or letter.
    Moment nextOfLeader = {};  ///< The first of those that are for partition 0.
    SimTime now = SimTime{-Duration::never()};
    std::uint64_t events = 0;           ///< Since the run began.
    std::uint32_t eventsOfBusiest = 0;  ///< In this window.
    std::uint32_t flags = 0;
};

/// One partition's connection to the others. A meeting is the barrier at the end of a window, and a letter is an event
/// that crosses from one partition to another.
class Transport {
public:
    virtual ~Transport() = default;

    /// Waits for all partitions, exchanges letters with them, and gives their joint status. One partition at
    /// most brings an `announcement`, which the others then find there.
    virtual WindowStatus meet(PostOffice& post, const WindowStatus& own, std::string& announcement) = 0;
    /// This partition will meet no more, and nobody must wait for it.
    virtual void abandon() noexcept = 0;

    std::chrono::steady_clock::duration getTimeWaited() const { return timeWaited_; }

protected:
    std::chrono::steady_clock::duration timeWaited_{};
};

/// One for each of `count` threads of this process.
std::vector<std::unique_ptr<Transport>> makeThreadTransports(int count);

}  // namespace tickwork::parallel
