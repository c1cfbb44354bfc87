#include <tickwork/config/error.h>
#include <tickwork/extension/carrier.h>

#include "connections.h"

#include <algorithm>
#include <climits>
#include <span>
#include <tuple>

namespace tickwork {

using detail::Destination;
using detail::KernelEvent;
using detail::PortAccess;

namespace {

/// Gives "out.link", then "out.2.link" and so on, so that the pattern **.link matches each.
std::string nameCarrierAt(const Port& from) {
    const auto nameOf = [port = from.getFullName()](std::size_t number) {
        return number == 1 ? port + ".link" : fmt::format("{}.{}.link", port, number);
    };
    const auto isTaken = [&](std::size_t number) { return from.getOwner()->findChild(nameOf(number)) != nullptr; };
    // One output may have thousands of carriers, so the first free number is found by doubling and halving.
    std::size_t free = 1;
    while (isTaken(free)) free *= 2;
    for (std::size_t step = free / 4; step != 0; step /= 2) {
        if (!isTaken(free - step)) free -= step;
    }
    return nameOf(free);
}

[[noreturn, gnu::noinline]] void refuseLeaving(SimTime time) {
    throw Error(fmt::format("a message cannot leave at t={}; each leaves some time, and none before the last", time));
}

[[noreturn, gnu::noinline]] void refuseExtraDelay(Duration delay) {
    throw Error(fmt::format("the extra delay {} is negative", delay));
}

}  // namespace

Module& detail::addCarrier(Port& from, Port& to, const Blueprint& blueprint, MakeCarrierPorts makePorts,
                           std::string name) {
    requireLinkable(from, to, {});
    Module& parent = *from.getOwner();
    if (name.empty()) name = nameCarrierAt(from);
    const auto construct = [&] {
        std::unique_ptr<Module> module = blueprint.construct();
        auto& carrier = static_cast<Carrier&>(*module);
        carrier.source_ = &from;
        carrier.target_ = &to;
        carrier.makePorts_ = makePorts;
        return module;
    };
    return networkOf(parent).tree.createChild(parent, name, false,
                                              {construct, blueprint.assignments, true, blueprint.keepArguments});
}

void Carrier::build() {
    delay_ = prepare();
    ports_ = makePorts_(*this, PortAccess::getOptions(*source_));
    detail::linkPorts(*ports_.exit, *target_, delay_);
    detail::linkPorts(*source_, *ports_.entry, {});
    detail::connectionsOf(*this).wiring.addCarrier(*this);
}

template void registerState(Carrier* module);

Carrier::Carrier() = default;

Carrier::~Carrier() {
    withdrawAll();
    detail::connectionsOf(*this).wiring.removeCarrier(*this);
}

void Carrier::announceChange(CarrierChange change) const {
    detail::partitionOf(*this).noteChange();
    detail::connectionsOf(*this).wiring.noteChanging(*this, change);
}

void Carrier::setDelay(Duration delay) {
    requireOwnPartition(*this, "change the delay of");
    if (target_ == nullptr) return;
    detail::requireLinkDelay(getExit(), *target_, delay);
    detail::Router& router = detail::routerOf(*this);
    for (const Route& route : getExit().getRoutes()) {
        const bool crosses = router.findDestination(*route.target).partition != Destination::here;
        if (!crosses || route.delay - delay_ + delay >= router.getPost().getLookahead()) continue;
        throw Error(fmt::format(
            "{} leads into another partition, so a delay of {} would undercut the lookahead ({}); set parsim-lookahead "
            "to the least delay that it will have",
            getFullPath(), delay, router.getPost().getLookahead()));
    }
    detail::connectionsOf(*this).ports.setDelay(getExit(), *target_, delay_ = delay);
    router.noteTopologyChange();
}

/// True if the message must join the queue. That holds also for one that leaves now, if another message has left at
/// this instant, as it could otherwise overtake that message.
bool Carrier::mustWaitFor(SimTime leaves) const {
    if (leaves < lastLeaves_ || !detail::partitionOf(*this).admits(leaves)) refuseLeaving(leaves);
    return leaves != simTime() || leaves == lastLeaves_;
}

// All calls in the next two functions are inlined. A time that is passed in memory is written in two halves and read
// whole, which stalls the processor.

[[gnu::flatten]] void Carrier::pass(const Transit& transit, SimTime leaves, std::uint64_t note, Duration extraDelay) {
    detail::ModelPartition& partition = detail::partitionOf(*this);
    const AnyOutput& exit = *ports_.exit;
    const bool isPlain = exit.hasPlainRoute(detail::routerOf(partition)) && exit.sole_.partition == Destination::here &&
                         extraDelay == Duration{} && leaves >= lastLeaves_ && leaves > partition.getTime() &&
                         leaves.ticks() >> 64 == partition.getTime().ticks() >> 64;
    if (!isPlain) [[unlikely]] {
        return passToAll(transit, leaves, note, extraDelay);
    }
    const SimTime arrival = detail::KernelPartition::later(leaves, exit.soleDelay_);
    KernelEvent& delivery =
        exit.sole_.makeDelivery(partition.getPool(), arrival, transit.priority, transit.message.data);
    detail::schedule(*this, delivery);
    addDeparture({leaves, &delivery, note, static_cast<Port*>(exit.sole_.input)->getKey(), true});
}

[[gnu::flatten, gnu::noinline]] void Carrier::passToAll(const Transit& transit, SimTime leaves, std::uint64_t note,
                                                        Duration extraDelay) {
    if (extraDelay < Duration{}) refuseExtraDelay(extraDelay);
    detail::ModelPartition& partition = detail::partitionOf(*this);
    AnyOutput& exit = *ports_.exit;
    if (exit.updateRoutes()) {
        exit.forEachRoute([&exit](const Destination& to, Duration /*delay*/, detail::Transfer /*transfer*/) {
            if (to.kind->isImmediate) detail::findFinalTargets(exit);  // It throws if carriers form a loop.
        });
    }
    if (exit.sole_.input == nullptr && exit.list_->routes.empty()) return passLost(leaves, note);

    const bool waits = mustWaitFor(leaves);
    exit.forEachRoute([&](const Destination& to, Duration delay, detail::Transfer transfer) {
        const SimTime arrival = detail::KernelPartition::later(leaves, extraDelay + delay);
        if (!waits)
            return detail::routerOf(partition).send(*this, to, arrival, transit.priority, transit.message.data,
                                                    transfer);
        KernelEvent& delivery =
            to.makeDelivery(partition.getPool(), arrival, transit.priority, transit.message.data, transfer);
        detail::routerOf(partition).announce(*this, delivery);
        // A delivery for another partition is posted only when it leaves, as recall() could not get it back.
        const bool isLocal = to.partition == Destination::here;
        if (isLocal) partition.getFES().insert(&delivery);
        addDeparture({leaves, &delivery, note, static_cast<Port*>(to.input)->getKey(), isLocal,
                      transfer == detail::Transfer::Copy});
    });
    if (!waits) departed(leaves, note);
}

void Carrier::passLost(SimTime leaves, std::uint64_t note) {
    mustWaitFor(leaves) ? addDeparture({.leaves = leaves, .note = note}) : departed(leaves, note);
}

void Carrier::addDeparture(const Departure& departure) {
    // The fields are copied one by one, or the compiler would first assemble the Departure on the stack.
    Departure& place = departures_.emplace_back();
    std::tie(place.leaves, place.delivery, place.note, place.target, place.isScheduled, place.isCopy) =
        std::tie(departure.leaves, departure.delivery, departure.note, departure.target, departure.isScheduled,
                 departure.isCopy);
    lastLeaves_ = departure.leaves;
    if (!departure.isCopy) ++countAboard_;
    // A lost message needs the alarm too, or a run with nothing else to do would end before the message has left.
    if (!departure.isScheduled) alarm_.ringBy(departure.leaves);
}

void detail::catchUpForReader(Carrier& carrier) {
    requireOwnPartition(carrier, "read a statistic of");
    // departed() may itself read a statistic, and must still be called for the messages in order.
    if (!carrier.isCatchingUp_) carrier.catchUp();
}

void detail::dropMessages(Carrier& carrier) {
    carrier.withdrawAll();
    carrier.countAboard_ = 0;
}

void Carrier::departAllDue() {
    isCatchingUp_ = true;
    while (first_ != departures_.size() && departures_[first_].leaves <= simTime()) {
        const Departure& departure = departures_[first_++];
        if (!departure.isScheduled && departure.delivery != nullptr) {
            detail::routerOf(*this).forward(departure.delivery->getModule()->getPartition().getIndex(),
                                            *departure.delivery);
        }
        if (departure.isCopy) continue;
        --countAboard_;
        departed(departure.leaves, departure.note);
    }
    isCatchingUp_ = false;
    constexpr std::size_t tooFewToMatter = 8;
    if (first_ == departures_.size() || (first_ > tooFewToMatter && first_ > departures_.size() / 2)) {
        departures_.erase(departures_.begin(),
                          departures_.begin() + static_cast<std::ptrdiff_t>(std::exchange(first_, 0)));
    }
}

void Carrier::keepCrossings(std::vector<const KernelEvent*>& kept) {
    for (Departure& departure : std::span{departures_}.subspan(first_)) {
        // A message that has already left has an ordinary event, which moves with its module.
        const bool waits = departure.isScheduled && departure.delivery != nullptr;
        const Port* target = waits ? detail::connectionsOf(*this).ports.find(departure.target) : nullptr;
        if (target == nullptr || &target->getOwner()->getPartition() == &getPartition()) continue;
        departure.isScheduled = false;
        kept.push_back(departure.delivery);
    }
    setAlarm();
}

void Carrier::setAlarm() {
    const std::span rest = std::span{departures_}.subspan(first_);
    const auto next = std::ranges::find(rest, false, &Departure::isScheduled);
    if (next != rest.end()) alarm_.ringBy(next->leaves);
}

std::int64_t Carrier::recall() {
    catchUp();
    withdrawAll();
    lastLeaves_ = std::min(lastLeaves_, simTime());
    return std::exchange(countAboard_, 0);
}

void Carrier::forEachAboard(const std::function<void(const MessageAboard&, std::uint64_t)>& visit) {
    catchUp();
    for (const Departure& departure : std::span{departures_}.subspan(first_)) {
        if (departure.isCopy) continue;
        const bool arrives =
            departure.delivery != nullptr && detail::connectionsOf(*this).ports.find(departure.target) != nullptr;
        visit(arrives
                  ? MessageAboard{departure.delivery->getMessage(), departure.delivery->getPriority(), departure.leaves}
                  : MessageAboard{{}, {}, departure.leaves},
              departure.note);
    }
}

void Carrier::withdrawAll() {
    detail::KernelPartition& partition = detail::partitionOf(*this);
    const detail::Network& network = detail::networkOf(*this);
    for (const Departure& departure : std::span{departures_}.subspan(std::exchange(first_, 0))) {
        if (departure.delivery == nullptr) continue;
        if (!departure.isScheduled) {
            partition.getPool().discard(*departure.delivery);
        } else if (!network.tree.isClosing() && detail::connectionsOf(*this).ports.find(departure.target) != nullptr) {
            partition.cancel(*departure.delivery);
        }
    }
    departures_.clear();
    alarm_.cancel();
}

void Carrier::saveDepartures(StateWriter& out) const {
    out.write(lastLeaves_);
    out.writeCount(departures_.size() - first_);
    for (const Departure& departure : std::span{departures_}.subspan(first_)) {
        // departed() is called late, so a message in this list may have left and even arrived.
        const bool isKept = departure.delivery != nullptr &&
                            detail::connectionsOf(*this).ports.find(departure.target) != nullptr &&
                            (!departure.isScheduled || departure.leaves > simTime());
        out.write(departure.leaves, departure.isCopy, !departure.isScheduled && !isKept, isKept);
        out.writeCount(departure.note);
        if (isKept) out.writeDelivery(*departure.delivery);
    }
}

void Carrier::restoreDepartures(StateReader& in) {
    in.read(lastLeaves_);
    for (std::size_t count = in.readLength(); count > 0; --count) {
        Departure departure;
        bool isLost = false;
        bool isKept = false;
        in.read(departure.leaves, departure.isCopy, isLost, isKept);
        departure.note = in.readCount();
        departure.isScheduled = !isLost;
        departure.delivery = isKept ? in.readDelivery() : nullptr;
        if (departure.delivery != nullptr) departure.target = departure.delivery->getPort()->getKey();
        StateReader::require(
            departure.leaves <= lastLeaves_ && (departures_.empty() || departures_.back().leaves <= departure.leaves) &&
            (!isLost || detail::partitionOf(*this).admits(departure.leaves)) &&
            (departure.delivery == nullptr || departure.leaves <= departure.delivery->getArrivalTime()));
        departures_.push_back(departure);
        if (!departure.isCopy) ++countAboard_;
    }
    for (const Route& link : getExit().getLinks()) {
        if (link.target == target_) delay_ = link.delay;  // The checkpoint may have been saved after a setDelay().
    }
    setAlarm();
    announceChange();
    restored();
}

[[gnu::noinline]] void Carrier::Alarm::ringBy(SimTime time) {
    static constexpr detail::EventKind kind{ring, nullptr, nullptr, 0};
    if (event_ != nullptr && event_->getArrivalTime() <= time) return;
    cancel();
    // Whether there is an alarm depends on the partitioning, so it must not use up an order key.
    detail::KernelPartition& partition = detail::partitionOf(*getOwner());
    event_ = &partition.getPool().make(kind, kind.sizeClass, this, time, Priority{INT_MIN}, KernelEvent::Uncounted);
    event_->setOrderKey(0);
    partition.getFES().insert(event_);
}

void Carrier::Alarm::cancel() {
    if (event_ != nullptr) detail::partitionOf(*getOwner()).cancel(*std::exchange(event_, nullptr));
}

void Carrier::Alarm::ring(KernelEvent& event, detail::KernelPartition& partition) {
    auto& carrier = static_cast<Carrier&>(*event.getModule());
    partition.setCurrentModule(&carrier);
    partition.getPool().discard(*std::exchange(carrier.alarm_.event_, nullptr));
    carrier.catchUp();
    carrier.setAlarm();
}

}  // namespace tickwork
