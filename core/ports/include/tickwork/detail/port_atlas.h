#pragma once

#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <span>
#include <vector>

namespace tickwork {
class Port;
}

namespace tickwork::detail {

/// A table that gives the partition of an input with a handler from its address. Scheduling calls use it, as they have
/// no route.
///
/// Reading the input itself would wait for memory in a large network, or pull a cache line away from the core that is
/// writing to its module. Without the atlas, Phold with 100,000 modules takes three tenths longer.
class PortAtlas {
public:
    static constexpr int unknown = -1;

    /// Enters the ports that lie close to each other in memory, which usually are all. The list may hold nulls.
    explicit PortAtlas(std::span<Port* const> ports);

    int findPartition(const Port& input) const {
        const std::size_t cell = cellOf(input) - firstCell_;
        if (cell >= cellCount_) return unknown;
        const int partition = read(regions_[cell / cellsPerRegion]);
        return partition != unknown ? partition : read(cells_[cell]);
    }
    /// Marks an input that was made after the table as unknown, so that it is not taken for one of its neighbours.
    void leaveOut(const Port& port);

private:
    using Mark = std::atomic<std::uint16_t>;  ///< One more than a partition.
    static constexpr std::size_t cellsPerRegion = 256;

    /// An input is larger than a cell, so no two start in the same one.
    static std::size_t cellOf(const Port& port) { return reinterpret_cast<std::uintptr_t>(&port) / 64; }
    static int read(const Mark& mark) { return mark.load(std::memory_order_acquire) - 1; }
    static void write(Mark& mark, int partition) {
        mark.store(static_cast<std::uint16_t>(partition + 1), std::memory_order_release);
    }

    std::size_t firstCell_ = 0;
    std::size_t cellCount_ = 0;
    /// The partition of each 16 KiB region in which all inputs have handlers and share a partition. Unlike the cells,
    /// the regions stay in the cache.
    std::vector<Mark> regions_;
    /// The partition of each 64-byte cell. Only mixed regions use it, so most of its pages are never touched.
    std::unique_ptr<Mark[], decltype(&std::free)> cells_{nullptr, std::free};
};

}  // namespace tickwork::detail
