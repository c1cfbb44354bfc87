#include "network_sketch.h"

#include <tickwork/embedding/module_graph.h>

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

    explicit FlatNetwork(const ModuleGraph& graph) {
        // A carrier, such as a link with a data rate, is drawn as part of its connection.
        std::vector<std::size_t> places;
        for (const ModuleGraph::Node& node : graph.getNodes()) {
            places.push_back(nodes.size());
            if (!node.isCarrier) nodes.push_back({node.module, !node.isCompound});
        }
        for (const ModuleGraph::Connection& connection : graph.listConnections()) {
            const auto [from, to] = links.emplace_back(places[connection.from], places.at(connection.to));
            nodes[from].isShown = nodes[to].isShown = true;
            nodes[from].neighbours.push_back(to);
            nodes[to].neighbours.push_back(from);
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
    const FlatNetwork flat{ModuleGraph{network}};
    const std::string name = network.getFullPath();
    std::vector<std::string> paths;
    paths.reserve(flat.nodes.size());
    for (const FlatNetwork::Node& node : flat.nodes) {
        paths.push_back(node.module->getFullPath().substr(node.module == &network ? 0 : name.size() + 1));
    }
    return {name, flat.nodes.size(), flat.links.size(), sketchModules(flat, paths), sketchFamilies(flat, paths)};
}

}  // namespace tickwork::detail
