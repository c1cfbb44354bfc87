#include <tickwork/detail/handler.h>
#include <tickwork/detail/router.h>

#include "network.h"

#include <atomic>

namespace tickwork::detail {
namespace {

/// Odd. Neither it nor the next is zero, the home of a port that is never plain, or the largest value, which matches no
/// port.
std::uint32_t makeUniqueHome() {
    static std::atomic<std::uint32_t> count = 0;
    return count++ % (UINT32_MAX / 2) * 2 + 1;
}

}  // namespace

Router::Router(KernelPartition& partition, const PartitionBoundaries& boundaries)
    : plainHome_(makeUniqueHome()), home_(plainHome_), partition_(partition), boundaries_(boundaries) {}

void Router::update() {
    const bool isObserved = !partition_.getRun().observers.empty();
    plainHome_ = isObserved ? UINT32_MAX : home_;
    atlas_ = isObserved ? nullptr : boundaries_.getAtlas();
    schedulesAcross_ = boundaries_.schedulesAcross();
    if (boundaries_.getAtlas() != nullptr && !hasLostChartedPort_) {
        if (boundaries_.getAtlas()->isLarge() || schedulesAcross_) unseenPartition_ = partition_.getIndex();
        post_.mayHold_ = schedulesAcross_;
    }
    partition_.getLoop().setObserved(isObserved);
}

void Router::noteGoing(const Port& port) {
    if (boundaries_.isReachedFromOutside(port)) noteGoingAtBorder(port);
    if (unseenPartition_ == noPartition || port.getKind() != MemberKind::Input) return;
    if (boundaries_.getAtlas()->findPartition(port) == PortAtlas::unknown) return;
    unseenPartition_ = noPartition;
    hasLostChartedPort_ = true;
    post_.scheduleOwnLetters();
    post_.mayHold_ = false;
    partition_.filter([](KernelEvent& event) {
        if (event.has(KernelEvent::ForPort) && event.getPortSlot() == KernelEvent::unknownSlot) {
            event.setPortSlot(event.getPort()->getKey().slot);
        }
        return true;
    });
}

/// A destructor cannot refuse. So the run fails next if a link crosses to the port, or else when a letter comes for it.
void Router::noteGoingAtBorder(const Port& port) {
    if (PortTable::isCrossed(port)) {
        partition_.getLoop().interject([path = port.getFullPath()] { refuseRemoving(path); });
    } else {
        post_.lostInputs_[&port] = port.getFullPath();
    }
}

void refuseRemoving(std::string_view portPath) {
    throw Error(
        fmt::format("cannot remove {} during a parallel run, as another partition can reach it; give the modules the "
                    "same partition-id",
                    portPath));
}

void throwOfAnotherSimulation(const Port& input) {
    throw Error(fmt::format("{} belongs to another simulation; its SchedulerHandle reaches it", input.getFullPath()));
}

void Router::requireReachable(const Port& input) const {
    const KernelPartition& home = partitionOf(*input.getOwner());
    if (&home == &partition_ || &home.getRun() != &partition_.getRun() || boundaries_.isReachedFromOutside(input))
        return;
    // What is sent during initialisation is handed over before any event runs.
    if (networkOf(*input.getOwner()).tree.isInitializing()) return;
    throw Error(
        fmt::format("cannot schedule directly to {} in partition {}; {}, or give both modules the same partition-id",
                    input.getFullPath(), home.getIndex(),
                    schedulesAcross_ ? "it was added during the run, so send by way of its parent"
                                     : "set parsim-lookahead to the least delay of such calls"));
}

void Router::dispatch(const Module& sender, KernelEvent& delivery) {
    Port& input = *delivery.getPort();
    const KernelPartition& home = partitionOf(*input.getOwner());
    if (&home == &partition_) {
        const bool isCollector = input.getKind() == MemberKind::Collector;
        if (delivery.getArrivalTime() == partition_.getTime() && (isCollector || input.getCarrier() != nullptr)) {
            Module* const running = partition_.getCurrentModule();
            partition_.noteChange();
            delivery.getKind().execute(delivery, partition_);
            return partition_.setCurrentModule(running);
        }
        if (isCollector) {
            delivery.set(KernelEvent::Uncounted);
            return schedule(sender, delivery);
        }
    }

    const auto observe = [&] {
        for (EventObserver* observer : partition_.getRun().observers)
            observer->messageSent(sender, delivery, partition_);
    };
    if (&home == &partition_) {
        schedule(sender, delivery);
        return observe();
    }
    try {
        if (&home.getRun() != &partition_.getRun()) throwOfAnotherSimulation(input);
        requireReachable(input);
        if (delivery.getArrivalTime() == partition_.getTime() && input.getCarrier() != nullptr) {
            throw Error(fmt::format(
                "a message cannot enter {} at once, as it does in a sequential run, from outside partition {}; give it "
                "a delay, or give both modules the same partition-id",
                input.getOwner()->getFullPath(), home.getIndex()));
        }
        delivery.setOrderKey(partition_.takeOrderKey(rankOf(sender), delivery.getArrivalTime()));
        observe();
    } catch (...) {
        partition_.getPool().discard(delivery);
        throw;
    }
    if (input.getKind() == MemberKind::Collector) delivery.set(KernelEvent::Uncounted);
    forward(home.getIndex(), delivery);
}

}  // namespace tickwork::detail
