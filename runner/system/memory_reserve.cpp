#include "memory_reserve.h"

#include <sys/mman.h>

#include <atomic>
#include <cstddef>
#include <exception>
#include <new>

namespace tickwork::detail {
namespace {

class ReserveHalf {
public:
    /// Does nothing if a limit on address space leaves no room for the reserve.
    void take() {
        void* const memory = ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (memory != MAP_FAILED) memory_ = memory;
    }
    bool release() {
        void* const memory = memory_.exchange(nullptr);
        return memory != nullptr && ::munmap(memory, size) == 0;
    }

private:
    static constexpr std::size_t size = std::size_t{16} << 20;

    std::atomic<void*> memory_ = nullptr;
};

ReserveHalf reserveForGathering;
ReserveHalf reserveForSaving;

void onFailedAllocation() {
    if (!std::current_exception() || !reserveForGathering.release()) throw std::bad_alloc{};
}

}  // namespace

void keepMemoryReserve() {
    reserveForSaving.take();
    if (std::get_new_handler() != nullptr) return;
    reserveForGathering.take();
    std::set_new_handler(onFailedAllocation);
}

void releaseMemoryReserve() {
    reserveForGathering.release();
    reserveForSaving.release();
}

}  // namespace tickwork::detail
