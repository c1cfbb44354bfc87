#include "networks/hop_graph.h"

#include <tickwork/config/error.h>

#include <algorithm>

namespace tickwork::routing {
namespace {

/// The index of a hop's output means something if all of the module's hops, or all that have an index, share its name.
std::vector<int> listOutputIndices(const std::vector<Hop>& hops) {
    std::vector<int> indices;
    for (auto first = hops.begin(); first != hops.end();) {
        const auto last = std::find_if(first, hops.end(), [&](const Hop& hop) { return hop.from != first->from; });
        const auto isIndexed = [](const Hop& hop) { return hop.output->getIndex() >= 0; };
        const auto indexed = std::find_if(first, last, isIndexed);
        const std::string& name = (indexed != last ? indexed : first)->output->getName();
        const bool isClear = std::all_of(first, last, [&](const Hop& hop) {
            return hop.output->getName() == name || (indexed != last && !isIndexed(hop));
        });
        for (; first != last; ++first) {
            indices.push_back(isClear && first->output->getName() == name ? std::max(first->output->getIndex(), 0)
                                                                          : -1);
        }
    }
    return indices;
}

}  // namespace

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

bool TopologyNodes::equals(const std::vector<Module*>& modules) const {
    const auto isSame = [](const Ref<Module>& own, const Module* other) { return own && own.get() == other; };
    return std::ranges::equal(modules_, modules, isSame);
}

int TopologyNodes::findAround(const Module& module) const {
    const int node = find(module);
    return node >= 0 || module.getOwner() == nullptr ? node : findAround(*module.getOwner());
}

bool HopGraph::counts(const Member& member) const {
    return member.getKind() == MemberKind::Output && (outputs_.empty() || member.getName() == outputs_);
}

int HopGraph::findNodeEnteredBy(const Port& port) const {
    if (port.getKind() != MemberKind::Input) return -1;
    return port.hasHandler() ? nodes_->findAround(*port.getOwner()) : nodes_->find(*port.getOwner());
}

bool HopGraph::follow(int source, const Port& port, Duration delay, const auto& found) {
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
    newPortUses_.emplace_back(&port, PortUse{source, leadsOn});
    return leadsOn;
}

HopGraph::HopGraph(std::shared_ptr<const TopologyNodes> nodes, std::string outputs)
    : nodes_(std::move(nodes)), outputs_(std::move(outputs)) {
    for (int source = 0; source < nodes_->size(); ++source) {
        Module* module = nodes_->get(source);
        if (module == nullptr) continue;
        module->forEachMember([&](Member& member) {
            if (!counts(member)) return;
            auto& output = static_cast<Port&>(member);
            follow(source, output, {}, [&](int target, Duration delay) {
                Hop hop{module, nodes_->get(target), &output, nullptr, delay};
                for (const Port* port : trail_) {
                    auto* link = dynamic_cast<Link*>(port->getCarrier());
                    if (link == nullptr) continue;
                    if (hop.link == nullptr) hop.link = link;
                    for (const Outage& outage : link->getOutages()) {
                        outageChanges_.push_back({outage.start, static_cast<int>(hops_.size()), 1});
                        outageChanges_.push_back({outage.end, static_cast<int>(hops_.size()), -1});
                    }
                }
                hops_.push_back(hop);
                ends_.emplace_back(source, target);
            });
        });
    }
    std::ranges::sort(outageChanges_, {}, &OutageChange::time);
    indices_ = listOutputIndices(hops_);
    graph_.emplace(nodes_->size(), ends_);
}

int HopGraph::getOutputIndex(int hop) const {
    if (indices_[hop] >= 0) return indices_[hop];
    throw Error(
        fmt::format("the next hop is {}, but an index cannot tell that from the module's other outputs; use "
                    "nextOutput(), or name the ones that count, as in Topology{{modules, {{.outputs = \"out\"}}}}",
                    hops_[hop].output->getFullPath()));
}

const HopGraph::PortUse* HopGraph::findPortUse(const Port& port) {
    for (const auto& [seen, use] : std::exchange(newPortUses_, {})) {
        PortUse& known = portUses_.try_emplace(seen, use).first->second;
        if (known.source != use.source) known.source = severalSources;
        known.isOnHop |= use.isOnHop;
    }
    const auto found = portUses_.find(&port);
    return found != portUses_.end() ? &found->second : nullptr;
}

bool HopGraph::isAlteredByConnecting(const Port& from, const Port& to) {
    const std::lock_guard lock{mutex_};
    trail_.clear();
    const auto makesHop = [&](int source) { return follow(source, to, {}, [](int /*target*/, Duration /*delay*/) {}); };
    if (const int owner = nodes_->find(*from.getOwner()); owner >= 0 && counts(from) && makesHop(owner)) return true;
    const PortUse* use = findPortUse(from);
    return use != nullptr && makesHop(use->source);
}

bool HopGraph::isOnHop(const Port& port) {
    const PortUse* use = findPortUse(port);
    return use != nullptr && use->isOnHop;
}

bool HopGraph::isAlteredByRemoving(const Port& port) {
    const std::lock_guard lock{mutex_};
    if (isOnHop(port)) return true;
    portUses_.erase(&port);
    return false;
}

bool HopGraph::isAlteredBy(const Carrier& carrier) {
    const std::lock_guard lock{mutex_};
    return isOnHop(carrier.getExit());
}

}  // namespace tickwork::routing
