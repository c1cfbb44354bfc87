#pragma once

#include <tickwork/extension/wiring_observer.h>

#include <atomic>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

namespace tickwork::detail {

/// Those who must hear of changes to the connections: observers, and the carriers that end with their ports.
class Wiring {
public:
    /// `lateMaker` is the module that made it, if building the network again would not.
    void add(std::weak_ptr<WiringObserver> observer, Module* lateMaker);
    /// Has the carrier deleted when its source or target goes.
    void tie(Carrier& carrier);
    void untie(Carrier& carrier);

    void noteConnecting(const Port& from, const Port& to) {
        if (isUsed_) tell([&](WiringObserver& observer) { observer.connecting(from, to); });
    }
    void noteRemoving(const Port& port) noexcept {
        if (isUsed_) remove(port);
    }
    void noteChanging(const Carrier& carrier, CarrierChange change);
    std::uint64_t countNews() const { return newsCount_; }
    void noteSplitting(int partitions);
    /// Each with the module that it concerns, or null.
    std::vector<std::pair<const Module*, std::string>> findObstacles();
    void noteRestored();
    /// For when the modules have moved, and all events are still on the first partition.
    void noteSplit(KernelPartition& first);

private:
    /// A port, and a number that puts its carriers in the order of their making.
    using Tie = std::pair<const Port*, std::uint32_t>;

    void tell(const std::function<void(WiringObserver&)>& news);
    void remove(const Port& port) noexcept;
    Carrier* findCarrierAt(const Port& port);

    std::atomic<bool> isUsed_ = false;
    std::atomic<std::uint64_t> newsCount_ = 0;
    std::mutex mutex_;
    std::vector<std::weak_ptr<WiringObserver>> observers_;
    std::vector<std::pair<std::weak_ptr<WiringObserver>, Ref<Module>>> lateObservers_;
    std::map<Tie, Carrier*> carriers_;
};

}  // namespace tickwork::detail
