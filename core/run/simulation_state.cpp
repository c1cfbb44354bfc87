// The calls that save, restore or change the state of a model between two events.
#include "located_error.h"
#include "parameter_changes.h"
#include "simulation_parts.h"

namespace tickwork {

void Simulation::synchronize(std::string_view call) {
    if (parts_->outside.isRunning())
        throw Error(fmt::format("{} works between stepping calls, and not in a handler", call));
    initialize();
    bool isHalted = false;
    while (!parts_->partitions.isEven() && !finalStop_) isHalted |= runUntil(getTime()) == StopReason::Halted;
    if (isHalted) halt();
    if (phase_ == Phase::Finished || finalStop_ == StopReason::Ended) {
        throw Error(fmt::format("{} needs a run that can go on, and this one has ended", call));
    }
    if (!parts_->partitions.isEven()) {
        throw Error(
            fmt::format("a limit has stopped the partitions at different times, which {} cannot mend; set "
                        "checkpoint-file, and the run is saved as it stops",
                        call));
    }
    guard([this] {
        parts_->getMainLoop().catchUp();
        parts_->partitions.forEach(
            [this](detail::ModelPartition& partition) { parts_->network.tree.applyChanges(partition); });
    });
}

void Simulation::Parts::saveWhileStill(const std::function<void()>& save) {
    run.simulation.synchronize("save()");
    const detail::OutsideInterface::RunningScope running{outside};
    save();
}

void Simulation::save(const std::string& path) {
    parts_->saveWhileStill([&] { parts_->checkpointer.save(path); });
}

Snapshot Simulation::save() {
    Snapshot snapshot;
    parts_->saveWhileStill([&] { snapshot.bytes = parts_->checkpointer.saveToMemory(); });
    return snapshot;
}

void Simulation::restore(const std::string& path) {
    restoreFrom([&] { parts_->checkpointer.open(path); });
}

void Simulation::restore(const Snapshot& snapshot) {
    restoreFrom([&] { parts_->checkpointer.openBytes(snapshot.bytes); });
}

void Simulation::restoreFrom(const std::function<void()>& open) {
    if (phase_ > Phase::Built || parts_->outside.isRunning()) {
        throw Error("restore() takes the place of initialising, which this simulation has begun; make a new one");
    }
    const detail::Finally close{[this] { parts_->checkpointer.close(); }};
    open();
    if (phase_ == Phase::Empty) build();
    parts_->checkpointer.checkAndStart(getTieOrder(), [this] { start(); });
}

void Simulation::setParam(std::string_view path, std::string_view text) {
    synchronize("setParam()");
    if (finalStop_) throw Error("setParam() needs a run that can go on, and this one has reached its limit");
    if (getOutsideInput().isReplaced())
        throw Error("a replay takes no setParam(), as its input comes from the recording");
    auto& parameter = find<Parameter>(path);
    detail::ParameterChanges::check(parameter, text);
    guard([&] {
        try {
            getOutsideInput().changeParameter(parameter, text);
        } catch (const detail::EndOfSimulation&) {
            conclude(StopReason::Ended);
        }
    });
}

}  // namespace tickwork
