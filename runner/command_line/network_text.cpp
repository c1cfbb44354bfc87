#include "network_text.h"

#include <fmt/format.h>
#include <tickwork/embedding/module_graph.h>
#include <tickwork/extension/carrier.h>
#include <tickwork/model/param.h>

#include <algorithm>
#include <array>

#include "dot_writer.h"

namespace tickwork::detail {
namespace {

using ParameterRow = std::array<std::string, 5>;

/// Rows are made as they are needed, since a network may have millions.
void visitParameterRows(const ModuleGraph& graph, const std::function<void(const ParameterRow&)>& visit) {
    visit({"Parameter", "Value", "Unit", "Set by", "Description"});
    for (const ModuleGraph::Node& node : graph.getNodes()) {
        node.module->forEachMember([&](const Member& member) {
            const auto* parameter = dynamic_cast<const Parameter*>(&member);
            if (parameter == nullptr) return;
            visit({parameter->getFullPath(), parameter->str(), std::string{parameter->getUnit()},
                   parameter->getSource(), std::string{parameter->getDoc()}});
        });
    }
}

void writeModules(DotWriter& dot, const ModuleGraph& graph) {
    std::vector<std::size_t> openClusters;
    const auto closeClustersUpTo = [&](std::size_t parent) {
        for (; !openClusters.empty() && openClusters.back() != parent; openClusters.pop_back()) dot.endCluster();
    };
    for (std::size_t index = 0; index < graph.getNodes().size(); ++index) {
        const ModuleGraph::Node& node = graph.getNodes()[index];
        if (node.isCarrier) continue;
        closeClustersUpTo(node.parent);
        const std::string path = node.module->getFullPath();
        const std::string label = node.module->getFullName() + '\n' + node.module->getClassName();
        if (node.isCompound && index > 0) {
            dot.beginCluster(path, label);
            openClusters.push_back(index);
        }
        if (!node.isCompound) dot.addNode(path, "label=" + DotWriter::quote(label));
        // An edge cannot end at a cluster, so a point stands for the compound module's own ports.
        if (node.isCompound && node.portCount > 0) dot.addNode(path, "shape=point");
    }
    closeClustersUpTo(0);
}

void writeConnection(DotWriter& dot, const ModuleGraph::Connection& connection) {
    const Port& source = *connection.source;
    std::string label = fmt::format("{} -> {}", source.getFullName(), connection.target->getFullName());
    std::string settings = connection.carrier != nullptr ? connection.carrier->str() : "";
    if (settings.empty() && connection.delay != Duration{}) settings = connection.delay.str();
    if (!settings.empty()) label += '\n' + settings;
    dot.addEdge(source.getOwner()->getFullPath(), connection.target->getOwner()->getFullPath(),
                fmt::format("label={}{}", DotWriter::quote(label),
                            source.getKind() == MemberKind::Requestor ? ", style=dashed" : ""));
}

}  // namespace

void printParameters(const Module& network) {
    constexpr std::size_t widestColumn = 60;
    const ModuleGraph graph{network};
    std::array<std::size_t, std::tuple_size_v<ParameterRow>> widths{};
    visitParameterRows(graph, [&](const ParameterRow& row) {
        for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::clamp(row[i].size(), widths[i], widestColumn);
    });
    visitParameterRows(graph, [&](const ParameterRow& row) {
        std::string line;
        for (std::size_t i = 0; i < row.size(); ++i) line += fmt::format("{:<{}}  ", row[i], widths[i]);
        fmt::print("{}\n", line.erase(line.find_last_not_of(' ') + 1));
    });
}

void printTopology(const Module& network) {
    const ModuleGraph graph{network};
    DotWriter dot{network.getName()};
    for (const char* setting : {"rankdir=LR", "node [shape=box, style=rounded]", "edge [fontsize=10]"}) {
        dot.addSetting(setting);
    }
    writeModules(dot, graph);
    for (const ModuleGraph::Connection& connection : graph.listConnections()) writeConnection(dot, connection);
    fmt::print("{}", dot.str());
}

}  // namespace tickwork::detail
