#pragma once

#include <tickwork/detail/type_entry.h>
#include <tickwork/extension/lifecycle.h>

#include <memory>
#include <string_view>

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

/// A hook's listener that limits the time of a run. From any thread, it calls PartitionGroup::requestStop with Limit.
class RunLimit : public LifecycleListener {
public:
    /// These two enclose each stepping call, on its thread.
    virtual void resume() = 0;
    virtual void pause() = 0;
    /// Names the limit that was reached, for Simulation::describeStop(). The text must outlive the listener.
    virtual std::string_view describeLimit() = 0;
    void lifecycleEvent(LifecycleEvent /*event*/) override {}
};

}  // namespace tickwork
