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

/// Tells observers of changes to the connections, and deletes a carrier when one of its ports is destroyed.
class Wiring {
public:
    /// `lateMaker` is the module that made the observer after build(), and otherwise null.
    void add(std::weak_ptr<WiringObserver> observer, Module* lateMaker);
    /// Has the carrier deleted when its source or target goes.
    void addCarrier(Carrier& carrier);
    void removeCarrier(Carrier& carrier);

    void noteConnecting(const Port& from, const Port& to) {
        if (isUsed_) notify([&](WiringObserver& observer) { observer.connecting(from, to); });
    }
    void noteRemoving(const Port& port) noexcept {
        if (isUsed_) remove(port);
    }
    void noteChanging(const Carrier& carrier, CarrierChange change);
    std::uint64_t countChanges() const { return changeCount_; }
    void noteSplitting(int partitions);
    /// The reasons why a checkpoint cannot be saved, each with the module that it concerns, or null.
    std::vector<std::pair<const Module*, std::string>> findObstacles();
    void noteRestored();
    /// Called when the modules have moved to their partitions, and all events are still in the first.
    void noteSplit(KernelPartition& first);

private:
    /// A port at the end of a carrier, and a number that sorts that port's carriers from the oldest.
    using CarrierEnd = std::pair<const Port*, std::uint32_t>;

    void notify(const std::function<void(WiringObserver&)>& call);
    void remove(const Port& port) noexcept;
    Carrier* findCarrierAt(const Port& port);

    std::atomic<bool> isUsed_ = false;
    std::atomic<std::uint64_t> changeCount_ = 0;
    std::mutex mutex_;
    std::vector<std::weak_ptr<WiringObserver>> observers_;
    std::vector<std::pair<std::weak_ptr<WiringObserver>, Ref<Module>>> lateObservers_;
    std::map<CarrierEnd, Carrier*> carriers_;
};

}  // namespace tickwork::detail
