#pragma once

#include <tickwork/embedding/results.h>
#include <tickwork/embedding/simulation.h>

#include "entrance.h"
#include "partitions.h"
#include "watchdog.h"

namespace tickwork {

/// What a simulation is made of. Each part may refer to those above it.
struct Simulation::Parts {
    Parts(Simulation& simulation, Config config) : run(simulation, std::move(config)) { run.results = &results; }

    detail::EventLoop& getMainLoop() const { return partitions.getMain().agenda.getLoop(); }

    detail::RunContext run;
    detail::Listeners listeners;
    Results results{run.config};
    detail::Network network{run};
    std::unique_ptr<detail::Fingerprint> fingerprint = detail::Fingerprint::makeIfNeeded(run.config);
    detail::Partitions partitions{network, listeners, fingerprint.get()};
    detail::Entrance entrance{partitions.getMain()};
    std::unique_ptr<detail::Watchdog> watchdog = detail::Watchdog::makeIfNeeded(run.config, getMainLoop());
    std::vector<std::unique_ptr<LifecycleListener>> hooked;
};

}  // namespace tickwork
