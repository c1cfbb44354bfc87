#pragma once

// What a scheduler implements to honour holds on time. It passes its PartyList to OutsideInput::acceptHolds.

#include <tickwork/embedding/time_hold.h>

namespace tickwork {

/// The scheduler's side of one TimeHold, which describes these functions. All are called on any thread.
class Party {
public:
    virtual ~Party() = default;

    /// Keeps a call of the party's handle, to pass it to OutsideInput::submit when it is due. The kernel's lock is
    /// held. If the call has a key, the scheduler drops the call once the key is no longer pending, and cancels the key
    /// when it passes the call on for the last time.
    virtual SchedulingCode submit(HandleCall&& call, std::optional<EventKey> key) = 0;
    virtual void advanceTo(SimTime time) = 0;
    virtual bool wait() = 0;
    virtual void release() = 0;
    virtual void fail(std::string cause) = 0;
    virtual SimTime getTime() const = 0;
    virtual bool isReached() const = 0;
    virtual void callWhenReached(std::function<void()> action) = 0;
};

/// The parties of a run.
class PartyList {
public:
    virtual ~PartyList() = default;

    // These are called on any thread, with the kernel's lock held.

    virtual std::shared_ptr<Party> join(std::string name, SimTime now) = 0;
    virtual std::size_t countWaitingCalls() const = 0;
    /// The name of a party that holds time or has calls waiting. A checkpoint is refused while there is one.
    virtual std::optional<std::string> findActiveParty() const = 0;

    /// No event will run any more.
    virtual void close() = 0;
};

}  // namespace tickwork
