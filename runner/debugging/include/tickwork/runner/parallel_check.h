#pragma once

#include <tickwork/embedding/simulation.h>

#include <functional>
#include <optional>
#include <string>

namespace tickwork {

/// Runs a model sequentially and, side by side, on threads. Names the first module and event that differ, which shows
/// that isParallelSafe() is untrue; gives nothing if none does. Unless `parsim-num-partitions` is set, it asks for
/// eight partitions. The run must end.
///
/// Each run has a child process, in which `build` is called. Without that, the configuration names the network.
std::optional<std::string> checkParallel(const Config& config, const std::function<void(Simulation&)>& build = {});

}  // namespace tickwork
