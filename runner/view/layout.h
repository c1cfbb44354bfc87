#pragma once

#include "run_client.h"

namespace tickwork::view {

/// Adds to the protocol's `graph` what the page needs to draw it: the `size` of each node in pixels and, unless some
/// node has a position of its own, Graphviz's `place` for each node with a connection. If Graphviz is missing or fails,
/// the graph gets a `note` that says so, and the page puts the nodes in a grid.
void addLayout(Json& graph, bool usesGraphviz = true);

}  // namespace tickwork::view
