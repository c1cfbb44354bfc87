#pragma once

#include <sched.h>

namespace tickwork::parallel {

/// Those that this process may run on, which under taskset or a batch system are fewer than the machine has.
inline int countUsableCores() {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : CPU_SETSIZE;
}

inline void relaxInSpin() {
#if defined(__x86_64__)
    __builtin_ia32_pause();
#endif
}

}  // namespace tickwork::parallel
