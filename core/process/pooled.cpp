#include <tickwork/extension/pooled.h>

#include <array>
#include <memory>
#include <new>
#include <utility>

namespace tickwork {
namespace {

// Every block is an allocation of its own, so any thread can keep or free it. The sizes are 8 over a multiple of 16,
// which is what malloc gives without waste.
constexpr std::size_t classOfSize(std::size_t size) { return (size + 7) / 16; }
constexpr std::size_t sizeOfClass(std::size_t sizeClass) { return sizeClass * 16 + 8; }

struct FreeBlock {
    FreeBlock* next;
};

struct FreeLists {
    static constexpr std::size_t classes = classOfSize(4096) + 1;

    std::array<FreeBlock*, classes> first{};
    std::size_t room = 0;  ///< How many more bytes it may keep.
};

/// Has nothing to give and no room, so it is never written. It serves a thread before and after its keeper's life.
constinit FreeLists noFreeLists;

// This model saves a call on each use. It takes all of the library's thread-local variables from a small reserve when
// the library is loaded late, which is why the lists themselves lie on the heap.
[[gnu::tls_model("initial-exec")]] constinit thread_local FreeLists* freeLists = &noFreeLists;

struct FreeListKeeper {
    FreeListKeeper() { freeLists = new FreeLists{.room = std::size_t{32} << 20}; }
    FreeListKeeper(const FreeListKeeper&) = delete;
    FreeListKeeper& operator=(const FreeListKeeper&) = delete;
    ~FreeListKeeper() {
        const std::unique_ptr<FreeLists> lists{std::exchange(freeLists, &noFreeLists)};
        for (FreeBlock*& first : lists->first) {
            while (first != nullptr) ::operator delete(std::exchange(first, first->next));
        }
    }
};

[[gnu::noinline]] void* allocateBlock(std::size_t sizeClass) {
    thread_local const FreeListKeeper keeper;
    return ::operator new(sizeOfClass(sizeClass));
}

}  // namespace

void* Pooled::operator new(std::size_t size) {  // NOLINT(misc-new-delete-overloads)
    const std::size_t sizeClass = classOfSize(size);
    FreeLists& lists = *freeLists;
    if (sizeClass >= FreeLists::classes || lists.first[sizeClass] == nullptr) return allocateBlock(sizeClass);
    lists.room += sizeOfClass(sizeClass);
    return std::exchange(lists.first[sizeClass], lists.first[sizeClass]->next);
}

void Pooled::operator delete(void* block, std::size_t size) noexcept {
    const std::size_t sizeClass = classOfSize(size);
    FreeLists& lists = *freeLists;
    if (sizeClass >= FreeLists::classes || lists.room < sizeOfClass(sizeClass)) return ::operator delete(block);
    lists.room -= sizeOfClass(sizeClass);
    lists.first[sizeClass] = new (block) FreeBlock{lists.first[sizeClass]};
}

}  // namespace tickwork
