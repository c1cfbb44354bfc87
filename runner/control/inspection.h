#pragma once

#include <tickwork/embedding/simulation.h>

#include "request.h"

// The requests that only look at the model. docs/protocol.md gives their params and results.
namespace tickwork::control {

/// The network, if there is no `path`.
Module& findModule(const Simulation& simulation, const Params& params);
/// An unknown path is an Error with the nearest names.
Member& findMember(const Simulation& simulation, const Params& params);
/// The same for one kind of member.
Member& findMember(const Simulation& simulation, const Params& params, MemberKind kind);

FieldJson listModules(Simulation& simulation, const Params& params);
FieldJson listMembers(Simulation& simulation, const Params& params);
FieldJson readParameter(Simulation& simulation, const Params& params);
FieldJson readStatistic(Simulation& simulation, const Params& params);
FieldJson readState(Simulation& simulation, const Params& params);
FieldJson readStates(Simulation& simulation, const Params& params);
FieldJson readDevice(Simulation& simulation, const Params& params);
FieldJson readNextEventTime(Simulation& simulation, const Params& params);

FieldJson listScalars(const Simulation& simulation);

}  // namespace tickwork::control
