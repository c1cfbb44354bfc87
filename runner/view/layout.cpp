#include "layout.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <sstream>

#include "dot_writer.h"
#include "filter.h"

namespace tickwork::view {
namespace {

constexpr double pixelsPerInch = 72;
/// Cards and screens are wider than they are high. So a mesh is laid out with squares, and then stretched.
constexpr double stretchOfMesh = 2;
constexpr std::size_t mostLargeCards = 8;
constexpr std::size_t mostCards = 100;
constexpr std::size_t mostEdgesInLayers = 300;
constexpr std::size_t mostNodesForNeato = 400;
constexpr std::chrono::seconds longestWait{20};

using Edges = std::set<std::pair<std::size_t, std::size_t>>;

/// A card has a row for each of its queues. Those of the level itself are cards of their own.
std::pair<int, int> chooseSize(const Json& node, std::size_t index, std::size_t children) {
    const int queues = index == 0 ? 0 : node["queues"].get<int>();
    if (children <= mostLargeCards || index == 0 || queues > 0) return {210, 58 + 46 * queues};
    return children <= mostCards ? std::pair{132, 48} : std::pair{14, 14};
}

/// True for a graph with very many connections, or many that go both ways. It gets a force-directed layout, not layers.
bool isMesh(const Edges& edges, std::size_t nodes) {
    const auto isTwoWay = [&edges](const auto& edge) { return edges.contains({edge.second, edge.first}); };
    const auto pairs = static_cast<std::size_t>(std::ranges::count_if(edges, isTwoWay)) / 2;
    return edges.size() > mostEdgesInLayers || (4 * pairs > edges.size() && (pairs >= nodes || nodes > mostLargeCards));
}

using Places = std::map<std::size_t, std::pair<double, double>>;

Places runGraphviz(const Json& nodes, const std::set<std::size_t>& connected, const Edges& edges, bool asMesh) {
    detail::DotWriter dot{"level"};
    dot.addSetting(!asMesh                                 ? "rankdir=LR; nodesep=0.4; ranksep=1.3"
                   : connected.size() <= mostNodesForNeato ? "layout=neato; overlap=prism; sep=\"+10\"; edge [len=1.3]"
                                                           : "layout=sfdp; overlap=true; packmode=array; K=0.6");
    dot.addSetting("splines=none; node [shape=box, fixedsize=true, label=\"\"]");
    for (const std::size_t node : connected) {
        auto [width, height] = nodes[node]["size"].get<std::pair<double, double>>();
        if (asMesh) width = height = std::max(width / stretchOfMesh, height);
        dot.addNode(std::to_string(node),
                    fmt::format("width={}, height={}", width / pixelsPerInch, height / pixelsPerInch));
    }
    for (const auto& [from, to] : edges) {
        if (!asMesh || from < to || !edges.contains({to, from})) dot.addEdge(std::to_string(from), std::to_string(to));
    }

    std::istringstream lines{os::runFilter({"dot", "-Tplain"}, dot.str(), longestWait)};
    lines.imbue(std::locale::classic());
    double width = 0;
    double height = 0;
    Places places;
    for (std::string word; lines >> word; lines.ignore(INT32_MAX, '\n')) {
        double x = 0;
        double y = 0;
        if (word == "graph") lines >> x >> width >> height;
        std::size_t node = 0;
        if (word != "node" || !(lines >> node >> x >> y)) continue;
        if (asMesh && height > width) std::swap(x, y);
        places[node] = {x * pixelsPerInch * (asMesh ? stretchOfMesh : 1), -y * pixelsPerInch};
    }
    return places;
}

}  // namespace

void addLayout(Json& graph, bool usesGraphviz) {
    Json& nodes = graph["nodes"];
    for (std::size_t i = 0; i < nodes.size(); ++i) nodes[i]["size"] = chooseSize(nodes[i], i, nodes.size() - 1);
    if (std::ranges::any_of(nodes, [](const Json& node) { return node.contains("at"); })) return;

    Edges edges;
    std::set<std::size_t> connected;
    for (const Json& edge : graph["edges"]) {
        const auto [from, to] = *edges.emplace(edge[0].get<std::size_t>(), edge[1].get<std::size_t>()).first;
        connected.insert({from, to});
    }
    if (edges.empty() || !usesGraphviz) return;
    try {
        for (const auto& [node, place] : runGraphviz(nodes, connected, edges, isMesh(edges, connected.size()))) {
            nodes.at(node)["place"] = place;
        }
    } catch (const Error& error) {
        graph["note"] =
            fmt::format("The modules stand in a grid, as a layout takes the package graphviz: {}.", error.what());
    }
}

}  // namespace tickwork::view
