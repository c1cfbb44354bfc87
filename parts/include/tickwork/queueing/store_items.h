#pragma once

#include <tickwork/extension/pooled.h>

#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <utility>

namespace tickwork::queueing {

/// The items of a Store, which are numbered from 1 as they are put. An item need not be copyable or assignable.
///
/// They lie in a deque for as long as they come and go at its ends. When one must leave or return in the middle, they
/// move to a sorted set until that is empty again. With an order of the user's, they are always in the set.
template <class T>
class StoreItems {
public:
    using Sequence =
        std::deque<T, std::conditional_t<alignof(T) <= alignof(std::max_align_t), PoolAllocator<T>, std::allocator<T>>>;
    using Order = std::function<bool(const T&, const T&)>;

    explicit StoreItems(Order comesFirst) {
        if (comesFirst) sorted_ = std::make_unique<Sorted>(std::move(comesFirst));
    }

    std::size_t size() const { return size_; }

    template <class Item>
    void add(Item&& item) {
        if (sorted_) [[unlikely]] {
            return insertSorted(std::forward<Item>(item), puts_ + 1, puts_);
        }
        sequence_.push_back(std::forward<Item>(item));
        ++size_;
        ++puts_;
    }
    void giveBack(T&& item, std::uint64_t number) {
        sort();
        insertSorted(std::move(item), number, returns_);
    }
    void assign(Sequence items) {
        for (std::optional<T> dropped; size_ != 0;) takeFirst(dropped);
        for (auto&& item : items) add(std::move(item));
    }

    /// Gives the item's number, or zero if there is none.
    std::uint64_t takeFirst(std::optional<T>& item) {
        if (size_ == 0) return 0;
        if (sorted_) [[unlikely]] {
            return takeSorted(item, sort().entries.begin());
        }
        item.emplace(std::move(sequence_.front()));
        sequence_.pop_front();
        return puts_ - --size_;
    }
    /// The same for the first item that fits. `seen` starts at zero, and spares later calls the items that did not fit.
    std::uint64_t takeFirstThat(std::optional<T>& item, auto& fits, std::uint64_t& seen) {
        const std::uint64_t unseen = puts_ + returns_ - std::exchange(seen, puts_ + returns_);
        if (size_ == 0 || unseen == 0) return 0;
        Sorted& sorted = sort();
        if (unseen == 1 && sorted.hasInserted) {
            return sorted.newest && fits(std::as_const(*(*sorted.newest)->item)) ? takeSorted(item, *sorted.newest) : 0;
        }
        for (auto place = sorted.entries.begin(); place != sorted.entries.end(); ++place) {
            if (fits(std::as_const(*place->item))) return takeSorted(item, place);
        }
        return 0;
    }

    /// Sorted items move to the deque to be seen, and back when they are next needed.
    const Sequence& view() const {
        if (sorted_ && sequence_.empty()) {
            for (const Entry& entry : sorted_->entries) sequence_.push_back(std::move(*entry.item));
        }
        return sequence_;
    }

private:
    struct Entry {
        mutable std::optional<T> item;
        std::uint64_t number;
    };
    struct Precedes {
        bool operator()(const Entry& a, const Entry& b) const {
            if (*order && (*order)(*a.item, *b.item)) return true;
            return a.number < b.number && !(*order && (*order)(*b.item, *a.item));
        }
        const Order* order;
    };
    using Place = typename std::set<Entry, Precedes>::iterator;
    struct Sorted {
        explicit Sorted(Order comesFirst) : order(std::move(comesFirst)) {}

        Order order;
        std::set<Entry, Precedes> entries{Precedes{&order}};
        bool hasInserted = false;
        std::optional<Place> newest;  ///< The item that was inserted last, unless it has been taken.
    };

    /// Moves all items into the set.
    Sorted& sort() {
        if (!sorted_) {
            sorted_ = std::make_unique<Sorted>(Order{});
            for (std::uint64_t number = puts_ - size_; number < puts_;) {
                sorted_->entries.insert(sorted_->entries.end(), Entry{std::nullopt, ++number});
            }
        }
        for (auto place = sorted_->entries.begin(); !sequence_.empty(); sequence_.pop_front()) {
            place++->item.emplace(std::move(sequence_.front()));
        }
        return *sorted_;
    }
    template <class Item>
    [[gnu::noinline]] void insertSorted(Item&& item, std::uint64_t number, std::uint64_t& count) {
        Sorted& sorted = sort();
        sorted.newest = sorted.entries.insert(sorted.entries.end(),
                                              Entry{std::optional<T>{std::in_place, std::forward<Item>(item)}, number});
        sorted.hasInserted = true;
        ++size_;
        ++count;
    }
    [[gnu::noinline]] std::uint64_t takeSorted(std::optional<T>& item, Place place) {
        const std::uint64_t number = place->number;
        item.emplace(std::move(*place->item));
        if (sorted_->newest == place) sorted_->newest.reset();
        sorted_->entries.erase(place);
        if (--size_ == 0 && !sorted_->order) sorted_.reset();
        return number;
    }

    mutable Sequence sequence_;
    std::size_t size_ = 0;  ///< Kept here, since a deque has to work its own out.
    std::uint64_t puts_ = 0;
    std::unique_ptr<Sorted> sorted_;
    std::uint64_t returns_ = 0;
};

}  // namespace tickwork::queueing
