#pragma once

#include <tickwork/runner/run_summary.h>

#include <string>

namespace tickwork::detail {

/// HTML with drawings by Graphviz: every module by name in a small network, and in a larger one the families of like
/// modules and then the whole. If Graphviz is missing or fails, a warning that says so.
std::string drawNetwork(const NetworkSketch& network);

}  // namespace tickwork::detail
