#pragma once

#include "events/ladder_key.h"

#include <array>
#include <cstddef>
#include <span>

namespace tickwork::ladder {

/// The few events that are due next, sorted by time alone.
class ShortList {
public:
    static constexpr std::size_t capacity = 32;

    bool isEmpty() const { return size_ == 0; }
    std::size_t size() const { return size_; }
    std::span<const Entry> entries() const { return {slots_.data() + 1, size_}; }
    void clear() { size_ = 0; }

    /// The largest key if the list is empty.
    std::uint64_t firstKey() const { return slots_[size_].key; }
    /// True if there is a first entry, and no other has its time.
    bool isFirstAlone() const { return size_ != 0 && slots_[size_].key != slots_[size_ - 1].key; }
    Entry takeFirst() { return slots_[size_--]; }

    /// Needs room.
    void insert(Entry entry) {
        std::size_t place = size_++;
        for (; slots_[place].key < entry.key; --place) slots_[place + 1] = slots_[place];
        slots_[place + 1] = entry;
    }

private:
    std::size_t size_ = 0;
    /// Latest first, behind a sentinel.
    std::array<Entry, capacity + 1> slots_{{{UINT64_MAX, nullptr}}};
};

}  // namespace tickwork::ladder
