#pragma once

#include <cstddef>
#include <cstdint>

namespace tickwork::cpu {

/// Those that this process may run on, which under taskset or a batch system are fewer than the machine has.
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

/// For the body of a spin.
inline void relax() {
#if defined(__x86_64__)
    __builtin_ia32_pause();
#endif
}

}  // namespace tickwork::cpu
