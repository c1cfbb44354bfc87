#pragma once

#include "parallel/window_report.h"

#include <span>
#include <vector>

namespace tickwork::parallel {

/// Works out the order keys that the scheduling calls of a window would have taken in a sequential run.
///
/// Calls are in the order of the events that made them. Across partitions that is mostly the order of time. Only where
/// several partitions made calls at one instant does it take more: their logs are then merged head by head, on the
/// priority and the key of the calling event. They must not be sorted, since an urgent event that was scheduled for now
/// runs after its parent and yet sorts before it.
class KeyMerger {
public:
    explicit KeyMerger(OrderKey firstKey) : nextKey_(firstKey) {}

    /// Gives keys to the calls before the stamp `limit`. Every partition does this with the same logs, and gets the
    /// same keys.
    void merge(std::span<WindowReport* const> reports, Stamp limit);

    std::size_t countMerged(std::size_t partition) const { return tracks_[partition].keys.size(); }
    OrderKey getKeyOfCall(std::size_t partition, std::size_t call) const { return tracks_[partition].keys[call]; }
    /// Leaves a key as it is if it is final, or if its call has not been merged yet.
    OrderKey finalize(std::size_t partition, OrderKey key) const {
        const Track& track = tracks_[partition];
        return key - track.firstKey < track.keys.size() ? track.keys[key - track.firstKey] : key;
    }

private:
    struct Track {
        OrderKey firstKey = 0;
        std::vector<OrderKey> keys;
        OrderKey* nextToAssign = nullptr;
        const Cause* causes = nullptr;
    };
    /// A partition that has calls left at a shared instant.
    struct Contender {
        std::size_t partition;
        std::size_t callsLeft;
        std::pair<Priority, OrderKey> head;
    };

    std::span<const Stamp> mergeRuns();
    /// Gives out keys from `key` on, and returns the first that is left.
    OrderKey assignInstant(std::span<const Stamp> stamps, OrderKey key);
    std::pair<Priority, OrderKey> readHead(std::size_t partition) const;

    OrderKey nextKey_;
    std::vector<Track> tracks_;
    std::vector<std::span<const Stamp>> runs_;
    std::vector<Stamp> merged_;
    std::vector<Stamp> spare_;
    std::vector<Contender> contenders_;
};

}  // namespace tickwork::parallel
