#include "results/network_sketch.h"

#include <tickwork/extension/carrier.h>
#include <tickwork/model/module.h>
#include <tickwork/model/port.h>

#include <functional>
#include <limits>
#include <map>
#include <unordered_map>
#include <unordered_set>

#include "results/result_selection.h"

namespace tickwork::detail {
namespace {

constexpr std::size_t mostSketchNodes = 40;

/// Counts the routes from a port by the group of the module at their end. A bus has as many routes as the square of
/// its hosts, so what lies behind a port without a handler is counted once, and no route is ever listed.
class RouteCounter {
public:
    using Counts = std::map<std::size_t, std::size_t>;

    explicit RouteCounter(std::function<std::size_t(const Module&)> groupOf) : groupOf_(std::move(groupOf)) {}

    Counts countFrom(const Port& port) {
        Counts counts;
        for (const Route& link : port.getLinks()) {
            const Port& target = *link.target;
            if (target.getKind() == MemberKind::Collector) continue;
            const Carrier* carrier = target.getCarrier();
            if (target.hasHandler() && carrier == nullptr) {
                ++counts[groupOf_(*target.getOwner())];
                continue;
            }
            // The entry is made first, which ends a loop of links.
            const auto [entry, isNew] = behind_.try_emplace(&target);
            Counts& behind = entry->second;
            if (isNew) behind = countFrom(carrier != nullptr ? carrier->getExit() : target);
            for (const auto& [group, count] : behind) counts[group] += count;
        }
        return counts;
    }

private:
    std::function<std::size_t(const Module&)> groupOf_;
    std::unordered_map<const Port*, Counts> behind_;
};

struct FlatNetwork {
    void add(const Module& module) {
        bool hasChildren = false;
        modules.emplace_back(&module, false);
        const std::size_t place = modules.size() - 1;
        module.forEachChild([&](Module& child) {
            if (const auto* carrier = dynamic_cast<const Carrier*>(&child)) return noteRelays(carrier->getExit());
            hasChildren = true;
            add(child);
        });
        modules[place].second = !hasChildren;
        module.forEachMember([&](Member& member) {
            if (member.getKind() == MemberKind::Output || member.getKind() == MemberKind::Requestor) {
                addSource(static_cast<Port&>(member));
            }
        });
    }

    void noteRelays(const Port& port) {
        for (const Route& link : port.getLinks()) {
            if (link.target->getKind() == port.getKind()) relays.insert(link.target);
        }
    }

    /// Children come first, so a compound module's output that only passes messages on is known by now.
    void addSource(const Port& port) {
        noteRelays(port);
        if (!relays.contains(&port)) sources.push_back(&port);
    }

    /// Those at either end of a route.
    std::unordered_set<const Module*> findLinkedModules() const {
        std::unordered_set<const Module*> linked;
        RouteCounter counter{[&](const Module& target) {
            linked.insert(&target);
            return std::size_t{0};
        }};
        for (const Port* source : sources) {
            if (!counter.countFrom(*source).empty()) linked.insert(source->getOwner());
        }
        return linked;
    }

    std::vector<std::pair<const Module*, bool>> modules;  ///< Each with whether it is a leaf.
    std::vector<const Port*> sources;
    std::unordered_set<const Port*> relays;
};

}  // namespace

NetworkSketch sketchNetwork(const Module& network) {
    FlatNetwork flat;
    flat.add(network);
    NetworkSketch sketch;
    sketch.name = network.getFullPath();
    sketch.modules = flat.modules.size();

    const std::unordered_set<const Module*> linked = flat.findLinkedModules();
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

    constexpr std::size_t noNode = std::numeric_limits<std::size_t>::max();
    const auto findNode = [&](const Module& module) {
        const auto found = nodeOfModule.find(&module);
        return found != nodeOfModule.end() ? found->second : noNode;
    };
    RouteCounter counter{findNode};
    std::map<std::pair<std::size_t, std::size_t>, std::size_t> connections;
    for (const Port* source : flat.sources) {
        const std::size_t from = findNode(*source->getOwner());
        for (const auto& [to, count] : counter.countFrom(*source)) {
            sketch.connections += count;
            if (from != noNode && to != noNode) connections[{from, to}] += count;
        }
    }
    for (const auto& [ends, count] : connections) sketch.links.push_back({ends.first, ends.second, count});
    return sketch;
}

}  // namespace tickwork::detail
