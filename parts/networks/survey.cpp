#include "networks/survey.h"

#include <tickwork/config/error.h>

#include <algorithm>

namespace tickwork::detail {

TopologyNodes::TopologyNodes(const std::vector<Module*>& modules) {
    modules_.reserve(modules.size());
    numbers_.reserve(modules.size());
    for (Module* module : modules) {
        if (module == nullptr) throw Error("one of the modules of a topology is null, or has been deleted");
        if (module->getSimulation() != modules.front()->getSimulation()) {
            throw Error(fmt::format("{} and {} belong to different simulations, and so cannot be in one topology",
                                    modules.front()->getFullPath(), module->getFullPath()));
        }
        if (numbers_.emplace(module, size()).second) modules_.emplace_back(module);
    }
}

int TopologyNodes::findAround(const Module& module) const {
    const int node = find(module);
    return node >= 0 || module.getOwner() == nullptr ? node : findAround(*module.getOwner());
}

bool Survey::counts(const Member& member) const {
    return member.getKind() == MemberKind::Output && (outputs_.empty() || member.getName() == outputs_);
}

int Survey::findNodeEnteredBy(const Port& port) const {
    if (port.getKind() != MemberKind::Input) return -1;
    return port.hasHandler() ? nodes_.findAround(*port.getOwner()) : nodes_.find(*port.getOwner());
}

bool Survey::follow(int source, const Port& port, Duration delay, const auto& found) {
    if (std::ranges::find(trail_, &port) != trail_.end()) {
        throw Error(fmt::format("the links through {} form a loop with no handler", port.getFullPath()));
    }
    trail_.push_back(&port);
    bool leadsOn = false;
    if (const Carrier* carrier = port.getCarrier()) {
        leadsOn = follow(source, carrier->getExit(), delay, found);
    } else if (const int target = findNodeEnteredBy(port); target >= 0) {
        leadsOn = target != source;
        if (leadsOn) found(target, delay);
    } else {
        for (const Route& link : port.getLinks()) leadsOn |= follow(source, *link.target, delay + link.delay, found);
    }
    trail_.pop_back();
    newSightings_.emplace_back(&port, Sighting{source, leadsOn});
    return leadsOn;
}

Survey::Survey(const TopologyNodes& nodes, std::string outputs) : nodes_(nodes), outputs_(std::move(outputs)) {
    for (int source = 0; source < nodes.size(); ++source) {
        Module* module = nodes.get(source);
        if (module == nullptr) continue;
        module->forEachMember([&](Member& member) {
            if (!counts(member)) return;
            auto& output = static_cast<Port&>(member);
            follow(source, output, {}, [&](int target, Duration delay) {
                Hop hop{module, nodes.get(target), &output, nullptr, delay};
                for (const Port* port : trail_) {
                    auto* link = dynamic_cast<Link*>(port->getCarrier());
                    if (link == nullptr) continue;
                    if (hop.link == nullptr) hop.link = link;
                    for (const Outage& outage : link->getOutages()) outages_.emplace_back(outage, hops_.size());
                }
                hops_.push_back(hop);
                ends_.emplace_back(source, target);
            });
        });
    }
}

const Survey::Sighting* Survey::findSighting(const Port& port) {
    for (const auto& [seen, sighting] : std::exchange(newSightings_, {})) {
        Sighting& known = sightings_.try_emplace(seen, sighting).first->second;
        if (known.source != sighting.source) known.source = severalSources;
        known.isOnHop |= sighting.isOnHop;
    }
    const auto found = sightings_.find(&port);
    return found != sightings_.end() ? &found->second : nullptr;
}

bool Survey::isAlteredByConnecting(const Port& from, const Port& to) {
    trail_.clear();
    const auto makesHop = [&](int source) { return follow(source, to, {}, [](int /*target*/, Duration /*delay*/) {}); };
    if (const int owner = nodes_.find(*from.getOwner()); owner >= 0 && counts(from) && makesHop(owner)) return true;
    const Sighting* sighting = findSighting(from);
    return sighting != nullptr && makesHop(sighting->source);
}

bool Survey::isOnHop(const Port& port) {
    const Sighting* sighting = findSighting(port);
    return sighting != nullptr && sighting->isOnHop;
}

bool Survey::isAlteredByRemoving(const Port& port) {
    const bool wasOnHop = isOnHop(port);
    sightings_.erase(&port);
    return wasOnHop;
}

}  // namespace tickwork::detail
