#pragma once

#include <tickwork/embedding/simulation.h>

#include <functional>
#include <optional>
#include <string>

namespace tickwork {

/// Runs a model straight through and, side by side, from a checkpoint of the time `at`. Names the first module that
/// acts otherwise, which mostly has data that its TICKWORK_STATE lacks; gives nothing if none does. The run must end.
///
/// Each run has a child process, in which `build` is called. Without that, the configuration names the network.
std::optional<std::string> checkCheckpoint(const Config& config, SimTime at,
                                           const std::function<void(Simulation&)>& build = {});

}  // namespace tickwork
