#include "driver.h"

#include <tickwork/embedding/simulation.h>
#include <tickwork/extension/checkpoints.h>
#include <tickwork/model/state.h>

namespace tickwork::fmi {

Driver::Driver(Module& module, const Package& package, Variables& variables, std::optional<double> tolerance)
    : Member(&module, "instance", MemberKind::Other),
      module_(module),
      package_(package),
      variables_(variables),
      tolerance_(tolerance) {}

void Driver::initialize() {
    instantiate();
    // What arrives in the first instant is then a part of the FMU's initial values.
    wake_.scheduleAt(module_.simTime(), last);
}

void Driver::instantiate(bool allowsEarlyReturn) {
    instance_.reset();
    hasStarted_ = false;
    instance_ = std::make_unique<Instance>(package_, module_, allowsEarlyReturn);
    if (variables_.hasStartValues(Causality::StructuralParameter)) {
        instance_->enterConfiguration();
        variables_.setStartValues(*instance_, Causality::StructuralParameter);
        instance_->exitConfiguration();
    }
    variables_.setStartValues(*instance_, Causality::Other);
    variables_.setStartValues(*instance_, Causality::Output);
    const Simulation& simulation = *module_.getSimulation();
    // A saved state may hold the stop time, and a restored run may go on past it.
    const std::optional<SimTime> limit =
        asksForCheckpoints(simulation.getConfig()) ? std::nullopt : module_.getTimeLimit();
    const SimTime start = module_.wasAddedInRun() ? module_.simTime() : simulation.getStartTime();
    instance_->enterInitialization(tolerance_, start.toSeconds(),
                                   limit ? std::optional{limit->toSeconds()} : std::nullopt);
    // FMI 2 takes no input before Initialization Mode.
    variables_.setStartValues(*instance_, Causality::Input);
}

EventResult Driver::start() {
    variables_.setWaiting(*instance_);
    instance_->exitInitialization();
    hasStarted_ = true;
    return package_.getDescription().hasEventMode ? instance_->leaveEventMode() : EventResult{};
}

void Driver::endRun() {
    module_.logInfo("the FMU asks to end the run");
    wake_.cancel();
    ending_.scheduleAt(module_.simTime(), last);
}

void Driver::finish() {
    if (hasStarted_) instance_->terminate();
}

void Driver::saveState(StateWriter& out) const {
    if (!package_.getDescription().canSerializeState)
        return out.refuse(
            fmt::format("the FMU '{}' says that it cannot serialise its state", package_.getDescription().modelName));
    out.write(hasStarted_);
    try {
        if (hasStarted_) out.write(instance_->serialize());
    } catch (const Error& error) {
        out.refuse(error.what());
    }
    variables_.save(out);
}

void Driver::restoreState(StateReader& in) {
    instantiate();
    if (in.take<bool>()) {
        // Not every FMU saves its mode with its state, so take the instance to Step Mode before restoring it.
        start();
        instance_->deserialize(in.take<std::pair<std::string, std::string>>());
    }
    variables_.restore(in);
}

void MessageDriver::instantiate() {
    Driver::instantiate(false);
    instance_->useMessages(this, [](void* context, ValueReference output) {
        auto& self = *static_cast<MessageDriver*>(context);
        self.variables_.sendOutput(*self.instance_, output);
    });
}

void MessageDriver::onWake() {
    if (!hasStarted_) start();
    const std::optional<SimTime> next = instance_->runUntil(module_.simTime());
    next ? wake_.scheduleAt(*next, first) : endRun();
}

void MessageDriver::onInput() {
    if (hasEnded()) return;
    if (hasStarted_) {
        instance_->runUntil(module_.simTime());
        instance_->enterEventMode();
        variables_.setWaiting(*instance_);
        instance_->leaveEventMode();
    }
    onWake();
}

}  // namespace tickwork::fmi
