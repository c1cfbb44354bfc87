#pragma once

#include <tickwork/embedding/results.h>
#include <tickwork/embedding/simulation.h>
#include <tickwork/extension/simulation_hook.h>

#include "checkpointer.h"
#include "outside_interface.h"
#include "parameter_resolver.h"
#include "partitions.h"
#include "result_collection.h"

namespace tickwork {

/// The components of a simulation. Each may refer to those that are declared before it.
struct Simulation::Parts {
    Parts(Simulation& simulation, Config config) : run(simulation, std::move(config)) {}

    void saveWhileStill(const std::function<void()>& save);
    /// Closes all modules, which completes the results.
    void closeModules(bool callsFinish) {
        network.tree.finish(callsFinish);
        if (const Module* root = network.tree.getRoot()) resultCollection.complete(*root);
    }

    detail::EventLoop& getMainLoop() const { return partitions.getMain().getLoop(); }

    detail::RunContext run;
    detail::Listeners listeners;
    Results results{run.config};
    detail::Network network{run};
    detail::ParameterResolver& parameters = network.tree.extensions.get<detail::ParameterResolver>(run);
    detail::ResultCollection& resultCollection = network.tree.extensions.get<detail::ResultCollection>(results);
    std::unique_ptr<detail::Fingerprint> fingerprint = detail::Fingerprint::makeIfNeeded(run.config);
    detail::Partitions partitions{network, listeners, fingerprint.get()};
    detail::OutsideInterface outside{partitions.getMain()};
    detail::Checkpointer checkpointer{network, partitions, fingerprint.get(),
                                      std::bind_front(&Parts::saveWhileStill, this)};
    std::vector<std::unique_ptr<LifecycleListener>> hooked;
    RunLimit* limit = nullptr;  ///< One of `hooked`, or null.
};

template <class Body>
auto Simulation::guard(const Body& body) {
    if (phase_ == Phase::Failed) throw Error("the simulation has failed: " + failure_);
    if (parts_->outside.isRunning()) {
        throw Error("the simulation is running already; a handler cannot build, step or finish it");
    }
    const detail::OutsideInterface::RunningScope running{parts_->outside};
    try {
        return body();
    } catch (...) {
        fail();
    }
}

}  // namespace tickwork
