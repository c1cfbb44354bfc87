#pragma once

#include <sched.h>

#include <cstddef>
#include <cstdint>

namespace tickwork::parallel {

/// Those that this process may run on, which under taskset or a batch system are fewer than the machine has.
inline int countUsableCores() {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : CPU_SETSIZE;
}

inline constexpr std::size_t cacheLineSize = 64;

// The address may lie past the end of the object: a prefetch never faults.
inline void prefetchToRead(const void* start, std::size_t offset) {
    __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(start) + offset));
    asm volatile("");  // Or GCC deletes a loop that only prefetches.
}

inline void prefetchToWrite(const void* start, std::size_t offset) {
    const std::uintptr_t address = reinterpret_cast<std::uintptr_t>(start) + offset;
#if defined(__x86_64__)
    asm volatile("prefetchw (%0)" : : "r"(address));  // The built-in needs an -m option to give this.
#else
    __builtin_prefetch(reinterpret_cast<const void*>(address), 1);
#endif
}

inline void relaxInSpin() {
#if defined(__x86_64__)
    __builtin_ia32_pause();
#endif
}

}  // namespace tickwork::parallel
