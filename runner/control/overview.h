#pragma once

#include <tickwork/embedding/simulation.h>
#include <tickwork/schedulers/lateness.h>

#include <string_view>

#include "json_values.h"

// What the view's clock, inspector and search show. Nothing here changes the model or draws a random number.
namespace tickwork::control {

/// The network, the scheduler, the limits of time and the next event.
FieldJson describeSimulation(Simulation& simulation);

/// Its parameters, state, statistics, inputs, processes and pending events.
FieldJson describeModule(Module& module);
/// Those of its ModuleValues, and of their fields, that are numbers.
FieldJson listNumbers(Module& module);

/// The first few modules whose path or class holds the text, in any case of letters.
FieldJson searchModules(const Module& network, std::string_view text);
/// The times are in seconds.
FieldJson describeLateness(const Lateness& lateness);

}  // namespace tickwork::control
