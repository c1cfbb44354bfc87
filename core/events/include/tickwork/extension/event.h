#pragma once

#include <tickwork/extension/message_type.h>
#include <tickwork/model/time.h>

#include <algorithm>
#include <cstdint>
#include <new>

namespace tickwork {

class Event;
class Module;
class Partition;
class Port;

/// Among events at the same time, the smaller runs first.
struct Priority {
    constexpr Priority() = default;
    constexpr explicit Priority(int priority) : value(priority) {}
    friend constexpr auto operator<=>(Priority, Priority) = default;

    int value = 0;
};

/// Numbers the scheduling calls, and so breaks ties of time and priority.
using OrderKey = std::uint64_t;

namespace detail {

/// Something that belongs to a module, and that an event can be for.
class Part {
public:
    Module* getOwner() const { return owner_; }

protected:
    explicit Part(Module* owner) : owner_(owner) {}

private:
    Module* owner_;
};

/// What the events of one sort have in common. It stands in for a virtual table, so that an event can be built for a
/// handler whose type the sender does not know.
struct EventKind {
    /// Runs the event and then releases it, also if it throws.
    void (*execute)(Event& event, Partition& partition);
    /// Destroys the payload. Null if there is nothing to destroy.
    void (*destroy)(Event& event);
    /// Null if the event carries no message.
    MessageView (*getMessage)(Event& event);
    unsigned sizeClass;
};

/// The payload of an event that was moved to a later time without touching the event set.
struct Postponement {
    std::uint64_t ticks;
    OrderKey order;
};

}  // namespace detail

/// Something due to happen. Its payload follows it in memory. The kernel owns every event.
class Event {
public:
    SimTime getArrivalTime() const { return time_; }
    Priority getPriority() const { return priority_; }
    /// A scheduler may renumber the keys of stored events, keeping their order. Compare them; do not keep copies.
    OrderKey getOrderKey() const { return order_; }
    /// Null for a stop.
    Module* getModule() const { return target_ != nullptr ? target_->getOwner() : nullptr; }
    /// The input or query that the event is for. Null for a timer or a stop.
    Port* getPort() const;
    /// Empty for a timer or a stop.
    MessageView getMessage() { return kind_->getMessage != nullptr ? kind_->getMessage(*this) : MessageView{}; }
    /// True for the time limit and for the target of a `runUntil`, which follow every other event at their time.
    bool isStop() const { return target_ == nullptr; }

    bool precedes(const Event& other) const { return time_ != other.time_ ? time_ < other.time_ : precedesTie(other); }
    /// For two events of one time.
    bool precedesTie(const Event& other) const {
        return priority_ != other.priority_ ? priority_ < other.priority_ : order_ < other.order_;
    }

    /// Replaces each order key of the event by `renumbered(key)`. The order among pending events must not change.
    void renumber(const auto& renumbered) {
        order_ = renumbered(order_);
        if (has(Postponed)) payload<detail::Postponement>().order = renumbered(payload<detail::Postponement>().order);
    }

    // The rest is the kernel's.

    enum Flag : std::uint32_t {
        Dead = 1,       ///< Cancelled, and waiting to be dropped.
        Postponed = 2,  ///< Belongs at the place that its Postponement gives.
        ForPort = 4,    ///< The port may have been destroyed since; its slot tells.
        Periodic = 8,
        Uncounted = 16,  ///< Not an event of the model.
    };
    static constexpr unsigned flagBits = 5;

    Event(const detail::EventKind& kind, detail::Part* target, SimTime time, Priority priority, std::uint32_t tag)
        : target_(target), kind_(&kind), time_(time), priority_(priority), tag_(tag) {}
    Event(const Event&) = delete;
    Event& operator=(const Event&) = delete;

    template <class T>
    static constexpr std::size_t payloadOffset() {
        return (sizeof(Event) + alignof(T) - 1) / alignof(T) * alignof(T);
    }
    void* storageAt(std::size_t offset) { return reinterpret_cast<std::byte*>(this) + offset; }
    template <class T, class... Arguments>
    void emplace(Arguments&&... arguments) {
        new (storageAt(payloadOffset<T>())) T(std::forward<Arguments>(arguments)...);
    }
    template <class T>
    T& payload() {
        return *std::launder(static_cast<T*>(storageAt(payloadOffset<T>())));
    }

    detail::Part* getTarget() const { return target_; }
    const detail::EventKind& getKind() const { return *kind_; }
    bool has(std::uint32_t flags) const { return (tag_ & flags) != 0; }
    void set(Flag flag) { tag_ |= flag; }
    std::uint32_t getPortSlot() const { return tag_ >> flagBits; }
    void setOrderKey(OrderKey order) { order_ = order; }
    void applyPostponement() {
        const auto [ticks, order] = payload<detail::Postponement>();
        time_ += Duration::fromTicks(ticks);
        order_ = order;
        tag_ &= ~std::uint32_t{Postponed};
    }

private:
    friend class EventPool;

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

static_assert(sizeof(Event) == 48, "an event and 16 bytes of payload share one cache line");

}  // namespace tickwork
