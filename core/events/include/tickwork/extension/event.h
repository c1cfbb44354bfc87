#pragma once

#include <tickwork/extension/message_type.h>
#include <tickwork/model/time.h>

#include <cstdint>
#include <string>

namespace tickwork {

class Member;
class Module;
class Port;

/// Among events at the same time, the smaller runs first.
struct Priority {
    constexpr Priority() = default;
    constexpr explicit Priority(int priority) : value(priority) {}
    friend constexpr auto operator<=>(Priority, Priority) = default;

    int value = 0;
};

/// How events of one time and priority are ordered.
enum class TieOrder : std::uint8_t {
    Scheduled,  ///< By their scheduling calls.
    Sender,     ///< By sender, and after those, by their calls, the ones that were scheduled during this instant.
};

/// Breaks ties of time and priority: the smaller runs first.
using OrderKey = std::uint64_t;

namespace detail {

struct EventKind;

/// Something that belongs to a module, and that an event can be for.
class Part {
public:
    Module* getOwner() const { return owner_; }

protected:
    explicit Part(Module* owner) : owner_(owner) {}

    Module* owner_;
};

}  // namespace detail

/// Something due to happen. The kernel owns every event.
class Event {
public:
    Event(const Event&) = delete;
    Event& operator=(const Event&) = delete;

    SimTime getArrivalTime() const { return time_; }
    Priority getPriority() const { return priority_; }
    OrderKey getOrderKey() const { return order_; }
    /// Null for a stop.
    Module* getModule() const { return target_ != nullptr ? target_->getOwner() : nullptr; }
    /// The port or timer that the event is for, or null.
    Member* getMember() const;
    /// The input or query that the event is for, or null.
    Port* getPort() const;
    /// What the event is for, within its module: "in[2]", "timeout".
    std::string getName() const;
    /// Empty unless the event is for a port.
    MessageView getMessage();
    /// True for the time limit and for the target of a `runUntil`, which follow every other event at their time.
    bool isStop() const { return target_ == nullptr; }
    /// For a scheduler that has slept: fetches into the cache the code and data that running the event begins with.
    void prefetch() const;

    bool precedes(const Event& other) const { return time_ != other.time_ ? time_ < other.time_ : precedesTie(other); }
    /// For two events of one time.
    bool precedesTie(const Event& other) const {
        return priority_ != other.priority_ ? priority_ < other.priority_ : order_ < other.order_;
    }

protected:
    Event(const detail::EventKind& kind, detail::Part* target, SimTime time, Priority priority, std::uint32_t tag)
        : target_(target), kind_(&kind), time_(time), priority_(priority), tag_(tag) {}

    union {
        detail::Part* target_;
        Event* nextFree_;
    };
    const detail::EventKind* kind_;
    SimTime time_;
    OrderKey order_;  ///< Set when the event is scheduled.
    Priority priority_;
    std::uint32_t tag_;  ///< The flags, and above them the slot of the target port.
};

}  // namespace tickwork
