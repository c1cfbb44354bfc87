#include <tickwork/extension/arena.h>

#include "system_calls.h"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <memory>
#include <utility>

namespace tickwork::os {

Arena::~Arena() {
    for (void* slab : slabs_) std::free(slab);
}

void* Arena::allocate(std::size_t size, std::size_t alignment) {
    if (std::align(alignment, size, next_, room_) == nullptr) {
        addSlab(size + alignment);
        std::align(alignment, size, next_, room_);
    }
    room_ -= size;
    return std::exchange(next_, static_cast<std::byte*>(next_) + size);
}

void Arena::addSlab(std::size_t leastSize) {
    // 1 KiB, 8 KiB, 64 KiB, 512 KiB, and from then on eight huge pages, which cost nothing until they are touched.
    constexpr std::size_t smallSlabs = 4;
    const std::size_t count = slabs_.size();
    const std::size_t planned = count < smallSlabs ? std::size_t{1024} << (3 * count) : 8 * hugePageSize;
    const std::size_t size = std::max(planned, std::bit_ceil(leastSize));
    const bool isHuge = size >= hugePageSize;

    void*& slab = slabs_.emplace_back();
    slab = isHuge ? std::aligned_alloc(hugePageSize, size) : std::malloc(size);
    if (slab == nullptr) throw std::bad_alloc{};
    if (isHuge) preferHugePages(slab, size);
    next_ = slab;
    room_ = size;
}

}  // namespace tickwork::os
