#pragma once

#include <tickwork/embedding/simulation.h>

#include "result_paths.h"
#include "run.h"

namespace tickwork::detail {

/// What goes before the extension of each of the run's files, such as "-run10" or "-replay".
std::string findFileSuffix(const Simulation& simulation, const RunEnvironment& environment);

/// Names a run's checkpoints and, with --resume, has it go on from the latest. True if the run is complete already.
/// Every process of a group calls it.
bool prepareToResume(Simulation& simulation, const RunEnvironment& environment);

/// Reads the outcome of a run that is complete already from its result files. The simulation cannot be run afterwards.
RunOutcome recallRun(Simulation& simulation, const RunEnvironment& environment);

}  // namespace tickwork::detail
