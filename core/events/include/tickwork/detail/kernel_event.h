#pragma once

#include <tickwork/extension/event.h>

#include <new>

namespace tickwork::detail {

class KernelPartition;
class KernelEvent;

/// The functions that all events of one kind share. It does the job of a virtual table, so that a sender can make an
/// event for a handler whose type it does not know.
struct EventKind {
    /// Runs the event and then releases it, also if it throws.
    void (*execute)(KernelEvent& event, KernelPartition& partition);
    /// Destroys the payload. Null if there is nothing to destroy.
    void (*destroy)(KernelEvent& event);
    /// Null if the event carries no message.
    MessageView (*getMessage)(KernelEvent& event);
    unsigned sizeClass;
    /// Names the event. Null if the target is a Member, whose own name is used.
    std::string (*getName)(const KernelEvent& event) = nullptr;
};

/// The payload of an event that was moved to a later time without touching the event set.
struct Postponement {
    std::uint64_t lowTicks;  ///< The low word of the new time, which is less than 2^64 ticks later.
    OrderKey order;
};

/// The kernel's side of an Event. Every Event is one, and its payload follows it in memory.
class KernelEvent final : public Event {
public:
    enum Flag : std::uint32_t {
        Dead = 1,       ///< Cancelled, and waiting to be dropped.
        Postponed = 2,  ///< It is due at the time that its Postponement gives.
        ForPort = 4,    ///< Its port may have been destroyed since, which the slot reveals.
        Periodic = 8,
        Uncounted = 16,  ///< The kernel's own event, which gets no event number.
    };
    static constexpr unsigned flagBits = 5;
    /// The slot of an event whose sender has not read the port. Whether the port is gone is then looked up by address.
    static constexpr std::uint32_t unknownSlot = UINT32_MAX >> flagBits;
    static constexpr std::uint32_t tagForPort(std::uint32_t slot) { return slot << flagBits | ForPort; }

    static KernelEvent& of(Event& event) { return static_cast<KernelEvent&>(event); }
    static const KernelEvent& of(const Event& event) { return static_cast<const KernelEvent&>(event); }

    template <class T>
    static constexpr std::size_t payloadOffset() {
        return (sizeof(Event) + alignof(T) - 1) / alignof(T) * alignof(T);
    }
    template <class T, class... Arguments>
    void emplace(Arguments&&... arguments) {
        new (storageAt(payloadOffset<T>())) T(std::forward<Arguments>(arguments)...);
    }
    template <class T>
    T& payload() {
        return *std::launder(static_cast<T*>(storageAt(payloadOffset<T>())));
    }

    Part* getTarget() const { return target_; }
    const EventKind& getKind() const { return *kind_; }
    /// The new kind must have the same payload.
    void setKind(const EventKind& kind) { kind_ = &kind; }
    bool has(std::uint32_t flags) const { return (tag_ & flags) != 0; }
    void set(Flag flag) { tag_ |= flag; }
    std::uint32_t getPortSlot() const { return tag_ >> flagBits; }
    void setOrderKey(OrderKey order) { order_ = order; }
    /// Moves an event that has no other flag. This only writes, and so does not wait for the event's cache line.
    void postpone(SimTime time, OrderKey order) {
        emplace<Postponement>(Postponement{static_cast<std::uint64_t>(time.ticks()), order});
        tag_ = Postponed;
    }
    SimTime getPostponedTime() {
        return time_ +
               Duration::fromTicks(payload<Postponement>().lowTicks - static_cast<std::uint64_t>(time_.ticks()));
    }
    void applyPostponement() {
        time_ = getPostponedTime();
        order_ = payload<Postponement>().order;
        tag_ &= ~std::uint32_t{Postponed};
    }
    /// Replaces each order key of the event by `renumbered(key)`.
    void renumber(const auto& renumbered) {
        order_ = renumbered(order_);
        if (has(Postponed)) payload<Postponement>().order = renumbered(payload<Postponement>().order);
    }

private:
    friend class EventPool;

    KernelEvent(const EventKind& kind, Part* target, SimTime time, Priority priority, std::uint32_t tag)
        : Event(kind, target, time, priority, tag) {}
    void* storageAt(std::size_t offset) { return reinterpret_cast<std::byte*>(this) + offset; }
};

static_assert(sizeof(KernelEvent) == 48, "an event and 16 bytes of payload share one cache line");

}  // namespace tickwork::detail
