#pragma once

#include "ladder_key.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>

namespace tickwork::ladder {

/// The events that are due next, sorted by time alone.
///
/// The first is kept apart from the array, so that the next event can start while an insertion is still under way.
class ShortList {
public:
    static constexpr std::size_t capacity = 255;

    ShortList() {
        slots_[0] = noEntry;
        clear();
    }

    bool isEmpty() const { return size_ == 0; }
    std::size_t size() const { return size_; }
    /// The key of the first entry, or the largest key if the list is empty.
    std::uint64_t firstKey() const { return first_.key; }
    /// For a list that is not empty: true if no other entry has the time of the first.
    bool isFirstAlone() const { return first_.key != slots_[size_ - 1].key; }

    /// The last event is number 1, and the first is number size().
    const Event& getFromEnd(std::size_t number) const { return *(number == size_ ? first_ : slots_[number]).event; }

    Entry takeFirst() {
        const Entry taken = std::exchange(first_, slots_[--size_]);
        slots_[std::max<std::size_t>(size_, 1)].key = 0;
        return taken;
    }

    /// The list must not be full.
    void insert(Entry entry) {
        if (entry.key <= first_.key) [[unlikely]] {
            std::exchange(first_, entry).storeWhole(slots_[size_++]);
            return;
        }
        if (size_ > width_) [[unlikely]] {
            return widenAndInsert(entry);
        }
        ++size_;
        insertAmong_(slots_.data() + 1, entry);
    }

    /// Fills the empty list, in time that is linear for keys that are spread about evenly from `least` to `most`.
    void assign(std::span<const Entry> unsorted, std::uint64_t least, std::uint64_t most);

    /// Empties the list. Entries of one time come in the order of their insertion.
    void drain(const auto& take) {
        for (std::size_t place = 1; place < size_; ++place) take(slots_[place]);
        if (!isEmpty()) take(first_);
        clear();
    }

    void clear() {
        size_ = width_ = 0;
        first_ = noEntry;
        std::fill_n(slots_.begin() + 1, 2 * widest + 1, Entry{});
    }

private:
    static constexpr std::size_t widest = 25;

    void widenAndInsert(Entry entry);

    /// Moves the entries before `end` up as far as needed.
    void insertBySearch(Entry entry, std::size_t end) {
        Entry* place = &slots_[end];
        for (; place[-1].key < entry.key; --place) *place = place[-1];
        *place = entry;
    }

    Entry first_;
    std::size_t size_ = 0;
    /// The number of slots that an insertion goes through, and the function for that number. The width only grows, so
    /// that the processor can predict the call.
    std::size_t width_ = 0;
    void (*insertAmong_)(Entry* slots, Entry entry) = nullptr;
    /// A sentinel, then all but the first entry, latest first, then keys of zero. Of equal keys the newest is last.
    std::array<Entry, capacity + 1> slots_;
};

}  // namespace tickwork::ladder
