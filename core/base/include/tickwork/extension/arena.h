#pragma once

#include <cstddef>
#include <vector>

namespace tickwork::os {

/// Memory that is handed out piece by piece and returned all at once. It starts small, and large slabs lie on huge
/// pages, which spares big simulations most of their address translation misses.
class Arena {
public:
    Arena() = default;
    Arena(const Arena&) = delete;
    Arena& operator=(const Arena&) = delete;
    ~Arena();

    /// The alignment is a power of two.
    void* allocate(std::size_t size, std::size_t alignment);

private:
    void addSlab(std::size_t leastSize);

    std::vector<void*> slabs_;
    void* next_ = nullptr;
    std::size_t room_ = 0;
};

}  // namespace tickwork::os
