#pragma once

#include <tickwork/runner/run_summary.h>

namespace tickwork {

class Module;

namespace detail {

/// The modules that have no children or that have a connection, and the connections as they were made. So a shared bus
/// costs one link for each host, and not one for each pair.
NetworkSketch sketchNetwork(const Module& network);

}  // namespace detail
}  // namespace tickwork
