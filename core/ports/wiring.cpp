#include "wiring.h"

#include <tickwork/config/error.h>
#include <tickwork/extension/carrier.h>

#include "connections.h"

#include <algorithm>
#include <exception>

namespace tickwork {

void WiringObserver::add(const Module& module, std::weak_ptr<WiringObserver> observer) {
    detail::Network& network = detail::networkOf(module);
    Module* running = detail::KernelPartition::of(findCallingPartition(module)).getCurrentModule();
    connectionsOf(network).wiring.add(std::move(observer), network.tree.isPastBuilding() ? running : nullptr);
}

std::uint64_t WiringObserver::countChanges(const Module& module) {
    return detail::connectionsOf(module).wiring.countChanges();
}

namespace detail {

void Wiring::add(std::weak_ptr<WiringObserver> observer, Module* lateMaker) {
    const std::lock_guard lock{mutex_};
    isUsed_ = true;
    if (observers_.size() == observers_.capacity()) {
        std::erase_if(observers_, [](const auto& each) { return each.expired(); });
        std::erase_if(lateObservers_, [](const auto& each) { return each.first.expired(); });
    }
    if (lateMaker != nullptr) lateObservers_.emplace_back(observer, lateMaker);
    observers_.push_back(std::move(observer));
}

void Wiring::addCarrier(Carrier& carrier) {
    const std::lock_guard lock{mutex_};
    isUsed_ = true;
    for (const Port* end : {carrier.source_, carrier.target_}) {
        carriers_.emplace(CarrierEnd{end, carrier.getExit().getKey().serial}, &carrier);
    }
}

void Wiring::removeCarrier(Carrier& carrier) {
    if (!carrier.ports_.exit) return;
    const std::lock_guard lock{mutex_};
    for (Port** end : {&carrier.source_, &carrier.target_}) {
        carriers_.erase({std::exchange(*end, nullptr), carrier.getExit().getKey().serial});
    }
}

void Wiring::notify(const std::function<void(WiringObserver&)>& call) {
    ++changeCount_;
    std::unique_lock lock{mutex_};
    std::erase_if(observers_, [](const auto& each) { return each.expired(); });
    const std::vector<std::weak_ptr<WiringObserver>> observers = observers_;
    lock.unlock();
    for (const auto& each : observers) {
        if (const std::shared_ptr<WiringObserver> observer = each.lock()) call(*observer);
    }
}

Carrier* Wiring::findCarrierAt(const Port& port) {
    const std::lock_guard lock{mutex_};
    const auto found = carriers_.lower_bound({&port, 0});
    return found != carriers_.end() && found->first.first == &port ? found->second : nullptr;
}

void Wiring::remove(const Port& port) noexcept {
    const auto failRunIfRefused = [&port](const auto& step) {
        try {
            step();
        } catch (...) {
            const auto fail = [error = std::current_exception()] { std::rethrow_exception(error); };
            partitionOf(*port.getOwner()).getLoop().interject(fail);
        }
    };
    failRunIfRefused([&] { notify([&port](WiringObserver& observer) { observer.removing(port); }); });
    while (Carrier* carrier = findCarrierAt(port)) {
        removeCarrier(*carrier);
        if (phaseOf(*carrier) >= ModulePhase::Finishing) continue;
        failRunIfRefused([carrier] {
            carrier->deleteModule();
            // The connection ends now, though the module lasts until the handler returns.
            carrier->ports_.entry.reset();
        });
    }
}

void Wiring::noteChanging(const Carrier& carrier, CarrierChange change) {
    notify([&](WiringObserver& observer) { observer.changing(carrier, change); });
}

void Wiring::noteSplitting(int partitions) {
    notify([partitions](WiringObserver& observer) { observer.networkSplitting(partitions); });
}

std::vector<std::pair<const Module*, std::string>> Wiring::findObstacles() {
    std::vector<std::pair<const Module*, std::string>> obstacles;
    for (const auto& [observer, maker] : lateObservers_) {
        if (observer.expired() || (maker && canReinitialize(*maker))) continue;
        obstacles.emplace_back(maker.get(),
                               "a Topology was made after build(); make it there, or again in reinitialize()");
    }
    notify([&obstacles](WiringObserver& observer) {
        if (std::string cause = observer.findObstacle(); !cause.empty())
            obstacles.emplace_back(nullptr, std::move(cause));
    });
    return obstacles;
}

void Wiring::noteRestored() {
    notify([](WiringObserver& observer) { observer.networkRestored(); });
}

void Wiring::noteSplit(KernelPartition& first) {
    std::vector<const KernelEvent*> kept;
    for (const auto& [end, carrier] : carriers_) {
        if (end.first == carrier->source_) carrier->keepCrossings(kept);
    }
    if (kept.empty()) return;
    std::ranges::sort(kept);
    first.filter([&kept](KernelEvent& event) { return !std::ranges::binary_search(kept, &event); });
}

std::vector<Port*> findFinalTargets(const Port& port) {
    std::vector<Port*> targets;
    std::vector<const Carrier*> passed;
    const std::function<void(const Port&)> follow = [&](const Port& from) {
        for (const Route& route : from.getRoutes()) {
            const Carrier* carrier = route.target->getCarrier();
            if (carrier == nullptr) {
                targets.push_back(route.target);
                continue;
            }
            if (std::ranges::find(passed, carrier) != passed.end()) {
                throw Error(fmt::format("the links through {} form a loop with no handler", carrier->getFullPath()));
            }
            passed.push_back(carrier);
            follow(carrier->getExit());
            passed.pop_back();
        }
    };
    follow(port);
    return targets;
}

}  // namespace detail
}  // namespace tickwork
