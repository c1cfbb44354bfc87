#include "network_text.h"

#include <fmt/format.h>
#include <tickwork/extension/carrier.h>
#include <tickwork/model/param.h>
#include <tickwork/model/port.h>

#include <algorithm>
#include <array>

namespace tickwork::detail {
namespace {

/// Parents come before their children.
template <class Kind>
void visitMembers(const Module& module, const std::function<void(const Kind&)>& visit) {
    module.forEachMember([&](const Member& member) {
        if (const auto* found = dynamic_cast<const Kind*>(&member)) visit(*found);
    });
    module.forEachChild([&](const Module& child) { visitMembers(child, visit); });
}

using ParameterRow = std::array<std::string, 5>;

/// Rows are made as they are needed, since a network may have millions.
void visitParameterRows(const Module& network, const std::function<void(const ParameterRow&)>& visit) {
    visit({"Parameter", "Value", "Unit", "Set by", "Description"});
    visitMembers<Parameter>(network, [&](const Parameter& parameter) {
        visit({parameter.getFullPath(), parameter.str(), std::string{parameter.getUnit()}, parameter.getSource(),
               std::string{parameter.getDoc()}});
    });
}

std::string quoteForDot(std::string_view text) {
    std::string quoted = "\"";
    for (const char letter : text) {
        if (letter == '"' || letter == '\\' || letter == '\n') quoted += '\\';
        quoted += letter == '\n' ? 'n' : letter;
    }
    return quoted + '"';
}

/// A carrier is drawn as an edge.
bool isCarrier(const Module& module) { return dynamic_cast<const Carrier*>(&module) != nullptr; }

void printDotNodes(const Module& module, int depth) {
    if (isCarrier(module)) return;
    bool hasChildren = false;
    bool hasPorts = false;
    module.forEachChild([&](const Module& child) { hasChildren |= !isCarrier(child); });
    module.forEachMember([&](const Member& member) { hasPorts |= dynamic_cast<const Port*>(&member) != nullptr; });
    const std::string indent(2 * std::max(depth, 1), ' ');
    const std::string path = module.getFullPath();
    const std::string label = quoteForDot(module.getFullName() + '\n' + module.getClassName());
    if (!hasChildren) {
        fmt::print("{}{} [label={}];\n", indent, quoteForDot(path), label);
        return;
    }
    if (depth > 0) fmt::print("{0}subgraph {1} {{\n{0}  label={2};\n", indent, quoteForDot("cluster_" + path), label);
    // An edge cannot end at a cluster, so a point stands for the compound module's own ports.
    if (hasPorts) fmt::print("{}  {} [shape=point];\n", depth > 0 ? indent : "", quoteForDot(path));
    module.forEachChild([&](const Module& child) { printDotNodes(child, depth + 1); });
    if (depth > 0) fmt::print("{}}}\n", indent);
}

void printDotEdges(const Port& port) {
    if (isCarrier(*port.getOwner())) return;
    for (Route link : port.getLinks()) {
        const Carrier* carrier = link.target->getCarrier();
        if (carrier != nullptr) link = {carrier->getTarget(), carrier->getDelay()};
        std::string label = fmt::format("{} -> {}", port.getFullName(), link.target->getFullName());
        std::string settings = carrier != nullptr ? carrier->str() : "";
        if (settings.empty() && link.delay != Duration{}) settings = link.delay.str();
        if (!settings.empty()) label += '\n' + settings;
        fmt::print("  {} -> {} [label={}{}];\n", quoteForDot(port.getOwner()->getFullPath()),
                   quoteForDot(link.target->getOwner()->getFullPath()), quoteForDot(label),
                   port.getKind() == MemberKind::Requestor ? ", style=dashed" : "");
    }
}

}  // namespace

void printParameters(const Module& network) {
    constexpr std::size_t widestColumn = 60;
    std::array<std::size_t, std::tuple_size_v<ParameterRow>> widths{};
    visitParameterRows(network, [&](const ParameterRow& row) {
        for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::clamp(row[i].size(), widths[i], widestColumn);
    });
    visitParameterRows(network, [&](const ParameterRow& row) {
        std::string line;
        for (std::size_t i = 0; i < row.size(); ++i) line += fmt::format("{:<{}}  ", row[i], widths[i]);
        fmt::print("{}\n", line.erase(line.find_last_not_of(' ') + 1));
    });
}

void printTopology(const Module& network) {
    fmt::print("digraph {} {{\n  rankdir=LR;\n  node [shape=box, style=rounded];\n  edge [fontsize=10];\n",
               quoteForDot(network.getName()));
    printDotNodes(network, 0);
    visitMembers<Port>(network, printDotEdges);
    fmt::print("}}\n");
}

}  // namespace tickwork::detail
