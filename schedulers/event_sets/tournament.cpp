#include "tournament.h"

#include <algorithm>
#include <numeric>

namespace tickwork::ladder {

Tournament::Tournament() {
    // All at once, so that no change can run out of memory with events in its hands.
    nodes_.reserve(2 * (capacity + 1));
    entries_.reserve(capacity + 1);
    freeSlots_.reserve(capacity + 1);
    taken_.reserve(capacity);
    rebuild({});
}

void Tournament::rebuild(std::span<const Entry> entries) {
    const std::size_t width = std::max(std::bit_ceil(entries.size() + 1), std::size_t{1} << fewestLevels);
    if (width > freeSlots_.size()) {
        nodes_.resize(2 * width);
        entries_.resize(width, noEntry);
        freeSlots_.resize(width);
    }
    width_ = width;
    falseTies_ = 0;
    freeCount_ = width - 1 - entries.size();
    std::iota(freeSlots_.data(), freeSlots_.data() + freeCount_, std::uint16_t{1});

    std::fill_n(&nodes_[width], freeCount_ + 1, vacant);
    for (std::size_t i = 0, slot = width - 1; i < entries.size(); ++i, --slot)
        nodes_[width + slot] = fill(slot, entries[i]);
    for (std::size_t n = width - 1; n != 0; --n) nodes_[n] = std::min(nodes_[2 * n], nodes_[2 * n + 1]);
}

[[gnu::noinline]] void Tournament::insert(Entry entry) {
    if (freeCount_ == 0) [[unlikely]] {
        takeAll();
        taken_.push_back(entry);
        return rebuild(taken_);
    }
    const std::size_t slot = freeSlots_[--freeCount_];
    replay(slot, fill(slot, entry));
}

[[gnu::noinline]] Entry Tournament::putBack(Entry entry) {
    insert(entry);
    return noEntry;
}

std::span<const Entry> Tournament::takeAll() {
    taken_.clear();
    for (std::size_t slot = width_ - 1; slot != 0; --slot) {
        if (nodes_[width_ + slot] != vacant) taken_.push_back(entries_[slot]);
    }
    if (waiting_.event != nullptr) taken_.push_back(std::exchange(waiting_, noEntry));
    rebuild({});
    return taken_;
}

std::uint64_t Tournament::takeFirstInstant(Lane& lane) {
    add(noEntry);
    taken_.clear();
    std::uint64_t least = UINT64_MAX;
    for (const double root = nodes_[1]; !differ(root, nodes_[1]);) {
        const std::size_t slot = slotOf(nodes_[1]);
        least = std::min(least, taken_.emplace_back(entries_[slot]).key);
        replay(slot, vacate(slot));
    }

    for (; !taken_.empty(); taken_.pop_back()) {
        if (const Entry entry = taken_.back(); entry.key == least) {
            lane.append(entry.event);
        } else {
            insert(entry);
            ++falseTies_;
        }
    }
    // Near the base nothing is rounded, so it moves up once the rounding has cost as much as that does.
    if (falseTies_ > width_ / 4) {
        base_ = least;
        rebuild(takeAll());
    }
    return least;
}

}  // namespace tickwork::ladder
