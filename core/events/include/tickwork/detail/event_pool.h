#pragma once

#include <tickwork/detail/kernel_event.h>
#include <tickwork/extension/arena.h>

#include <array>
#include <bit>

namespace tickwork::detail {

/// The memory of a partition's events, with a free list for each size. A released event keeps its header readable.
class EventPool {
public:
    static constexpr unsigned sizeClasses = 56;

    /// An event takes a whole number of cache lines. Above `linearClasses` lines, that number is a power of two.
    template <class Payload>
    static constexpr unsigned sizeClassFor() {
        static_assert(alignof(Payload) <= widestAlignment, "a message may be aligned to 4096 bytes at most");
        constexpr std::size_t lines =
            (KernelEvent::payloadOffset<Payload>() + sizeof(Payload) + lineSize - 1) / lineSize;
        if (lines <= linearClasses) return static_cast<unsigned>(lines - 1);
        return linearClasses - 1 + static_cast<unsigned>(std::bit_width((lines - 1) / linearClasses));
    }

    /// Makes the header of an event. The caller constructs the payload.
    KernelEvent& make(const EventKind& kind, unsigned sizeClass, Part* target, SimTime time, Priority priority,
                      std::uint32_t tag) {
        Event*& first = free_[sizeClass];
        void* block = first;
        if (first != nullptr) [[likely]] {
            first = KernelEvent::of(*first).nextFree_;
        } else {
            block = grow(sizeClass);
        }
        return *new (block) KernelEvent{kind, target, time, priority, tag};
    }

    /// Frees an event whose payload has been destroyed already.
    void release(KernelEvent& event, unsigned sizeClass) { event.nextFree_ = std::exchange(free_[sizeClass], &event); }

    /// Drops an event without running it.
    void discard(KernelEvent& event) {
        const EventKind& kind = event.getKind();
        if (kind.destroy != nullptr) kind.destroy(event);
        release(event, kind.sizeClass);
    }

private:
    static constexpr std::size_t lineSize = 64;
    static constexpr std::size_t widestAlignment = 4096;
    static constexpr unsigned linearClasses = 32;

    void* grow(unsigned sizeClass);

    std::array<Event*, sizeClasses> free_{};
    os::Arena arena_;
};

}  // namespace tickwork::detail
