#pragma once

#include <tickwork/runner/run_summary.h>

namespace tickwork {

class Module;

namespace detail {

/// The modules that have no children or that handle messages, and the routes between them.
NetworkSketch sketchNetwork(const Module& network);

}  // namespace detail
}  // namespace tickwork
