#pragma once

#include <atomic>
#include <cstdint>
#include <vector>

namespace tickwork {
class Port;
}

namespace tickwork::detail {

/// Tells the partition of an input from its address alone. Reading the input itself would pull a cache line away from
/// the core that is writing to its module, which costs more than a whole event.
class PortAtlas {
public:
    static constexpr int unknown = -1;

    /// Knows those of the inputs that lie close to each other in memory, which usually are all.
    explicit PortAtlas(std::vector<const Port*> inputs);

    int findPartition(const Port& input) const {
        const std::size_t cell = cellOf(input) - firstCell_;
        if (cell >= cells_.size()) return unknown;
        const int partition = read(regions_[cell / cellsPerRegion]);
        return partition != unknown ? partition : read(cells_[cell]);
    }
    /// For an input that the constructor did not get, which must not pass for one of its neighbours.
    void leaveOut(const Port& input);

private:
    using Mark = std::atomic<std::uint16_t>;  ///< One more than a partition.
    static constexpr std::size_t cellsPerRegion = 256;

    /// An input is larger than a cell, so no two start in the same one.
    static std::size_t cellOf(const Port& port) { return reinterpret_cast<std::uintptr_t>(&port) / 64; }
    static int read(const Mark& mark) { return mark.load(std::memory_order_relaxed) - 1; }
    static void write(Mark& mark, int partition) {
        mark.store(static_cast<std::uint16_t>(partition + 1), std::memory_order_relaxed);
    }

    std::size_t firstCell_ = 0;
    std::vector<Mark> cells_;
    /// Known where all inputs of a region are of one partition. Unlike the cells, these stay in the cache.
    std::vector<Mark> regions_;
};

}  // namespace tickwork::detail
