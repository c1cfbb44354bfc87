#pragma once

#include <tickwork/detail/type_entry.h>
#include <tickwork/extension/lifecycle.h>

#include <memory>

namespace tickwork {

class Simulation;

/// At namespace scope: has a function called for each new simulation, once its scheduler is installed. That is how an
/// option such as `record-input` takes effect in any program. The simulation owns the listener that it gets, if any.
class SimulationHook {
public:
    using Attach = std::unique_ptr<LifecycleListener> (*)(Simulation& simulation);

    explicit SimulationHook(Attach attach) : attach_(attach) {}

private:
    Attach attach_;
    detail::TypeEntry entry_{typeid(SimulationHook), attach_};
};

}  // namespace tickwork
