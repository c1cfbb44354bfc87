#include <tickwork/embedding/module_graph.h>
#include <tickwork/extension/carrier.h>

#include <unordered_map>

namespace tickwork {

ModuleGraph::ModuleGraph(const Module& root) { add(const_cast<Module&>(root), outside); }

void ModuleGraph::add(Module& module, std::size_t parent) {
    const std::size_t index = nodes_.size();
    const std::size_t firstPort = ports_.size();
    module.forEachMember([this](const Member& member) {
        const auto* port = dynamic_cast<const Port*>(&member);
        if (port != nullptr && port->getKind() != MemberKind::Collector) ports_.push_back(port);
    });
    const bool isCarrier = dynamic_cast<const Carrier*>(&module) != nullptr;
    nodes_.push_back({&module, parent, isCarrier, false, firstPort, ports_.size() - firstPort});
    if (parent != outside && !isCarrier) nodes_[parent].isCompound = true;
    module.forEachChild([&](Module& child) { add(child, index); });
}

std::vector<ModuleGraph::Connection> ModuleGraph::listConnections() const {
    std::unordered_map<const Module*, std::size_t> indices(nodes_.size());
    for (const Node& node : nodes_) indices.emplace(node.module, indices.size());

    std::vector<Connection> connections;
    for (std::size_t from = 0; from < nodes_.size(); ++from) {
        if (nodes_[from].isCarrier) continue;
        for (const Port* port : getPorts(nodes_[from])) {
            for (Route link : port->getLinks()) {
                const Carrier* carrier = link.target->getCarrier();
                if (carrier != nullptr) link = {carrier->getTarget(), carrier->getDelay()};
                if (link.target == nullptr || link.target->getKind() == MemberKind::Collector) continue;
                const auto to = indices.find(link.target->getOwner());
                connections.push_back(
                    {port, link.target, from, to != indices.end() ? to->second : outside, link.delay, carrier});
            }
        }
    }
    return connections;
}

}  // namespace tickwork
