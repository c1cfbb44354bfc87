// The calls that run the model's code, from building to finishing, and what becomes of its errors.

#include <tickwork/embedding/results.h>
#include <tickwork/embedding/simulation.h>
#include <tickwork/model/registry.h>

#include "event_loop.h"
#include "fingerprint.h"
#include "inbox.h"
#include "located_error.h"
#include "watchdog.h"

namespace tickwork {

template <class Body>
auto Simulation::guard(const Body& body) {
    if (phase_ == Phase::Failed) throw Error("the simulation has failed: " + failure_);
    if (isBusy_) throw Error("the simulation is running already; a handler cannot build, step or finish it");
    const std::lock_guard lock{busyMutex_};
    isBusy_ = true;
    if (inbox_) inbox_->enter();
    const detail::Finally leave{[this] {
        isBusy_ = false;
        if (inbox_) inbox_->leave();
    }};
    try {
        return body();
    } catch (...) {
        fail();
    }
}

void Simulation::fail() {
    try {
        detail::rethrowAt(describePlace(*mainPartition_));
    } catch (const Error& error) {
        failure_ = error.what();
        stopDescription_ = "error";
        phase_ = Phase::Failed;
        results_->markPartial(failure_);
        try {
            network_->finish(false);
        } catch (...) {  // The first error is the one to report.
        }
        notifyQuietly(LifecycleEvent::SimulationError);
        endRun();
        throw;
    }
}

std::string Simulation::describePlace(const Partition& partition) const {
    std::string place;
    for (const std::unique_ptr<Partition>& each : partitions_) {
        // While the loops run side by side, the others' state is not this thread's to read.
        if (each.get() != &partition && solePartition_ == nullptr) continue;
        if (const Module* module = each->getCurrentModule())
            place = fmt::format("in module {}, ", module->getFullPath());
    }
    if (phase_ == Phase::Started) {
        return fmt::format("{}at t={}, event #{}", place, partition.getTime(), partition.getEventNumber());
    }
    if (place.empty()) return place;
    return phase_ == Phase::Finished ? fmt::format("{}while finishing at t={}", place, partition.getTime())
                                     : fmt::format("{}while initialising at t={}", place, partition.getTime());
}

void Simulation::notifyQuietly(LifecycleEvent event) noexcept {
    try {
        notify(event);
    } catch (const std::exception& error) {
        fmt::print(stderr, "A listener failed at {}: {}\n", LifecycleListener::getSimulationLifecycleEventName(event),
                   error.what());
    }
}

void Simulation::endRun() noexcept {
    if (inbox_) inbox_->close();
    if (std::exchange(isRunOpen_, false)) notifyQuietly(LifecycleEvent::RunEnd);
}

Module& Simulation::buildNamed(std::string_view className, const detail::Blueprint& blueprint) {
    if (phase_ != Phase::Empty) throw Error("a simulation has one network, and this one has been built");
    return *guard([&] {
        notify(LifecycleEvent::PreNetworkSetup);
        Module& network = network_->createRoot(*mainPartition_, detail::getLastNamePart(className), blueprint);
        phase_ = Phase::Built;
        notify(LifecycleEvent::PostNetworkSetup);
        return &network;
    });
}

void Simulation::initialize() {
    if (phase_ == Phase::Empty) build();
    if (phase_ != Phase::Built) return;
    guard([this] {
        if (timeLimit_) mainPartition_->getLoop().scheduleStop(*timeLimit_, StopReason::Limit);
        isRunOpen_ = true;
        notify(LifecycleEvent::PreNetworkInitialize);
        if (inbox_) inbox_->admitAtStart();
        network_->initialize();
        phase_ = Phase::Initialized;
        notify(LifecycleEvent::PostNetworkInitialize);
    });
}

template <class Body>
StopReason Simulation::drive(bool resumes, const Body& body) {
    if (phase_ < Phase::Initialized) initialize();
    if (phase_ == Phase::Finished) throw Error("the simulation has finished, and cannot run again");
    return guard([&] {
        if (finalStop_) return *finalStop_;
        if (std::exchange(phase_, Phase::Started) == Phase::Initialized) notify(LifecycleEvent::SimulationStart);
        if (std::exchange(isPaused_, false) || resumes) notify(LifecycleEvent::SimulationResume);
        if (watchdog_) watchdog_->resume();
        const detail::Finally pause{[this] {
            if (watchdog_) watchdog_->pause();
        }};
        try {
            mainPartition_->getLoop().catchUp();
            return conclude(body());
        } catch (const detail::EndOfSimulation&) {
            mainPartition_->setCurrentModule(nullptr);
            return conclude(StopReason::Ended);
        }
    });
}

StopReason Simulation::conclude(StopReason reason) {
    switch (reason) {
        case StopReason::Reached:
            stopDescription_ = "target reached";
            break;
        case StopReason::Idle:
            stopDescription_ = "no more events";
            break;
        case StopReason::Halted:
            stopDescription_ = "halted";
            isPaused_ = true;
            notify(LifecycleEvent::SimulationPause);
            break;
        case StopReason::Limit:
        case StopReason::Ended:
            stopDescription_ = reason == StopReason::Ended ? "ended by the model"
                               : mainPartition_->getLoop().isRaised(EventLoop::OutOfTime) && getTime() != timeLimit_
                                   ? watchdog_->describeLimit()
                                   : "simulation time limit reached";
            finalStop_ = reason;
            if (inbox_) inbox_->dropPending();
            break;
    }
    return reason;
}

StopReason Simulation::runLoops(std::optional<SimTime> target) {
    if (partitions_.size() > 1) return runPartitions(target);
    return mainPartition_->getLoop().runUntil(target);
}

StopReason Simulation::run() {
    return drive(true, [this] { return runLoops({}); });
}

StopReason Simulation::runUntil(Deadline target) {
    const bool isNever = target.value == Duration::never();
    const SimTime time = target.isRelative && !isNever ? getTime() + target.value : SimTime{target.value};
    if (time < getTime()) {
        throw SchedulingError(SchedulingCode::InvalidTime,
                              fmt::format("cannot run until t={}, as it is t={} already", time, getTime()));
    }
    const bool isReachable = mainPartition_->admits(time);
    return drive(false, [&] { return runLoops(isReachable ? std::optional{time} : std::nullopt); });
}

StopReason Simulation::step() {
    requireSequential("step()");
    return drive(false, [this] { return mainPartition_->getLoop().run(1); });
}

StopReason Simulation::stepTime() {
    requireSequential("stepTime()");
    return drive(false, [this] {
        const StopReason reason = mainPartition_->getLoop().run(1);
        return reason == StopReason::Reached ? runLoops(getTime()) : reason;
    });
}

StopReason Simulation::process(PortId port, AnyMessage message) {
    requireSequential("processing an event or a query");
    const SchedulerHandle handle = getHandle();
    if (port.simulation != id_) handle.refuse(SchedulingCode::ForeignPort, Duration{});
    if (getScheduler()->isReplaying()) handle.refuse(SchedulingCode::Unsupported, Duration{});
    return drive(false, [&] {
        if (const auto reason = mainPartition_->getLoop().takeStopRequest()) return *reason;
        inbox_->injectFromOutside(port, std::move(message));
        return runLoops(getTime());
    });
}

void Simulation::requireSequential(std::string_view call) {
    if (phase_ < Phase::Initialized) initialize();
    if (partitions_.size() == 1) return;
    throw Error(fmt::format("{} needs one order of events, which a parallel run lacks; use run() or runUntil()", call));
}

std::optional<SimTime> Simulation::getNextEventTime() {
    if (!isBusy_) {
        initialize();
        if (finalStop_ || phase_ == Phase::Finished) return std::nullopt;
        guard([this] { mainPartition_->getLoop().catchUp(); });
    }
    std::optional<SimTime> earliest;
    for (const std::unique_ptr<Partition>& partition : partitions_) {
        if (!partition->isLocal() || (solePartition_ == nullptr && partition.get() != &getPartition())) continue;
        if (const Event* next = partition->getScheduler().guessNextEvent()) {
            earliest = std::min(earliest.value_or(SimTime::never()), next->getArrivalTime());
        }
    }
    return earliest;
}

void Simulation::finish() {
    if (phase_ == Phase::Finished || phase_ == Phase::Failed) return;
    guard([this] {
        for (const std::unique_ptr<Partition>& partition : partitions_) network_->applyChanges(*partition);
        const bool hasRun = std::exchange(phase_, Phase::Finished) >= Phase::Initialized;
        if (inbox_) inbox_->close();
        if (hasRun) notify(LifecycleEvent::PreNetworkFinish);
        network_->finish(true);
        if (!hasRun) return;
        notify(LifecycleEvent::PostNetworkFinish);
        // A run that was cut short has another fingerprint, and that is no fault.
        if (fingerprint_ && !results_->isPartial()) fingerprint_->verify(config_);
        notify(LifecycleEvent::SimulationSuccess);
        isRunOpen_ = false;
        notify(LifecycleEvent::RunEnd);
    });
}

}  // namespace tickwork
