#pragma once

#include <tickwork/detail/kernel_event.h>
#include <tickwork/extension/processor.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <unordered_set>
#include <vector>

namespace tickwork {

namespace detail {
class EventPool;
class EventSetAccess;
}  // namespace detail

/// The pending events of one partition, ordered by Event::precedes.
///
/// A subclass is a plain priority queue. This class adds the handling of stale events: those that were cancelled or
/// postponed, or whose port was deleted. They stay in the queue until they come first, or until they are so many that a
/// sweep removes them. No caller sees a stale event.
///
/// | Class            | Insert         | Remove first   | Memory per event |
/// |------------------|----------------|----------------|------------------|
/// | `EventLadder`    | O(1) amortised | O(1) amortised | about 17 bytes   |
/// | `EventHeap`      | O(log n)       | O(log n)       | 8 to 16 bytes    |
///
/// Register a subclass with TICKWORK_REGISTER_CLASS, and name it in `futureeventset-class`. Its push() may get an event
/// that is earlier than one that it has already shown or popped.
class FutureEventSet {
public:
    FutureEventSet() = default;
    FutureEventSet(const FutureEventSet&) = delete;
    FutureEventSet& operator=(const FutureEventSet&) = delete;
    virtual ~FutureEventSet() = default;

    /// Null if the set is empty.
    Event* peekFirst() {
        Event* event = top();
        return event != nullptr && isSuspect(*event) ? peekPastStale(event) : event;
    }
    /// Null if the set is empty.
    Event* removeFirst() { return popLive(); }
    /// Undoes a removal. The event keeps its order key, so earlier ones may have been inserted since.
    void putBackFirst(Event* event) { push(event); }
    void insert(Event* event) { push(event); }
    bool isEmpty() { return peekFirst() == nullptr; }
    /// Counts the pending events, which takes time in proportion to their number.
    std::size_t getLength();
    /// Visits the pending events in any order. `visit` must not schedule or cancel anything.
    void forEach(const std::function<void(Event&)>& visit);

protected:
    virtual void push(Event* event) = 0;
    /// These two give null if nothing is stored.
    virtual Event* top() = 0;
    virtual Event* pop() = 0;
    virtual std::size_t countStored() const = 0;
    /// Empties the queue, and appends its entries to `all` in any order.
    virtual void takeAll(std::vector<Event*>& all) = 0;

    /// Removes the first event that is not stale. An override can pass its usual cases to skipStale(), which saves the
    /// virtual call of pop().
    virtual Event* popLive();
    Event* skipStale(Event& popped) {
        if (isSuspect(popped)) [[unlikely]] {
            return removePastStale(popped);
        }
        return &popped;
    }
    /// Starts to fetch what the event's handler will read. A module's state is assumed to lie around its input or
    /// timer, and a timer is often followed by other timers.
    static void prefetchTarget(const Event& stored) {
        const KernelEvent& event = KernelEvent::of(stored);
        cpu::prefetchToRead(&event, event.getKind().sizeClass > 0 ? cpu::cacheLineSize : 0);
        const detail::Part* const target = event.getTarget();
        for (const int line : {-1, 0, 1, event.has(KernelEvent::ForPort) ? 0 : 2})
            cpu::prefetchToRead(target, line * cpu::cacheLineSize);
    }

private:
    friend class detail::EventSetAccess;
    using KernelEvent = detail::KernelEvent;

    bool isSuspect(const Event& event) const { return KernelEvent::of(event).has(suspectFlags_); }
    bool isObsolete(const KernelEvent& event) const;
    /// Takes an event that has been removed. Drops it if it is obsolete, and stores it again if it was postponed. False
    /// if it is neither, and so must run.
    bool setAsideIfStale(KernelEvent& event);
    Event* peekPastStale(Event* first);
    Event* removePastStale(Event& removed);

    void markDead(KernelEvent& event);
    /// Makes the events for the port in this slot obsolete. The slot cannot be reused until sweep() returns it. Pass
    /// the port's address if events may have been made for it with `unknownSlot`, and otherwise null.
    void markPortGone(std::uint32_t slot, const detail::Part* address);
    bool needsSweep() const;
    std::vector<std::uint32_t> sweep();
    /// Keeps the live events that `keep` accepts. If it refuses an event, it must store or discard that event itself.
    void filter(const std::function<bool(KernelEvent&)>& keep);

    std::uint32_t suspectFlags_ = KernelEvent::Dead | KernelEvent::Postponed;
    detail::EventPool* pool_ = nullptr;
    std::size_t deadCount_ = 0;
    std::size_t storedAfterSweep_ = 0;
    std::vector<std::uint32_t> goneSlots_;
    std::vector<bool> isSlotGone_;
    std::unordered_set<const detail::Part*> goneAddresses_;
    std::vector<Event*> spareList_;  ///< Keeps its capacity, so that sweeps do not allocate.
};

/// The functions of an event set that only its partition calls.
class detail::EventSetAccess {
public:
    explicit EventSetAccess(FutureEventSet& events) : events_(events) {}

    void setPool(EventPool& pool) const { events_.pool_ = &pool; }
    std::uint32_t getSuspectFlags() const { return events_.suspectFlags_; }
    std::size_t countDead() const { return events_.deadCount_; }
    bool setAsideIfStale(KernelEvent& event) const { return events_.setAsideIfStale(event); }
    void markDead(KernelEvent& event) const { events_.markDead(event); }
    void markPortGone(std::uint32_t slot, const Part* address) const { events_.markPortGone(slot, address); }
    bool needsSweep() const { return events_.needsSweep(); }
    std::vector<std::uint32_t> sweep() const { return events_.sweep(); }
    void filter(const std::function<bool(KernelEvent&)>& keep) const { events_.filter(keep); }

private:
    FutureEventSet& events_;
};

}  // namespace tickwork
