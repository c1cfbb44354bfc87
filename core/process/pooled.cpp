#include <tickwork/extension/pooled.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <memory>
#include <memory_resource>
#include <mutex>
#include <new>
#include <utility>

namespace tickwork {
namespace {

constexpr std::size_t granule = alignof(std::max_align_t);
constexpr std::size_t cacheLine = 64;
constexpr std::size_t page = 4096;

constexpr std::size_t classOfSize(std::size_t size) { return (size + granule - 1) / granule; }

/// A compiler asks for a coroutine's frame by its size alone, so the alignment has to follow from the size. A local
/// variable whose type has the alignment A lies behind the frame's header, so that the frame takes at least 2A bytes.
struct BlockShape {
    explicit BlockShape(std::size_t sizeClass)
        : alignment(sizeClass * granule <= cacheLine
                        ? granule
                        : std::clamp(std::bit_floor(sizeClass * granule / 2), cacheLine, page)),
          size((sizeClass * granule + alignment - 1) / alignment * alignment) {}

    std::size_t alignment;
    std::size_t size;
};

/// Packs the blocks of all threads without the gaps that malloc leaves between aligned ones.
class SharedPool {
public:
    /// The pool is never destroyed, as a static object may free a block at any time while the program exits.
    static SharedPool& get() {
        static auto& pool = *new SharedPool;
        return pool;
    }
    void* allocate(BlockShape shape) {
        const std::lock_guard lock{mutex_};
        return blocks_.allocate(shape.size, shape.alignment);
    }
    void deallocate(void* block, BlockShape shape) {
        const std::lock_guard lock{mutex_};
        blocks_.deallocate(block, shape.size, shape.alignment);
    }

private:
    std::mutex mutex_;
    std::pmr::unsynchronized_pool_resource blocks_{{.max_blocks_per_chunk = 0, .largest_required_pool_block = page},
                                                   std::pmr::new_delete_resource()};
};

struct FreeBlock {
    FreeBlock* next;
};

/// The blocks that one thread has freed, by size.
struct FreeLists {
    static constexpr std::size_t classes = classOfSize(page) + 1;

    std::array<FreeBlock*, classes> first{};
    std::size_t spareBytes = 0;  ///< How many more bytes the lists may keep.
};

/// These lists are empty and keep nothing, so they are never written. A thread uses them while it has none of its own.
constinit FreeLists noFreeLists;

// The quicker "initial-exec" model of thread-local storage would keep programs from loading the library with dlopen.
constinit thread_local FreeLists* freeLists = &noFreeLists;

// The lookup costs a call, so one thread, which in most programs is the only one, also has its lists here.
constinit std::atomic<void*> firstThread = nullptr;
constinit FreeLists* firstThreadsLists = nullptr;

bool isFirstThread() { return firstThread.load(std::memory_order_relaxed) == __builtin_thread_pointer(); }

struct FreeListKeeper {
    FreeListKeeper() {
        freeLists = new FreeLists{.spareBytes = std::size_t{32} << 20};
        if (void* none = nullptr; firstThread.compare_exchange_strong(none, __builtin_thread_pointer()))
            firstThreadsLists = freeLists;
    }
    FreeListKeeper(const FreeListKeeper&) = delete;
    FreeListKeeper& operator=(const FreeListKeeper&) = delete;
    ~FreeListKeeper() {
        if (isFirstThread()) firstThread = nullptr;
        const std::unique_ptr<FreeLists> lists{std::exchange(freeLists, &noFreeLists)};
        for (std::size_t sizeClass = 0; sizeClass < FreeLists::classes; ++sizeClass) {
            for (FreeBlock*& first = lists->first[sizeClass]; first != nullptr;) {
                SharedPool::get().deallocate(std::exchange(first, first->next), BlockShape{sizeClass});
            }
        }
    }
};

[[gnu::noinline]] void* allocateBlock(std::size_t sizeClass) {
    const BlockShape shape{sizeClass};
    if (sizeClass >= FreeLists::classes) return ::operator new (shape.size, std::align_val_t{shape.alignment});
    thread_local const FreeListKeeper keeper;
    return SharedPool::get().allocate(shape);
}

[[gnu::noinline]] void freeBlock(void* block, std::size_t sizeClass) {
    const BlockShape shape{sizeClass};
    if (sizeClass >= FreeLists::classes) return ::operator delete (block, std::align_val_t{shape.alignment});
    SharedPool::get().deallocate(block, shape);
}

void* takeBlock(FreeLists& lists, std::size_t size) {
    const std::size_t sizeClass = classOfSize(size);
    if (sizeClass >= FreeLists::classes || lists.first[sizeClass] == nullptr) return allocateBlock(sizeClass);
    lists.spareBytes += sizeClass * granule;
    return std::exchange(lists.first[sizeClass], lists.first[sizeClass]->next);
}

void keepBlock(FreeLists& lists, void* block, std::size_t size) {
    const std::size_t sizeClass = classOfSize(size);
    if (sizeClass >= FreeLists::classes || lists.spareBytes <= sizeClass * granule) return freeBlock(block, sizeClass);
    lists.spareBytes -= sizeClass * granule;
    lists.first[sizeClass] = new (block) FreeBlock{lists.first[sizeClass]};
}

// These two are out of line, so that the first thread need not save registers for the lookup.
[[gnu::noinline]] void* takeOnOtherThread(std::size_t size) { return takeBlock(*freeLists, size); }
[[gnu::noinline]] void keepOnOtherThread(void* block, std::size_t size) { keepBlock(*freeLists, block, size); }

}  // namespace

void* Pooled::operator new(std::size_t size) {  // NOLINT(misc-new-delete-overloads)
    return isFirstThread() ? takeBlock(*firstThreadsLists, size) : takeOnOtherThread(size);
}

void Pooled::operator delete(void* block, std::size_t size) noexcept {
    isFirstThread() ? keepBlock(*firstThreadsLists, block, size) : keepOnOtherThread(block, size);
}

}  // namespace tickwork
