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

Router::Router(Agenda& agenda, const Borders& borders)
    : plainHome_(makeUniqueHome()), home_(plainHome_), agenda_(agenda), borders_(borders) {}

void Router::update() {
    const bool isObserved = !agenda_.getRun().observers.empty();
    plainHome_ = isObserved ? UINT32_MAX : home_;
    atlas_ = isObserved ? nullptr : borders_.getAtlas();
    schedulesAcross_ = borders_.schedulesAcross();
    if (borders_.getAtlas() != nullptr && !hasLostChartedPort_) {
        if (borders_.getAtlas()->isLarge() || schedulesAcross_) unseenPartition_ = agenda_.getIndex();
        post_.mayHold_ = schedulesAcross_;
    }
    agenda_.getLoop().setObserved(isObserved);
}

void Router::noteGoing(const Port& port) {
    if (borders_.isReachedFromOutside(port)) noteGoingAtBorder(port);
    if (unseenPartition_ == noPartition || port.getKind() != MemberKind::Input) return;
    if (borders_.getAtlas()->findPartition(port) == PortAtlas::unknown) return;
    unseenPartition_ = noPartition;
    hasLostChartedPort_ = true;
    post_.scheduleOwnLetters();
    post_.mayHold_ = false;
    agenda_.filter([](KernelEvent& event) {
        if (event.has(KernelEvent::ForPort) && event.getPortSlot() == KernelEvent::unknownSlot) {
            event.setPortSlot(event.getPort()->getKey().slot);
        }
        return true;
    });
}

/// A destructor cannot refuse. So the run fails next if a link crosses to the port, or else when a letter comes for it.
void Router::noteGoingAtBorder(const Port& port) {
    if (PortTable::isCrossed(port)) {
        agenda_.getLoop().interject([path = port.getFullPath()] { refuseRemoving(path); });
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
    const Agenda& home = agendaOf(*input.getOwner());
    if (&home == &agenda_ || &home.getRun() != &agenda_.getRun() || borders_.isReachedFromOutside(input)) return;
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
    const Agenda& home = agendaOf(*input.getOwner());
    if (&home == &agenda_) {
        const bool isCollector = input.getKind() == MemberKind::Collector;
        if (delivery.getArrivalTime() == agenda_.getTime() && (isCollector || input.getCarrier() != nullptr)) {
            Module* const running = agenda_.getCurrentModule();
            agenda_.noteChange();
            delivery.getKind().execute(delivery, agenda_);
            return agenda_.setCurrentModule(running);
        }
        if (isCollector) {
            delivery.set(KernelEvent::Uncounted);
            return schedule(sender, delivery);
        }
    }

    const auto observe = [&] {
        for (EventObserver* observer : agenda_.getRun().observers) observer->messageSent(sender, delivery, agenda_);
    };
    if (&home == &agenda_) {
        schedule(sender, delivery);
        return observe();
    }
    try {
        if (&home.getRun() != &agenda_.getRun()) throwOfAnotherSimulation(input);
        requireReachable(input);
        if (delivery.getArrivalTime() == agenda_.getTime() && input.getCarrier() != nullptr) {
            throw Error(fmt::format(
                "a message cannot enter {} at once, as it does in a sequential run, from outside partition {}; give it "
                "a delay, or give both modules the same partition-id",
                input.getOwner()->getFullPath(), home.getIndex()));
        }
        delivery.setOrderKey(agenda_.takeOrderKey(rankOf(sender), delivery.getArrivalTime()));
        observe();
    } catch (...) {
        agenda_.getPool().discard(delivery);
        throw;
    }
    if (input.getKind() == MemberKind::Collector) delivery.set(KernelEvent::Uncounted);
    forward(home.getIndex(), delivery);
}

}  // namespace tickwork::detail
