#pragma once

#include <tickwork/runner/run_summary.h>

#include <string>

namespace tickwork::detail {

/// Inline SVG. The same network always gives the same drawing.
std::string drawNetwork(const NetworkSketch& network);

}  // namespace tickwork::detail
