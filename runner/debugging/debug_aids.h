#pragma once

#include <tickwork/runner/event_log.h>

#include <optional>
#include <string>

#include "event_trap.h"
#include "profile.h"

namespace tickwork {
class ProcessGroup;
}

namespace tickwork::detail {

/// What the options add to an ordinary run: the log, the trap for a debugger, and the profile.
class DebugAids {
public:
    /// Create it before the network is built, and destroy it before the simulation.
    /// `group` is null unless MPI ranks share the run. `isAlone` is false for a run of a study.
    DebugAids(Simulation& simulation, const ProcessGroup* group, bool isAlone);

    /// Between initialisation and the first event.
    void start();
    /// Warns of each trap or filter that has matched nothing, and gives the text for the end of the run's output.
    std::string conclude() const;

private:
    Simulation& simulation_;
    std::shared_ptr<EventLog> log_;
    std::optional<EventTrap> trap_;
    std::optional<Profile> profile_;
};

}  // namespace tickwork::detail
