// The calls that run the model's code, from building to finishing, and what becomes of its errors.

#include <tickwork/model/registry.h>

#include "located_error.h"
#include "simulation_parts.h"

namespace tickwork {

void Simulation::fail() {
    try {
        detail::rethrowAt(describePlace());
    } catch (const Error& error) {
        failure_ = error.what();
        stopDescription_ = "error";
        phase_ = Phase::Failed;
        parts_->results.markPartial(failure_);
        try {
            parts_->closeModules(false);
        } catch (...) {  // The first error is the one to report.
        }
        parts_->listeners.notifyQuietly(LifecycleEvent::SimulationError);
        endRun();
        throw;
    }
}

std::string Simulation::describePlace() const {
    if (phase_ == Phase::Started) return parts_->partitions.describeEvent();
    const std::string module = parts_->partitions.describeModule();
    if (module.empty()) return {};
    return fmt::format("{}while {} at t={}", module, phase_ == Phase::Finished ? "finishing" : "initialising",
                       getTime());
}

void Simulation::endRun() noexcept {
    parts_->outside.close();
    if (std::exchange(isRunOpen_, false)) parts_->listeners.notifyQuietly(LifecycleEvent::RunEnd);
}

Module& Simulation::buildNamed(std::string_view className, const detail::Blueprint& blueprint) {
    if (phase_ != Phase::Empty) throw Error("a simulation has one network, and this one has been built");
    if (const auto& source = parts_->checkpointer.getSource(); source && !parts_->checkpointer.isRestoring())
        parts_->checkpointer.open(*source);
    return *guard([&] {
        parts_->listeners.notify(LifecycleEvent::PreNetworkSetup);
        Module& network = parts_->network.tree.createRoot(parts_->partitions.getMain(),
                                                          detail::getLastNamePart(className), blueprint);
        phase_ = Phase::Built;
        parts_->listeners.notify(LifecycleEvent::PostNetworkSetup);
        return &network;
    });
}

void Simulation::initialize() {
    if (phase_ == Phase::Empty) build();
    if (phase_ != Phase::Built) return;
    const std::optional<std::string> source = parts_->checkpointer.getSource();
    source ? restore(*source) : start();
}

void Simulation::start() {
    guard([this] {
        setTieOrder(getTieOrder());
        parts_->network.tree.chooseTieOrder(getTieOrder());
        parts_->checkpointer.prepare();
        if (getTimeLimit()) parts_->getMainLoop().scheduleStop(*getTimeLimit(), StopReason::Limit);
        isRunOpen_ = true;
        parts_->listeners.notify(LifecycleEvent::PreNetworkInitialize);
        parts_->outside.start();
        try {
            if (!parts_->checkpointer.isRestoring()) parts_->partitions.initialize();
        } catch (const detail::EndOfSimulation&) {
            conclude(StopReason::Ended);
        }
        phase_ = Phase::Initialized;
        parts_->listeners.notify(LifecycleEvent::PostNetworkInitialize);
        if (!finalStop_) parts_->checkpointer.start();
    });
}

template <class Body>
StopReason Simulation::drive(Resuming resuming, const Body& body) {
    if (phase_ < Phase::Initialized) initialize();
    if (phase_ == Phase::Finished) throw Error("the simulation has finished, and cannot run again");
    return guard([&] {
        if (finalStop_) return *finalStop_;
        const bool isFirst = std::exchange(phase_, Phase::Started) == Phase::Initialized;
        if (isFirst) parts_->listeners.notify(LifecycleEvent::SimulationStart);
        if (isFirst || resuming == Resuming::Always || (isPaused_ && resuming == Resuming::AfterHalt)) {
            isPaused_ = false;
            parts_->listeners.notify(LifecycleEvent::SimulationResume);
        }
        if (parts_->limit) parts_->limit->resume();
        const detail::Finally pause{[this] {
            if (parts_->limit) parts_->limit->pause();
        }};
        try {
            parts_->getMainLoop().catchUp();
            return conclude(body());
        } catch (const detail::EndOfSimulation&) {
            return conclude(StopReason::Ended);
        }
    });
}

StopReason Simulation::conclude(StopReason reason) {
    constexpr std::array descriptions{"target reached", "", "halted", "simulation time limit reached",
                                      "ended by the model"};
    stopDescription_ = descriptions.at(static_cast<std::size_t>(reason));
    if (reason == StopReason::Idle) stopDescription_ = getScheduler()->describeIdle();
    const detail::EventLoop& loop = parts_->getMainLoop();
    if (reason == StopReason::Halted && !std::exchange(isPaused_, true))
        parts_->listeners.notify(LifecycleEvent::SimulationPause);
    if (reason == StopReason::Limit && loop.isRaised(detail::EventLoop::OutOfTime) && !loop.hasReachedTimeLimit()) {
        stopDescription_ = parts_->limit ? parts_->limit->describeLimit() : "CPU or wall time limit reached";
        if (getTimeLimit())
            getResults().markPartial(fmt::format("{} at t={}, before sim-time-limit", stopDescription_, getTime()));
    }
    if (reason == StopReason::Ended) loop.getPartition().setCurrentModule(nullptr);
    if (reason == StopReason::Limit || reason == StopReason::Ended) {
        finalStop_ = reason;
        parts_->outside.dropPending();
    }
    return reason;
}

StopReason Simulation::run() {
    return drive(Resuming::Always, [this] { return parts_->checkpointer.run({}); });
}

StopReason Simulation::runUntil(Deadline target) {
    const bool isNever = target.value == Duration::never();
    const SimTime time = target.isRelative && !isNever ? getTime() + target.value : SimTime{target.value};
    if (time < getTime()) {
        throw SchedulingError(SchedulingCode::InvalidTime,
                              fmt::format("cannot run until t={}, as it is t={} already", time, getTime()));
    }
    const bool isReachable = parts_->getMainLoop().getPartition().admits(time);
    return drive(Resuming::AfterHalt,
                 [&] { return parts_->checkpointer.run(isReachable ? std::optional{time} : std::nullopt); });
}

StopReason Simulation::step() {
    requireSequential("step()");
    return drive(Resuming::AfterHalt, [this] {
        const std::optional<StopReason> stop = parts_->checkpointer.runUpToNextEvent();
        return stop ? *stop : parts_->getMainLoop().run(1);
    });
}

StopReason Simulation::stepTime() {
    requireSequential("stepTime()");
    return drive(Resuming::AfterHalt, [this] {
        if (const std::optional<StopReason> stop = parts_->checkpointer.runUpToNextEvent()) return *stop;
        const StopReason reason = parts_->getMainLoop().run(1);
        return reason == StopReason::Reached ? parts_->checkpointer.run(getTime()) : reason;
    });
}

StopReason Simulation::process(PortId port, AnyMessage message) {
    requireSequential("processing an event or a query");
    parts_->outside.requireProcessable(port);
    return drive(Resuming::Never, [&] {
        if (const auto reason = parts_->getMainLoop().takeStopRequest()) return *reason;
        parts_->outside.getInbox().injectFromOutside(port, std::move(message));
        return parts_->checkpointer.run(getTime());
    });
}

StopReason Simulation::processAny(Port& port, AnyMessage message) {
    const PortId id = detail::addressTo(port, message.view());
    // No event may be added to a replay, or to a run that is over.
    const bool isClosed = finalStop_ || getOutsideInput().isReplaced();
    if (!isClosed || phase_ == Phase::Finished || port.getKind() != MemberKind::Query) {
        return process(id, std::move(message));
    }
    requireSequential("processing a query");
    guard([&] { detail::PortAccess::receive(port, message.view().data); });
    return finalStop_.value_or(StopReason::Reached);
}

void Simulation::requireSequential(std::string_view call) {
    if (phase_ < Phase::Initialized) initialize();
    if (getPartitionCount() == 1) return;
    throw Error(fmt::format("{} needs one order of events, which a parallel run lacks; use run() or runUntil()", call));
}

std::optional<SimTime> Simulation::getNextEventTime() {
    if (!parts_->outside.isRunning()) {
        initialize();
        if (finalStop_ || phase_ == Phase::Finished) return std::nullopt;
        guard([this] { parts_->getMainLoop().catchUp(); });
    }
    std::optional<SimTime> earliest;
    const auto note = [&earliest](const Event& event) {
        earliest = std::min(earliest.value_or(SimTime::never()), event.getArrivalTime());
    };
    parts_->partitions.forEach([&note](detail::ModelPartition& partition) {
        if (!partition.isLocal()) return;
        if (const Event* next = partition.getScheduler().guessNextEvent()) note(*next);
        detail::routerOf(partition).getPost().forEachLetter(note);
    });
    return earliest;
}

void Simulation::finish() {
    if (phase_ == Phase::Finished || phase_ == Phase::Failed) return;
    guard([this] {
        parts_->partitions.forEach(
            [this](detail::ModelPartition& partition) { parts_->network.tree.applyChanges(partition); });
        const bool hasRun = std::exchange(phase_, Phase::Finished) >= Phase::Initialized;
        parts_->outside.close();
        if (hasRun) parts_->listeners.notify(LifecycleEvent::PreNetworkFinish);
        parts_->closeModules(true);
        if (!hasRun) return;
        parts_->listeners.notify(LifecycleEvent::PostNetworkFinish);
        // A run that was cut short has another fingerprint, and that is no fault.
        if (parts_->fingerprint && !parts_->results.isPartial()) parts_->fingerprint->verify(getConfig());
        parts_->listeners.notify(LifecycleEvent::SimulationSuccess);
        isRunOpen_ = false;
        parts_->listeners.notify(LifecycleEvent::RunEnd);
    });
}

}  // namespace tickwork
