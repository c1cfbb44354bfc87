#pragma once

#include <tickwork/extension/event.h>

#include <cstdint>
#include <cstring>

namespace tickwork::ladder {

/// A time as an unsigned number that sorts the same way. Its high word is the era, which lasts 2^64 picoseconds or 213
/// days. Nearly all work is done on the low word, among the times of one era.
struct Key {
    std::uint64_t era;
    std::uint64_t low;

    static Key of(SimTime time) {
        constexpr std::uint64_t signBit = std::uint64_t{1} << 63;
        return {static_cast<std::uint64_t>(time.ticks() >> 64) ^ signBit, static_cast<std::uint64_t>(time.ticks())};
    }
    static Key of(const Event& event) { return of(event.getArrivalTime()); }
    friend auto operator<=>(const Key&, const Key&) = default;
};

/// An event with the low word of its key, so that sorting need not touch the event.
struct alignas(16) Entry {
    std::uint64_t key;
    Event* event;

    /// Assigns with one store. A copy that follows soon cannot be served from two, and would wait for the cache.
    void storeWhole(Entry& to) const {
        using Pair [[gnu::vector_size(16)]] = std::uint64_t;
        const Pair both{key, reinterpret_cast<std::uintptr_t>(event)};
        std::memcpy(&to, &both, sizeof to);
    }
};

inline constexpr Entry noEntry{UINT64_MAX, nullptr};

}  // namespace tickwork::ladder
