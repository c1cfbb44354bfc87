#include "network_sketch.h"

#include <tickwork/extension/carrier.h>
#include <tickwork/model/module.h>
#include <tickwork/model/port.h>

#include <algorithm>
#include <map>
#include <unordered_map>

#include "module_families.h"

namespace tickwork::detail {
namespace {

// Graphviz lays out a network of this size within a second or two.
constexpr std::size_t mostSketchedModules = 5000;
constexpr std::size_t mostSketchedConnections = 20'000;
constexpr std::size_t mostSketchedFamilies = 60;

constexpr std::size_t unplaced = SIZE_MAX;

struct FlatNetwork {
    struct Node {
        const Module* module;
        bool isShown = false;
        std::vector<std::size_t> neighbours = {};
    };

    explicit FlatNetwork(const Module& network) {
        add(network);
        for (std::size_t from = 0; from < nodes.size(); ++from) {
            nodes[from].module->forEachMember([&](Member& member) {
                if (const auto* port = dynamic_cast<const Port*>(&member)) addLinks(from, *port);
            });
        }
    }

    void add(const Module& module) {
        const std::size_t place = places[&module] = nodes.size();
        nodes.push_back({&module});
        module.forEachChild([&](Module& child) {
            if (dynamic_cast<const Carrier*>(&child) == nullptr) add(child);
        });
        nodes[place].isShown = nodes.size() == place + 1;
    }

    /// A carrier, such as a link with a data rate, is drawn as part of its connection.
    void addLinks(std::size_t from, const Port& port) {
        for (const Route& link : port.getLinks()) {
            if (const Carrier* carrier = link.target->getCarrier()) addLinks(from, carrier->getExit());
            const auto to = places.find(link.target->getOwner());
            if (link.target->getKind() == MemberKind::Collector || to == places.end()) continue;
            links.emplace_back(from, to->second);
            for (const auto& [a, b] : {links.back(), std::pair{to->second, from}}) {
                nodes[a].isShown = true;
                nodes[a].neighbours.push_back(b);
            }
        }
    }

    /// All shown modules if there is room, and else a connected part around the first.
    std::vector<std::size_t> chooseModules() const {
        std::vector<std::size_t> chosen;
        std::vector<bool> isChosen(nodes.size());
        std::size_t connections = 0;
        const auto choose = [&](std::size_t node) {
            if (isChosen[node] || chosen.size() == mostSketchedModules || connections > mostSketchedConnections) return;
            isChosen[node] = true;
            chosen.push_back(node);
            for (const std::size_t neighbour : nodes[node].neighbours) connections += isChosen[neighbour] ? 1 : 0;
        };
        for (std::size_t start = 0, next = 0; start < nodes.size(); ++start) {
            if (nodes[start].isShown) choose(start);
            for (; next < chosen.size(); ++next) {
                for (const std::size_t neighbour : nodes[chosen[next]].neighbours) choose(neighbour);
            }
        }
        std::sort(chosen.begin(), chosen.end());
        return chosen;
    }

    /// Completes a graph whose nodes stand for the modules as `nodeOf` says.
    void link(NetworkGraph& graph, const std::vector<std::size_t>& nodeOf) const {
        std::map<std::pair<std::size_t, std::size_t>, std::size_t> connections;
        for (const auto& [from, to] : links) {
            if (nodeOf[from] != unplaced && nodeOf[to] != unplaced) ++connections[{nodeOf[from], nodeOf[to]}];
        }
        for (const auto& [ends, count] : connections) graph.links.push_back({ends.first, ends.second, count});
        for (std::size_t i = 0; i < nodes.size(); ++i)
            graph.modulesLeftOut += nodes[i].isShown && nodeOf[i] == unplaced ? 1 : 0;
    }

    std::vector<Node> nodes;
    std::vector<std::pair<std::size_t, std::size_t>> links;
    std::unordered_map<const Module*, std::size_t> places;
};

NetworkGraph sketchModules(const FlatNetwork& flat, const std::vector<std::string>& paths) {
    NetworkGraph graph;
    std::vector<std::size_t> nodeOf(paths.size(), unplaced);
    for (const std::size_t i : flat.chooseModules()) {
        nodeOf[i] = graph.nodes.size();
        graph.nodes.push_back({paths[i], flat.nodes[i].module->getClassName(), 1});
    }
    flat.link(graph, nodeOf);
    return graph;
}

NetworkGraph sketchFamilies(const FlatNetwork& flat, const std::vector<std::string>& paths) {
    ModuleFamilies families;
    for (const std::string& path : paths) families.add(path);
    NetworkGraph graph;
    std::vector<std::size_t> nodeOf(paths.size(), unplaced);
    std::unordered_map<std::string, std::size_t> nodeOfPattern;
    for (std::size_t i = 0; i < paths.size(); ++i) {
        if (!flat.nodes[i].isShown) continue;
        const auto [place, isNew] = nodeOfPattern.try_emplace(families.patternOf(paths[i]), nodeOfPattern.size());
        if (place->second >= mostSketchedFamilies) continue;
        const std::string className = flat.nodes[i].module->getClassName();
        if (isNew) graph.nodes.push_back({place->first, className, 0});
        NetworkGraph::Node& node = graph.nodes[nodeOf[i] = place->second];
        if (node.className != className) node.className = "various";
        ++node.modules;
    }
    flat.link(graph, nodeOf);
    return graph;
}

}  // namespace

NetworkSketch sketchNetwork(const Module& network) {
    const FlatNetwork flat{network};
    const std::string name = network.getFullPath();
    std::vector<std::string> paths;
    paths.reserve(flat.nodes.size());
    for (const FlatNetwork::Node& node : flat.nodes) {
        paths.push_back(node.module->getFullPath().substr(node.module == &network ? 0 : name.size() + 1));
    }
    return {name, flat.nodes.size(), flat.links.size(), sketchModules(flat, paths), sketchFamilies(flat, paths)};
}

}  // namespace tickwork::detail
