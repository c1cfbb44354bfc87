#pragma once

#include <cstddef>

namespace tickwork {

/// The base of small objects that come and go all the time. Each thread keeps the blocks that it frees, up to 32 MiB,
/// for the next objects of their size. An object may be freed on another thread than made it.
struct Pooled {
    // Out of line on purpose: inside a coroutine, a compiler may keep the address of a thread's variable across a wait.
    // NOLINTNEXTLINE(misc-new-delete-overloads): the size picks the free list, so there is no form without it
    static void* operator new(std::size_t size);
    static void operator delete(void* block, std::size_t size) noexcept;
};

/// Gives a standard container the same memory.
template <class T>
struct PoolAllocator {
    static_assert(alignof(T) <= alignof(std::max_align_t));
    using value_type = T;

    PoolAllocator() = default;
    template <class Other>
    PoolAllocator(const PoolAllocator<Other>& /*other*/) {}  // NOLINT(google-explicit-constructor)

    T* allocate(std::size_t count) { return static_cast<T*>(Pooled::operator new(count * sizeof(T[1]))); }
    void deallocate(T* block, std::size_t count) { Pooled::operator delete(block, count * sizeof(T[1])); }
    friend bool operator==(PoolAllocator /*a*/, PoolAllocator /*b*/) { return true; }
};

}  // namespace tickwork
