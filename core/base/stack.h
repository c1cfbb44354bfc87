#pragma once

#include <pthread.h>

#include <cstddef>
#include <cstdint>

namespace tickwork::os {

/// How many bytes of the calling thread's stack are left; a huge number if the system does not say.
inline std::size_t measureFreeStack() {
    thread_local const std::uintptr_t lowest = [] {
        void* start = nullptr;
        if (pthread_attr_t attributes; pthread_getattr_np(pthread_self(), &attributes) == 0) {
            std::size_t size = 0;
            pthread_attr_getstack(&attributes, &start, &size);
            pthread_attr_destroy(&attributes);
        }
        return reinterpret_cast<std::uintptr_t>(start);
    }();
    return reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)) - lowest;
}

}  // namespace tickwork::os
