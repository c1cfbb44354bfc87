#pragma once

#include <tickwork/extension/message_type.h>
#include <tickwork/model/time.h>

#include <cstdint>
#include <string>

namespace tickwork {

class Member;
class Module;
class Port;

/// Among events at the same time, the one with the smaller priority runs first.
struct Priority {
    constexpr Priority() = default;
    constexpr explicit Priority(int priority) : value(priority) {}
    friend constexpr auto operator<=>(Priority, Priority) = default;

    int value = 0;
};

/// How events of one time and priority are ordered.
///
/// The option `tie-order` chooses. The default is Sender for a network that is parallel safe, and otherwise Scheduled.
///
/// In the Sender order, the events that were scheduled before this instant or during initialisation come first. They go
/// by sender, in the order of initialisation, and each sender's go in the order of its calls. The sender is the module
/// whose output, timer, process or `scheduleAt` it is. A module that was added during the run counts as its nearest
/// ancestor that was there at the start. The calls of handles are one more sender, after all modules.
///
/// That order limits the scheduling calls of a partition to 2^64 over the number of modules, rounded down to a power of
/// two. That is 10^13 for a million modules.
enum class TieOrder : std::uint8_t {
    Scheduled,  ///< In the order in which they were scheduled.
    Sender,     ///< By sender. Events that were scheduled during this instant follow, oldest first.
};

/// Among events of one time and priority, the one with the smaller key runs first.
using OrderKey = std::uint64_t;

namespace detail {

struct EventKind;

/// The target of an event: a member or a process of a module.
class Part {
public:
    Module* getOwner() const { return owner_; }

protected:
    explicit Part(Module* owner) : owner_(owner) {}

    Module* owner_;
};

}  // namespace detail

/// A message, a timer or a wake-up that is due at some time. The kernel owns every event.
class Event {
public:
    Event(const Event&) = delete;
    Event& operator=(const Event&) = delete;

    SimTime getArrivalTime() const { return time_; }
    Priority getPriority() const { return priority_; }
    OrderKey getOrderKey() const { return order_; }
    /// The module that the event is for. Null if isStop().
    Module* getModule() const { return target_ != nullptr ? target_->getOwner() : nullptr; }
    /// The port or timer that the event is for, or null.
    Member* getMember() const;
    /// The input or query that the event is for, or null.
    Port* getPort() const;
    /// The name of the target within its module, such as "in[2]" or "timeout".
    std::string getName() const;
    /// The message, which is empty unless the event is for a port.
    MessageView getMessage();
    /// True for the time limit and for the target of a `runUntil`, which follow every other event at their time.
    bool isStop() const { return target_ == nullptr; }
    /// Fetches the handler's code and data into the cache. A scheduler that has slept calls it to save time later.
    void prefetch() const;

    bool precedes(const Event& other) const { return time_ != other.time_ ? time_ < other.time_ : precedesTie(other); }
    /// The same for two events that are due at the same time.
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
