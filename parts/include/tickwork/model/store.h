#pragma once

#include <tickwork/detail/stock.h>
#include <tickwork/model/param.h>

#include <cstdint>
#include <deque>
#include <limits>
#include <optional>
#include <vector>

namespace tickwork {

struct StoreOptions {
    static constexpr std::int64_t unbounded = std::numeric_limits<std::int64_t>::max();

    std::int64_t capacity = unbounded;  ///< Unless the parameter `name.capacity` is set.
};

namespace detail {

/// The part of a Store that is the same for all items.
class StoreBase : public Stock {
public:
    std::int64_t getCapacity() const { return capacity_(); }

protected:
    StoreBase(Module* owner, std::string_view name, StoreOptions options);

    void attach() override;

    // Items are numbered as they first leave, so that those which come back stand in their old order.

    std::uint64_t takeFrontNumber() {
        if (returned_.empty()) [[likely]] {
            return nextNumber_++;
        }
        const std::uint64_t number = returned_.back();
        returned_.pop_back();
        return number;
    }
    /// Gives how many items are to stand before that one.
    std::size_t noteReturn(std::uint64_t number);

private:
    Param<std::int64_t> capacity_;
    std::uint64_t nextNumber_ = 0;
    std::vector<std::uint64_t> returned_;  ///< Those of the items at the front that have come back, the first last.
};

}  // namespace detail

/// Items that processes put and get, first in, first out. It records `name.level`, and what a WaitQueue does as
/// `name.get` and, if it is bounded, `name.put`.
template <class T>
class Store final : public detail::StoreBase {
public:
    using Items =
        std::deque<T, std::conditional_t<alignof(T) <= alignof(std::max_align_t), PoolAllocator<T>, std::allocator<T>>>;
    template <class Result>
    class Get;
    template <class Kept>
    class Put;

    Store(Module* owner, std::string_view name, StoreOptions options = {}) : StoreBase(owner, name, options) {
        attachIfLate();
    }
    ~Store() override { close(); }

    /// To be awaited. Gives the oldest item.
    Get<T> get() { return {*this, {}}; }
    /// These give nothing if patience runs out.
    Get<std::optional<T>> get(WaitOptions options) { return {*this, options}; }
    Get<std::optional<T>> get(Duration patience) { return {*this, {.patience = patience}}; }
    /// To be awaited. Gives false, and drops the item, if patience runs out before there is room.
    template <std::convertible_to<T> Item = T>
    Put<T> put(Item&& item, WaitOptions options = {}) {
        return Put<T>(*this, std::forward<Item>(item), options);
    }
    /// The same for an item that outlives the wait. It is moved from when it is stored, and only then.
    Put<T&> putFrom(T& item, WaitOptions options = {}) { return {*this, item, options}; }

    /// For handlers. Neither overtakes a process that waits, and a refused item is not moved from.
    std::optional<T> tryGet() {
        getters_.requireAccess();
        std::optional<T> item;
        if (getters_.getLength() != 0 || size_ == 0) return item;
        takeInto(item);
        concludeAtOnce(getters_);
        return item;
    }
    template <std::convertible_to<T> Item = T>
    [[nodiscard]] bool tryPut(Item&& item) {
        putters_.requireAccess();
        if (putters_.getLength() != 0 || !add(std::forward<Item>(item))) return false;
        concludeAtOnce(putters_);
        return true;
    }

    /// Oldest first.
    const Items& getItems() const { return items_; }
    std::size_t getSize() const { return size_; }
    std::string getTypeName() const override { return nameOfType(typeid(T)); }

private:
    friend Side<Store>;

    std::size_t getObjectSize() const override { return Member::sizeOf(*this); }
    void saveState(StateWriter& out) const override {
        if constexpr (Savable<T> && std::is_default_constructible_v<T>) {
            out.write(items_);
        } else if (size_ != 0) {
            out.refuse(fmt::format(
                "an item of type {} has no fields; give it a default constructor and TICKWORK_FIELDS", getTypeName()));
        }
    }
    void restoreState([[maybe_unused]] StateReader& in) override {
        items_.clear();
        if constexpr (Savable<T> && std::is_default_constructible_v<T>) in.read(items_);
        size_ = items_.size();
    }

    /// For a store that is not empty. Gives the number of the item.
    std::uint64_t takeInto(std::optional<T>& item) {
        item.emplace(std::move(items_.front()));
        items_.pop_front();
        --size_;
        return takeFrontNumber();
    }
    template <class Item>
    bool add(Item&& item) {
        if (static_cast<std::int64_t>(size_) >= getCapacity()) return false;
        items_.push_back(std::forward<Item>(item));
        ++size_;
        return true;
    }
    /// It may then hold more than its capacity for a while, which is better than to lose the item.
    void giveBack(T& item, std::uint64_t number) {
        // An item need not be assignable, as a deque's insert() would ask.
        Items older;
        for (std::size_t count = noteReturn(number); count > 0; --count) {
            older.push_front(std::move(items_.front()));
            items_.pop_front();
        }
        items_.push_front(std::move(item));
        for (auto&& each : older) items_.push_front(std::move(each));
        ++size_;
        settle();
    }
    void concludeAtOnce(WaitQueue& side) {
        side.recordServiceAtOnce();
        settle();
    }
    void settle() {
        serveBothSides();
        levelRecord_.set(static_cast<std::int64_t>(size_));
    }

    Items items_;
    std::size_t size_ = 0;  ///< A deque has to work its own out.
};

template <class T>
template <class Result>
class [[nodiscard]] Store<T>::Get final : public Side<Store> {
public:
    Get(Get&&) = default;  // NOLINT(performance-noexcept-move-constructor): it is if that of the item is
    ~Get() override {
        if (item_ && this->hasQueue()) this->stock_->giveBack(*item_, number_);
    }

    bool tryAtOnce(const Module& waitingModule) {
        if (!this->isUnhindered(waitingModule) || !tryTake()) return false;
        this->stock_->concludeAtOnce(this->stock_->getters_);
        return true;
    }
    Result takeResult() {
        if constexpr (std::same_as<Result, T>) {
            T item = std::move(*item_);
            item_.reset();
            return item;
        } else {
            Result item = std::move(item_);
            item_.reset();
            return item;
        }
    }

private:
    friend Store;

    Get(Store& store, WaitOptions options) : Side<Store>(store, store.getters_, options) {}
    bool tryTake() override {
        if (this->stock_->size_ == 0) return false;
        number_ = this->stock_->takeInto(item_);
        return true;
    }

    std::optional<T> item_;
    std::uint64_t number_ = 0;
};

template <class T>
template <class Kept>
class [[nodiscard]] Store<T>::Put final : public Side<Store> {
public:
    bool tryAtOnce(const Module& waitingModule) {
        if (!this->isUnhindered(waitingModule) || !tryTake()) return false;
        this->stock_->concludeAtOnce(this->stock_->putters_);
        return true;
    }
    bool takeResult() const { return isStored_; }

private:
    friend Store;

    Put(Store& store, Kept item, WaitOptions options)
        : Side<Store>(store, store.putters_, options), item_(std::forward<Kept>(item)) {}
    bool tryTake() override { return isStored_ = this->stock_->add(std::move(item_)); }

    Kept item_;
    bool isStored_ = false;
};

}  // namespace tickwork
