#pragma once

#include <tickwork/embedding/simulation.h>

#include "result_paths.h"
#include "run.h"

namespace tickwork::detail {

/// Names a run's checkpoints and, with --resume, has it go on from the latest. True if the run is complete already.
/// Every process of a group calls it.
bool prepareToResume(Simulation& simulation, const RunEnvironment& environment);

/// What a run that is complete would have given, from its files. The simulation is of no use afterwards.
RunOutcome recallRun(Simulation& simulation, const RunEnvironment& environment);

}  // namespace tickwork::detail
