#pragma once

#include <tickwork/model/param.h>
#include <tickwork/queueing/stock.h>
#include <tickwork/queueing/store_items.h>

#include <cstdint>
#include <optional>

namespace tickwork {

struct StoreOptions {
    static constexpr std::int64_t unbounded = unlimited;

    std::int64_t capacity = unbounded;  ///< Unless the parameter `name.capacity` is set.
    std::string_view timeUnit = {};     ///< Of the recorded waits, such as "min". The default is seconds.
};

namespace queueing {

/// The part of a Store that is the same for all items.
class StoreBase : public Stock {
public:
    std::int64_t getCapacity() const { return capacity_(); }

protected:
    StoreBase(Module* owner, std::string_view name, StoreOptions options);

    void attach() override;

private:
    Capacity<std::int64_t> capacity_;
};

/// The filter of a get that takes whatever item is next.
struct AnyItem {};

/// The filter of getIf().
template <class Predicate>
struct ItemsThat {
    Predicate fits;
    std::uint64_t seen = 0;  ///< How many items had come into the store when it last found none.
};

}  // namespace queueing

/// Items that processes put and get: first in, first out, or in an order of your own. It records `name.level`, and what
/// a WaitQueue does as `name.get` and, if it is bounded, `name.put`.
///
/// An item that was granted to a process which never receives it, as when that is cancelled, goes back to its old
/// place. That may overfill the store for a while, as may a lowered capacity. A put that has been made stays made.
///
/// The parameter `name.capacity` overrides the declaration, and takes `inf` and `change-at`. The line `name.put` is
/// recorded only if there is a bound at the start.
template <class T>
class Store final : public queueing::StoreBase {
public:
    using Items = typename queueing::StoreItems<T>::Sequence;
    using Order = typename queueing::StoreItems<T>::Order;
    template <class Result, class Filter = queueing::AnyItem>
    class Get;
    template <class Kept>
    class Put;

    /// `comesFirst(a, b)`, if given, says whether a is to be got before b. Equal items keep the order of their puts.
    Store(Module* owner, std::string_view name, StoreOptions options = {}, Order comesFirst = {})
        : StoreBase(owner, name, options), items_(std::move(comesFirst)) {
        attachIfLate();
    }
    ~Store() override { close(); }

    /// To be awaited. Gives the first item.
    Get<T> get() { return {*this, {}}; }
    /// These give nothing if patience runs out.
    Get<std::optional<T>> get(WaitOptions options) { return {*this, options}; }
    Get<std::optional<T>> get(Duration patience) { return {*this, {.patience = patience}}; }
    /// To be awaited. Gives the first item that fits, and lets other processes pass until there is one. The predicate's
    /// answer for an item must not change while the process waits.
    template <std::predicate<const T&> Predicate>
    Get<T, queueing::ItemsThat<Predicate>> getIf(Predicate fits) {
        return {*this, {}, {std::move(fits)}};
    }
    template <std::predicate<const T&> Predicate>
    Get<std::optional<T>, queueing::ItemsThat<Predicate>> getIf(Predicate fits, WaitOptions options) {
        return {*this, options, {std::move(fits)}};
    }
    /// To be awaited. Gives false, and drops the item, if patience runs out before there is room.
    template <std::convertible_to<T> Item = T>
    Put<T> put(Item&& item, WaitOptions options = {}) {
        return Put<T>(*this, std::forward<Item>(item), options);
    }
    /// The same for an item that outlives the wait. It is moved from when it is stored, and only then.
    Put<T&> putFrom(T& item, WaitOptions options = {}) { return {*this, item, options}; }

    /// For handlers. None overtakes a process that waits for the same item, and a refused item is not moved from.
    std::optional<T> tryGet() { return tryGetWith(queueing::AnyItem{}); }
    template <std::predicate<const T&> Predicate>
    std::optional<T> tryGetIf(Predicate fits) {
        return tryGetWith(queueing::ItemsThat<Predicate>{std::move(fits)});
    }
    template <std::convertible_to<T> Item = T>
    [[nodiscard]] bool tryPut(Item&& item) {
        putters_.requireAccess();
        if (putters_.getLength() != 0 || !add(std::forward<Item>(item))) return false;
        concludeAtOnce(putters_);
        return true;
    }

    /// In the order in which get() would give them. Valid until the store changes.
    const Items& getItems() const { return items_.view(); }
    std::size_t getSize() const { return items_.size(); }
    std::string getTypeName() const override { return nameOfType(typeid(T)); }

private:
    friend Side<Store>;

    std::size_t getObjectSize() const override { return Member::sizeOf(*this); }
    void saveState(StateWriter& out) const override {
        if constexpr (Savable<T> && std::is_default_constructible_v<T>) {
            out.write(getItems());
        } else if (getSize() != 0) {
            out.refuse(fmt::format(
                "an item of type {} has no fields; give it a default constructor and TICKWORK_FIELDS", getTypeName()));
        }
    }
    void restoreState([[maybe_unused]] StateReader& in) override {
        Items saved;
        if constexpr (Savable<T> && std::is_default_constructible_v<T>) in.read(saved);
        items_.assign(std::move(saved));
    }
    void followCapacity() override { settle(); }

    /// Gives the item's number, or zero if there is none to take.
    std::uint64_t takeInto(std::optional<T>& item, queueing::AnyItem /*filter*/) { return items_.takeFirst(item); }
    template <class Predicate>
    std::uint64_t takeInto(std::optional<T>& item, queueing::ItemsThat<Predicate>& filter) {
        return items_.takeFirstThat(item, filter.fits, filter.seen);
    }
    std::optional<T> tryGetWith(auto filter) {
        getters_.requireAccess();
        std::optional<T> item;
        if (getSize() != 0 && !getters_.isBlocked() && takeInto(item, filter) != 0) concludeAtOnce(getters_);
        return item;
    }
    template <class Item>
    bool add(Item&& item) {
        if (static_cast<std::int64_t>(getSize()) >= getCapacity()) return false;
        items_.add(std::forward<Item>(item));
        return true;
    }
    [[gnu::cold, gnu::noinline]] void giveBack(T& item, std::uint64_t number) {
        items_.giveBack(std::move(item), number);
        settle();
    }
    void concludeAtOnce(WaitQueue& side) {
        side.recordServiceAtOnce();
        settle();
    }
    void settle() {
        serveBothSides();
        levelRecord_.set(static_cast<std::int64_t>(getSize()));
    }

    queueing::StoreItems<T> items_;
};

template <class T>
template <class Result, class Filter>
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

    Get(Store& store, WaitOptions options, Filter filter = {})
        : Side<Store>(store, store.getters_, options), filter_(std::move(filter)) {
        if constexpr (!std::same_as<Filter, queueing::AnyItem>) this->letOthersPass();
    }
    bool tryTake() override {
        number_ = this->stock_->takeInto(item_, filter_);
        return number_ != 0;
    }

    [[no_unique_address]] Filter filter_;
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
