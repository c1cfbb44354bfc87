#pragma once

#include <cstddef>
#include <cstdint>

namespace tickwork::cpu {

/// Counts the cores that this process may run on. Under taskset or a batch system, the machine has more.
int countUsableCores();

// The rest are hints. None changes what a program does, and a prefetch may name any address.

inline constexpr std::ptrdiff_t cacheLineSize = 64;

inline void prefetchToRead(const void* start, std::ptrdiff_t offset = 0) {
    __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<std::intptr_t>(start) + offset));
    asm volatile("");  // Or GCC deletes a loop that only prefetches.
}

inline void prefetch(const void* start, std::ptrdiff_t size) {
    for (std::ptrdiff_t offset = 0; offset < size; offset += cacheLineSize) prefetchToRead(start, offset);
}

inline void prefetchToWrite(const void* start, std::ptrdiff_t offset = 0) {
    const std::intptr_t address = reinterpret_cast<std::intptr_t>(start) + offset;
#if defined(__x86_64__)
    asm volatile("prefetchw (%0)" : : "r"(address));  // The built-in needs an -m option to give this.
#else
    __builtin_prefetch(reinterpret_cast<const void*>(address), 1);
#endif
}

/// Tells the processor that this thread is in a spin loop.
inline void relax() {
#if defined(__x86_64__)
    __builtin_ia32_pause();
#endif
}

}  // namespace tickwork::cpu
