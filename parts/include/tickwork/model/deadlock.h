#pragma once

#include <optional>
#include <string>

namespace tickwork {

class Module;

/// Says who waits for what, and for whom, if processes wait for resources whose holders cannot go on: because those
/// wait in a circle, or because no event is left. It is for the time between two stepping calls, and looks at the
/// partitions of this operating-system process.
std::optional<std::string> findDeadlock(const Module& network);

}  // namespace tickwork
