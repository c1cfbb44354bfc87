#pragma once

namespace tickwork {
class Module;
}

namespace tickwork::detail {

/// A table of every parameter, with its value, unit, source and description.
void printParameters(const Module& network);

/// Graphviz DOT: a node for each module, a cluster for each compound module and an edge for each link.
void printTopology(const Module& network);

}  // namespace tickwork::detail
