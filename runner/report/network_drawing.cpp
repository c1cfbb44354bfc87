#include "network_drawing.h"

#include <fmt/format.h>
#include <tickwork/config/error.h>

#include <algorithm>
#include <set>

#include "dot_writer.h"
#include "filter.h"
#include "html.h"
#include "result_paths.h"
#include "study_results.h"

namespace tickwork::detail {
namespace {

constexpr std::size_t mostModulesWithoutOverview = 16;
constexpr std::size_t mostNamedNodes = 64;
/// Routing more links than this round the boxes takes long, and shows nothing.
constexpr std::size_t mostRoutedLinks = 400;
constexpr std::size_t longestNodeLabel = 40;
constexpr std::chrono::seconds longestLayout{60};

std::string shortenLabel(std::string_view text) {
    return fmt::format("{}{}", startOfText(text, longestNodeLabel), text.size() > longestNodeLabel ? "…" : "");
}

std::string captionOf(const NetworkGraph::Node& node) {
    const std::size_t scope = node.className.rfind("::", node.className.find('<'));
    const std::string name = node.className.substr(scope == std::string::npos ? 0 : scope + 2);
    return node.modules == 1 ? name : fmt::format("{} × {}", fmt::group_digits(node.modules), name);
}

class DotGraph {
public:
    explicit DotGraph(const NetworkGraph& graph) : graph_(graph) {
        for (const NetworkGraph::Link& link : graph.links) ends_.emplace(link.from, link.to);
    }

    bool hasNames() const { return graph_.nodes.size() <= mostNamedNodes && graph_.links.size() <= mostRoutedLinks; }

    std::string write() const {
        DotWriter dot{"network"};
        dot.addSetting("bgcolor=transparent; " + chooseStyle());
        for (std::size_t i = 0; i < graph_.nodes.size(); ++i) writeNode(dot, i);
        for (const NetworkGraph::Link& link : graph_.links) writeLink(dot, link);
        return dot.str();
    }

private:
    bool isTwoWay(const NetworkGraph::Link& link) const {
        return link.from != link.to && ends_.contains({link.to, link.from});
    }

    /// A network with one-way flow is drawn in layers from left to right. A mesh, whose links go both ways, gets a
    /// force-directed layout.
    std::string chooseStyle() const {
        if (!hasNames()) {
            // The usual packing of unconnected parts takes minutes for a few thousand.
            return "layout=sfdp; overlap=true; packmode=array; outputorder=edgesfirst; size=\"7.5,7.5!\";\n"
                   "node [shape=point width=0.06 color=\"#1a85c7\"]; edge [dir=none color=\"#8a8f98a0\"]";
        }
        const auto twoWay =
            std::count_if(graph_.links.begin(), graph_.links.end(), [this](auto& link) { return isTwoWay(link); });
        const bool isMesh = static_cast<std::size_t>(twoWay) > graph_.links.size() / 2 &&
                            static_cast<std::size_t>(twoWay) / 2 >= graph_.nodes.size();
        return fmt::format(
            "{}\nnode [shape=box style=\"rounded,filled\" fillcolor=\"#e8f2f9\" color=\"#0072b2\" fontname=Helvetica "
            "fontsize=10 height=0.25 margin=\"0.1,0.04\"];\n"
            "edge [color=\"#8a8f98\" arrowsize=0.6 fontname=Helvetica fontsize=10]",
            isMesh ? "layout=neato; overlap=false; sep=\"+14\"; splines=true;"
                   : "rankdir=LR; nodesep=0.1; ranksep=0.5;");
    }

    /// A browser shows a node's name when the pointer rests on it.
    std::string nameOf(std::size_t node) const { return std::string{startOfText(graph_.nodes[node].path, 4000)}; }

    void writeNode(DotWriter& dot, std::size_t index) const {
        const NetworkGraph::Node& node = graph_.nodes[index];
        if (!hasNames()) return dot.addNode(nameOf(index));
        const bool hasCaption = node.modules > 1 || graph_.nodes.size() <= mostModulesWithoutOverview;
        const std::string label = shortenLabel(node.path) + (hasCaption ? '\n' + shortenLabel(captionOf(node)) : "");
        dot.addNode(nameOf(index), "label=" + DotWriter::quote(label) + (node.modules > 1 ? " penwidth=2.5" : ""));
    }

    void writeLink(DotWriter& dot, const NetworkGraph::Link& link) const {
        const bool isFolded = graph_.nodes[link.from].modules > 1 || graph_.nodes[link.to].modules > 1;
        const bool isJoined = isTwoWay(link) && !isFolded;
        if (isJoined && link.from > link.to) return;
        const std::string style = isFolded ? fmt::format("label=\" {} \"", fmt::group_digits(link.connections))
                                  : isJoined && hasNames() ? "dir=both"
                                                           : "";
        dot.addEdge(nameOf(link.from), nameOf(link.to), style);
    }

    const NetworkGraph& graph_;
    std::set<std::pair<std::size_t, std::size_t>> ends_;
};

std::string drawGraph(const NetworkGraph& graph, std::string caption) {
    const DotGraph dot{graph};
    const std::string svg = os::runFilter({"dot", "-Tsvg"}, dot.write(), longestLayout);
    const std::size_t start = svg.find("<svg");
    if (start == std::string::npos) throw Error{"'dot' gave no SVG"};
    if (!dot.hasNames()) caption += " Rest the pointer on a dot for its name.";
    if (graph.modulesLeftOut > 0)
        caption += fmt::format(" Not drawn: {}.", formatCount(graph.modulesLeftOut, "module"));
    return fmt::format("<figure><p>{}</p><div class='drawing'>{}</div></figure>\n", caption,
                       std::string_view{svg}.substr(start));
}

}  // namespace

std::string drawNetwork(const NetworkSketch& network) try {
    const bool hasOverview = network.whole.nodes.size() > mostModulesWithoutOverview &&
                             network.families.nodes.size() > 1 &&
                             network.families.nodes.size() < network.whole.nodes.size();
    if (!hasOverview) return drawGraph(network.whole, "");
    return fmt::format("<div class='cards wide'>{}{}</div>\n",
                       drawGraph(network.families, "Like modules as one, with the numbers of connections."),
                       drawGraph(network.whole, "Module by module."));
} catch (const Error& error) {
    return renderWarning(
        fmt::format("The network is not drawn, because that takes Graphviz (the package graphviz): {}.", error.what()));
}

}  // namespace tickwork::detail
