#pragma once

#include "ladder_key.h"
#include "lane.h"

#include <bit>
#include <cstddef>
#include <limits>
#include <span>
#include <vector>

namespace tickwork::ladder {

/// Some hundreds of events, by time alone: a tree in which each node repeats the earlier of its two children.
///
/// A change takes the same steps whatever the keys, so there is no branch to mispredict. To make each step one
/// instruction, a node is a double: the distance of a key from the base, with the number of the entry's slot in place
/// of the last digits. That rounds, so keys that are very close look equal until takeFirstInstant() tells them apart.
class Tournament {
public:
    static constexpr int mostLevels = 11;
    static constexpr std::size_t capacity = (1 << mostLevels) - 1;

    Tournament();

    std::size_t size() const { return width_ - 1 - freeCount_ + (waiting_.event != nullptr ? 1 : 0); }
    /// The tree must be empty, and no key that is added may be below the base.
    void setBase(std::uint64_t base) { base_ = base; }
    /// The tree must not be full.
    void add(Entry entry) {
        if (const Entry older = std::exchange(waiting_, entry); older.event != nullptr) insert(older);
    }

    /// True if the key is less than all entries. A key that rounds to the same node as the first gives false.
    bool isBeforeAll(std::uint64_t key) const { return key < waiting_.key && isBeforeTree(key); }
    /// Takes the first entry if it is before the limit, and no other rounds to the same node. Otherwise gives
    /// `noEntry`.
    Entry takeLoneFirst(std::uint64_t limit) {
        const double root = nodes_[1];
        const Entry first = entries_[slotOf(root)];
        if (first.key >= limit || first.key >= waiting_.key) [[unlikely]] {
            return waiting_.key < limit && isBeforeTree(waiting_.key) ? std::exchange(waiting_, noEntry) : noEntry;
        }
        const std::size_t slot = slotOf(root);
        const double leaf = waiting_.event != nullptr ? fill(slot, std::exchange(waiting_, noEntry)) : vacate(slot);
        if (differ(root, replay(slot, leaf))) [[likely]] {
            return first;
        }
        return putBack(first);
    }
    /// Moves the events of the least key to the lane, mostly oldest first, and gives that key. The tree must not be
    /// empty.
    std::uint64_t takeFirstInstant(Lane& lane);
    /// The result is valid until the next change.
    std::span<const Entry> takeAll();

private:
    static constexpr int fewestLevels = 6;
    /// The node of a leaf without an entry. Its slot number is zero, and that slot holds `noEntry`.
    static constexpr double vacant = std::numeric_limits<double>::infinity();

    static std::size_t slotOf(double node) { return std::bit_cast<std::uint64_t>(node) & capacity; }
    static bool differ(double a, double b) {
        return (std::bit_cast<std::uint64_t>(a) ^ std::bit_cast<std::uint64_t>(b)) > capacity;
    }
    double makeNode(std::uint64_t key, std::size_t slot) const {
        // Distances start at one. Zero with a slot number would be a denormal, which some programs flush to zero.
        const double distance = static_cast<double>(key - base_) + 1;
        return std::bit_cast<double>((std::bit_cast<std::uint64_t>(distance) & ~capacity) | slot);
    }
    bool isBeforeTree(std::uint64_t key) const { return makeNode(key, capacity) < nodes_[1]; }

    // These two give the slot's new leaf.
    double fill(std::size_t slot, Entry entry) {
        entries_[slot] = entry;
        return makeNode(entry.key, slot);
    }
    double vacate(std::size_t slot) {
        freeSlots_[freeCount_++] = static_cast<std::uint16_t>(slot);
        return vacant;
    }
    /// Sets a leaf, and gives the new root.
    double replay(std::size_t slot, double winner) {
        double* const nodes = nodes_.data();
        std::size_t place = width_ + slot;
        nodes[place] = winner;
#pragma GCC unroll 16
        for (int level = 1; level <= mostLevels; ++level) {
            const double rival = nodes[place ^ 1];
            winner = winner < rival ? winner : rival;
            nodes[place /= 2] = winner;
            if (level >= fewestLevels && place == 1) break;
        }
        return winner;
    }
    void insert(Entry entry);
    Entry putBack(Entry entry);
    /// Makes a tree of just these entries, and no larger than they need.
    void rebuild(std::span<const Entry> entries);

    /// The newest entry stays out of the tree for one more event, as every later event would wait for its key. It then
    /// mostly takes the slot of the first, which saves a replay.
    Entry waiting_ = noEntry;
    std::uint64_t base_ = 0;
    std::size_t width_ = 0;  ///< The number of leaves.
    std::size_t freeCount_ = 0;
    std::vector<double> nodes_;  ///< The root is at 1, and the children of n are at 2n and 2n + 1.
    std::vector<Entry> entries_;
    /// A stack. Entries that look equal leave from the lowest slot, so the next ones are given slots from the highest.
    std::vector<std::uint16_t> freeSlots_;
    std::size_t falseTies_ = 0;  ///< Entries that only looked equal to the first, since the last rebuild.
    std::vector<Entry> taken_;
};

}  // namespace tickwork::ladder
