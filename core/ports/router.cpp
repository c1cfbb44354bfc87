#include <tickwork/detail/router.h>
#include <tickwork/model/input.h>

#include "connections.h"

#include <atomic>

namespace tickwork::detail {
namespace {

constexpr std::uint32_t unusedTag = UINT32_MAX;

std::uint32_t makeUniqueTag() {
    static std::atomic<std::uint32_t> count = 0;
    return count++ % (unusedTag - 1) + 1;
}

[[noreturn]] void refuseOtherSimulation(const Port& input) {
    throw Error(fmt::format("{} belongs to another simulation; its SchedulerHandle reaches it", input.getFullPath()));
}

/// For a message that is due now, and is for another partition.
[[gnu::noinline]] void refuseIfCarrier(const Destination& to) {
    if (static_cast<Port*>(to.input)->getCarrier() == nullptr) return;
    throw Error(fmt::format(
        "a message cannot enter {} at once, as it does in a sequential run, from outside partition {}; give it a "
        "delay, or give both modules the same partition-id",
        to.input->getOwner()->getFullPath(), to.partition));
}

}  // namespace

Destination Destination::of(Port& input) {
    const bool isCollector = input.getKind() == MemberKind::Collector;
    const bool isQuery = input.getKind() == MemberKind::Query;
    return {&input, isQuery ? nullptr : static_cast<AnyInput&>(input).kind_,
            PortAccess::getEventTag(input) | (isCollector ? KernelEvent::Uncounted : 0U)};
}

void executeLateBound(KernelEvent& event, KernelPartition& partition) {
    const auto& input = static_cast<AnyInput&>(*event.getTarget());
    // The atlas goes by addresses, and so may have taken another simulation's input for one of its own.
    if (&partitionOf(*input.getOwner()) != &partition) [[unlikely]] {
        partition.getPool().discard(event);
        refuseOtherSimulation(input);
    }
    event.set(KernelEvent::Dead);  // This tells a ScheduleKey that its event has begun.
    input.kind_->execute(event, partition);
}

RoutedPartition::RoutedPartition(Network& whole, int index, std::unique_ptr<Scheduler> scheduler)
    : ModelPartition(whole, index, std::move(scheduler)),
      connections(connectionsOf(whole)),
      router(*this, connections.boundaries) {
    getLoop().sweep = [this] { connections.ports.recycle(sweep()); };
}

Router::Router(KernelPartition& partition, const PartitionBoundaries& boundaries)
    : plainTag_(makeUniqueTag()), tag_(plainTag_), partition_(partition), boundaries_(boundaries) {}

Destination Router::findDestination(Port& input) const {
    Destination to = Destination::of(input);
    if (const Partition& theirs = input.getOwner()->getPartition(); &theirs != &partition_)
        to.partition = theirs.getIndex();
    return to;
}

void Router::sendCopy(const Module& sender, const Destination& to, Priority priority, void* message) {
    send(sender, to, partition_.getTime(), priority, AnyMessage::copyFrom({to.kind->type, message}).view().data);
}

[[gnu::flatten]] void Router::sendInEvent(const Module& sender, const Destination& to, SimTime time, Priority priority,
                                          void* message, Transfer transfer) {
    if (to.kind->isImmediate && time == partition_.getTime()) refuseIfCarrier(to);
    KernelEvent& delivery = to.makeDelivery(partition_.getPool(), time, priority, message, transfer);
    announce(sender, delivery);
    forward(to.partition, delivery);
}

void Router::sendTo(const Module& sender, AnyInput& input, SimTime time, Priority priority, void* message) {
    // Each scheduling call of an observed run comes here, so the usual one skips the checks that cannot fail for it.
    if (input.partitionTag_ != tag_ || input.kind_->isImmediate)
        return checkAndSendTo(sender, input, time, priority, message);
    sendInEvent(sender, {&input, input.kind_, PortAccess::getEventTag(input)}, time, priority, message, Transfer::Move);
}

[[gnu::noinline]] void Router::checkAndSendTo(const Module& sender, Port& input, SimTime time, Priority priority,
                                              void* message) {
    requireReachable(input);
    if (input.hasHandler()) return send(sender, findDestination(input), time, priority, message);
    const std::vector<Route> routes = PortAccess::getUsableRoutes(input);
    for (const Route& route : routes) {
        send(sender, findDestination(*route.target), KernelPartition::later(time, route.delay), priority, message,
             &route == &routes.back() ? Transfer::Move : Transfer::Copy);
    }
}

void Router::announce(const Module& sender, KernelEvent& delivery) try {
    delivery.setOrderKey(partition_.takeOrderKey(rankOf(sender), delivery.getArrivalTime()));
    if (plainTag_ == tag_ || delivery.has(KernelEvent::Uncounted)) return;
    for (EventObserver* observer : partition_.getRun().observers) observer->messageSent(sender, delivery, partition_);
} catch (...) {
    partition_.getPool().discard(delivery);
    throw;
}

void Router::requireReachable(const Port& input) const {
    const KernelPartition& theirs = partitionOf(*input.getOwner());
    if (&theirs == &partition_) return;
    if (&theirs.getRun() != &partition_.getRun()) refuseOtherSimulation(input);
    // What is sent during initialisation is handed over before any event runs.
    if (boundaries_.isReachedFromOutside(input) || networkOf(*input.getOwner()).tree.isInitializing()) return;
    throw Error(
        fmt::format("cannot schedule directly to {} in partition {}; {}, or give both modules the same partition-id",
                    input.getFullPath(), theirs.getIndex(),
                    schedulesAcross_ ? "it was added during the run, so send by way of its parent"
                                     : "set parsim-lookahead to the least delay of such calls"));
}

void Router::update() {
    const bool isObserved = !partition_.getRun().observers.empty();
    plainTag_ = isObserved ? unusedTag : tag_;
    atlas_ = isObserved ? nullptr : boundaries_.getAtlas();
    schedulesAcross_ = boundaries_.schedulesAcross();
    partition_.getLoop().setObserved(isObserved);
    noteTopologyChange();
}

void Router::noteRemoving(const Port& port) {
    // A destructor cannot throw. So if a link from another partition leads to the port, the run fails after this event.
    // Otherwise it fails if a letter comes for the port.
    if (PortTable::isCrossed(port)) {
        partition_.getLoop().interject([path = port.getFullPath()] { refuseRemoving(path); });
    } else if (boundaries_.isReachedFromOutside(port)) {
        post_.noteLost(port);
    }
    const PortAtlas* atlas = boundaries_.getAtlas();
    const bool isInAtlas =
        port.getKind() == MemberKind::Input && atlas != nullptr && atlas->findPartition(port) != PortAtlas::unknown;
    if (isInAtlas) post_.scheduleOwnLetters();
    partition_.cancelAllFor(port.getKey().slot, isInAtlas ? &port : nullptr);
}

}  // namespace tickwork::detail
