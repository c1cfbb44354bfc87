#include "results/network_sketch.h"

#include <tickwork/model/module.h>
#include <tickwork/model/port.h>

#include <map>
#include <unordered_map>
#include <unordered_set>

#include "results/result_selection.h"

namespace tickwork::detail {
namespace {

constexpr std::size_t mostSketchNodes = 40;

struct FlatNetwork {
    void add(const Module& module) {
        bool hasChildren = false;
        modules.emplace_back(&module, false);
        const std::size_t place = modules.size() - 1;
        module.forEachChild([&](Module& child) {
            hasChildren = true;
            add(child);
        });
        modules[place].second = !hasChildren;
        module.forEachMember([&](Member& member) {
            if (member.getKind() == MemberKind::Output || member.getKind() == MemberKind::Requestor) {
                addRoutes(static_cast<Port&>(member));
            }
        });
    }

    /// Children come first, so a compound module's output that only passes messages on is known by now.
    void addRoutes(const Port& port) {
        for (const Route& link : port.getLinks()) {
            if (link.target->getKind() == port.getKind()) relays.insert(link.target);
        }
        if (relays.contains(&port)) return;
        for (const Route& route : port.getRoutes()) {
            if (route.target->getKind() != MemberKind::Collector) {
                routes.emplace_back(port.getOwner(), route.target->getOwner());
            }
        }
    }

    std::vector<std::pair<const Module*, bool>> modules;  ///< Each with whether it is a leaf.
    std::vector<std::pair<const Module*, const Module*>> routes;
    std::unordered_set<const Port*> relays;
};

}  // namespace

NetworkSketch sketchNetwork(const Module& network) {
    FlatNetwork flat;
    flat.add(network);
    NetworkSketch sketch;
    sketch.name = network.getFullPath();
    sketch.modules = flat.modules.size();
    sketch.connections = flat.routes.size();

    std::unordered_set<const Module*> linked;
    for (const auto& [from, to] : flat.routes) linked.insert({from, to});
    std::erase_if(flat.modules, [&](const auto& module) { return !module.second && !linked.contains(module.first); });

    const bool mergesVectors = flat.modules.size() > mostSketchNodes;
    std::unordered_map<std::string, std::size_t> nodeOfPath;
    std::unordered_map<const Module*, std::size_t> nodeOfModule;
    for (const auto& entry : flat.modules) {
        const Module& module = *entry.first;
        std::string path = module.getFullPath().substr(&module == &network ? 0 : sketch.name.size() + 1);
        if (mergesVectors) path = withoutIndices(path);
        if (!nodeOfPath.contains(path)) {
            if (sketch.nodes.size() == mostSketchNodes) {
                ++sketch.modulesLeftOut;
                continue;
            }
            nodeOfPath[path] = sketch.nodes.size();
            sketch.nodes.push_back({path, module.getClassName(), 0});
        }
        ++sketch.nodes[nodeOfModule[&module] = nodeOfPath[path]].modules;
    }

    std::map<std::pair<std::size_t, std::size_t>, std::size_t> connections;
    for (const auto& [from, to] : flat.routes) {
        if (nodeOfModule.contains(from) && nodeOfModule.contains(to)) {
            ++connections[{nodeOfModule[from], nodeOfModule[to]}];
        }
    }
    for (const auto& [ends, count] : connections) sketch.links.push_back({ends.first, ends.second, count});
    return sketch;
}

}  // namespace tickwork::detail
