#include "partitions.h"

#include "located_error.h"
#include "outside_interface.h"
#include "parameter_changes.h"
#include "processes.h"
#include "result_collection.h"

#include <tickwork/extension/signal_stack.h>

#include <algorithm>
#include <new>
#include <thread>

namespace tickwork {

namespace detail {
namespace {

StopReason runLoop(KernelPartition& partition, std::optional<SimTime> target, bool staysWhenIdle) try {
    return partition.getLoop().runUntil(target, staysWhenIdle);
} catch (const EndOfSimulation&) {
    partition.getScheduler().partitionEnded();
    partition.setCurrentModule(nullptr);
    return StopReason::Ended;
}

/// For a catch block. Memory may run out while the event set sorts what comes next, when no module is running.
std::string describeModuleAheadIfOutOfMemory(Partition& partition) {
    try {
        throw;
    } catch (const std::bad_alloc&) {
    } catch (...) {
        return {};
    }
    try {
        const Event* const next = partition.getFES().peekFirst();
        const Module* const module = next != nullptr ? next->getModule() : nullptr;
        return module != nullptr ? fmt::format("before an event in module {}, ", module->getFullPath()) : "";
    } catch (const std::bad_alloc&) {
        return {};
    }
}

}  // namespace

Partitions::Partitions(Network& network, Listeners& listeners, Fingerprint* fingerprint)
    : network_(network),
      listeners_(listeners),
      fingerprint_(fingerprint),
      main_(partitions_.emplace_back(std::make_unique<RoutedPartition>(network, 0, Scheduler::make(network.run.config)))
                .get()) {}

Partition& Partitions::findCurrent() const {
    Partition* partition = PartitionBoundaries::ofThisThread();
    return partition != nullptr && &partition->getSimulation() == &network_.run.simulation ? *partition : *main_;
}

void Partitions::forEach(const std::function<void(RoutedPartition&)>& visit) const {
    for (const std::unique_ptr<RoutedPartition>& partition : partitions_) {
        if (!areRunningInParallel_ || partition.get() == &findCurrent()) visit(*partition);
    }
}

SimTime Partitions::getTime() const {
    if (areRunningInParallel_ || partitions_.size() == 1) return getCurrent().getTime();
    SimTime latest = standstill_.time;
    forEach([&latest](const RoutedPartition& partition) { latest = std::max(latest, partition.getTime()); });
    return latest;
}

std::uint64_t Partitions::countEvents() const {
    std::uint64_t count = areRunningInParallel_ ? 0 : standstill_.eventsElsewhere;
    forEach([&count](RoutedPartition& partition) { count += partition.getEventNumber(); });
    return count;
}

std::string Partitions::describeModule() const {
    const Module* running = nullptr;
    forEach([&running](RoutedPartition& partition) {
        if (const Module* module = partition.getCurrentModule()) running = module;
    });
    return running != nullptr ? fmt::format("in module {}, ", running->getFullPath()) : "";
}

std::string Partitions::describeEvent() const {
    std::string module = describeModule();
    if (module.empty()) module = describeModuleAheadIfOutOfMemory(getCurrent());
    return fmt::format("{}at t={}, event #{}", module, network_.run.config.formatTime(getCurrent().getTime().ticks()),
                       getCurrent().getEventNumber());
}

void Partitions::split(const PartitionPlan& plan) {
    if (network_.run.tieOrder != TieOrder::Sender || !network_.tree.isRanked() ||
        main_->getEventNumber() != eventsAtStart_ || partitions_.size() != 1 || plan.count < 1) {
        throw Error(
            "a network can be split once, into one partition or more, around its initialisation and under `tie-order = "
            "sender`");
    }
    if (plan.count == 1) return;
    if (network_.streams.isShared()) {
        throw Error(
            "OMNeT++'s random streams are shared by all modules, so a parallel run would draw in another order; remove "
            "rng-class, num-rngs, seed-N-mt and rng-N, or use the sequential scheduler");
    }
    RunContext& run = network_.run;
    OutsideInterface::of(network_).refuseInput();

    connectionsOf(network_).wiring.noteSplitting(plan.count);

    const int mainIndex = plan.onlyPartition.value_or(0);
    main_->setIndex(mainIndex);
    for (int index = 0; index < plan.count; ++index) {
        if (index == mainIndex) continue;
        auto scheduler = plan.onlyPartition ? nullptr : plan.makeScheduler(index);
        RoutedPartition& added = **partitions_.insert(
            partitions_.begin() + index, std::make_unique<RoutedPartition>(network_, index, std::move(scheduler)));
        added.getTies() = main_->getTies();
        added.setTime(main_->getTime());
        added.router.continueFrom(main_->router);
        if (run.timeLimit) added.getLoop().scheduleStop(*run.timeLimit, StopReason::Limit);
    }
    run.partitionCount = plan.count;
    standstill_.time = main_->getTime();
    if (plan.onlyPartition) {
        gather_ = plan.gather ? plan.gather
                              : [](const std::string& /*bytes*/, bool /*isForAll*/) -> std::vector<std::string> {
            throw Error("this scheduler gives its PartitionPlan no `gather`, which checkpoints need");
        };
    }
    if (mainIndex != 0) {
        // So far all processes have done the same, and only the first may count it.
        SavedResults::leaveToFirstProcess(resultsOf(network_));
        standstill_.eventsElsewhere = eventsAtStart_;
        main_->setEventNumber(0);
        if (fingerprint_ != nullptr) fingerprint_->add(-fingerprint_->getSum());
    }
    const auto partitionFor = [&](const Module& module) -> RoutedPartition& {
        return *partitions_.at(plan.partitionOf(module));
    };
    connectionsOf(network_).boundaries.split(*network_.tree.getRoot(), partitionFor, plan.schedulesAcross);
    main_->filter([this](KernelEvent& event) {
        if (event.isStop() || &partitionOf(*event.getModule()) == main_) return true;
        partitionOf(*event.getModule()).getFES().insert(&event);
        return false;
    });
    if (network_.tree.hasProcesses()) requireProcessesWithinPartition(*network_.tree.getRoot());

    forEach([&](RoutedPartition& partition) {
        partition.router.openPost(plan.count, plan.lookahead, plan.onlyPartition.has_value(), plan.schedulesAcross);
        partition.router.update();
        if (&partition == main_ || !partition.isLocal()) return;
        Scheduler& scheduler = partition.getScheduler();
        scheduler.setSimulation(&run.simulation);
        listeners_.add(scheduler);
        scheduler.startRun();
    });
}

void Partitions::rejoin() {
    if (partitions_.size() > 1 && network_.tree.getRoot() != nullptr) {
        forEach([this](const RoutedPartition& partition) { main_->router.continueFrom(partition.router); });
        connectionsOf(network_).boundaries.rejoin(*network_.tree.getRoot(), *main_);
    }
    main_->router.update();
}

std::optional<StopReason> Partitions::getStopRequest() const {
    const EventLoop& loop = main_->getLoop();
    if (loop.isRaised(EventLoop::OutOfTime)) return StopReason::Limit;
    return loop.isRaised(EventLoop::Halt | EventLoop::Pause) ? std::optional{StopReason::Halted} : std::nullopt;
}

void Partitions::requestStop(StopReason reason) {
    if (reason == StopReason::Limit) return main_->getLoop().raise(EventLoop::OutOfTime);
    // What looks like a halt may be another process's pause for a checkpoint. A process that was really halted says so
    // later.
    main_->getLoop().raise(mayPause_ ? EventLoop::Pause : EventLoop::Halt);
}

void Partitions::settle(const Standstill& standstill) {
    if (&getCurrent() == main_) standstill_ = standstill;
}

void Partitions::addFingerprintShare(std::uint64_t share) {
    if (fingerprint_ != nullptr) fingerprint_->add(share);
}

std::string Partitions::getParameterShare() const { return ParameterChanges::encodeShare(*network_.tree.getRoot()); }

void Partitions::addParameterShare(std::string_view share) {
    ParameterChanges::adoptShare(*network_.tree.getRoot(), share);
}

void Partitions::initialize() {
    const OrderKey untouched = main_->peekInstantKey();
    const auto countChanges = [](const RoutedPartition& partition) {
        return partition.router.getTopologyVersion() + partition.changes->added.size() +
               partition.changes->deleted.size();
    };
    std::vector<std::size_t> changes;
    forEach([&](const RoutedPartition& partition) { changes.push_back(countChanges(partition)); });
    try {
        network_.tree.initialize(*main_);
    } catch (const EndOfSimulation&) {
        if (partitions_.size() == 1) throw;
        throw Error("endSimulation() cannot stop the initialisation of the other MPI ranks; call it from an event");
    }
    forEach([&](RoutedPartition& partition) {
        if (!partition.isLocal() &&
            (partition.peekInstantKey() != untouched || countChanges(partition) != changes[partition.getIndex()])) {
            throw Error(fmt::format(
                "an initialize() on MPI rank {} has scheduled, connected, added or deleted for a module of rank {}, "
                "which initialises its modules itself; do that in build(), or in the module's own initialize()",
                main_->getIndex(), partition.getIndex()));
        }
        partition.getTies().endInitialization();
    });
}

StopReason Partitions::run(std::optional<SimTime> target, bool staysWhenIdle) {
    if (partitions_.size() > 1) return runInParallel(target, staysWhenIdle);
    if (connectionsOf(network_).boundaries.makeAtlasIfUseful(connectionsOf(network_).ports)) main_->router.update();
    return main_->getLoop().runUntil(target, staysWhenIdle);
}

Partitions::Outcome Partitions::runPausably(std::optional<SimTime> target, bool staysWhenIdle) {
    EventLoop& loop = main_->getLoop();
    mayPause_ = true;
    const Finally done{[&] {
        mayPause_ = false;
        loop.lower(EventLoop::Pause);
    }};
    Outcome outcome{run(target, staysWhenIdle), loop.isRaised(EventLoop::Pause)};
    if (!gather_) return outcome;
    for (const auto& [reason, isPaused, time] : allGather(std::tuple{outcome.reason, outcome.isPaused, getTime()})) {
        outcome = {std::max(outcome.reason, reason), outcome.isPaused || isPaused};
        if (isEven() && time > main_->getTime())
            forEach([later = time](RoutedPartition& partition) { partition.setTime(later); });
    }
    return outcome;
}

std::vector<std::string> Partitions::gather(std::string bytes, bool isForAll) {
    if (gather_) return gather_(std::move(bytes), isForAll);
    std::vector<std::string> all;
    all.push_back(std::move(bytes));
    return all;
}

StopReason Partitions::runInParallel(std::optional<SimTime> target, bool staysWhenIdle) {
    StopReason reason = StopReason::Idle;
    std::vector<std::exception_ptr> errors(partitions_.size());
    const auto runOne = [&](KernelPartition& partition) {
        const os::SignalStack signalStack;
        Partition* const outer = std::exchange(PartitionBoundaries::ofThisThread(), &partition);
        try {
            try {
                const StopReason own = runLoop(partition, target, staysWhenIdle);
                if (&partition == main_) reason = own;
            } catch (...) {
                rethrowAt(describeEvent());
            }
        } catch (...) {
            errors[partition.getIndex()] = std::current_exception();
            partition.getScheduler().partitionFailed();
        }
        PartitionBoundaries::ofThisThread() = outer;
    };

    areRunningInParallel_ = true;
    {
        const Finally rejoin{[this] { areRunningInParallel_ = false; }};
        std::vector<std::jthread> threads;
        try {
            for (const std::unique_ptr<RoutedPartition>& partition : partitions_) {
                if (partition->isLocal() && partition.get() != main_)
                    threads.emplace_back(runOne, std::ref(*partition));
            }
        } catch (...) {
            main_->getScheduler().partitionFailed();
            throw;
        }
        runOne(*main_);
    }

    // Of several errors, the earliest is the one that a sequential run would have met.
    const KernelPartition* failed = nullptr;
    forEach([&](const RoutedPartition& partition) {
        if (errors[partition.getIndex()] && (failed == nullptr || partition.getTime() < failed->getTime()))
            failed = &partition;
    });
    if (failed != nullptr) std::rethrow_exception(errors[failed->getIndex()]);

    const SimTime end = getTime();
    if (standstill_.isEven) forEach([end](RoutedPartition& partition) { partition.setTime(end); });
    OutsideInterface::of(network_).getInbox().showTime(end);
    if (standstill_.hasEnded) return StopReason::Ended;
    return reason == StopReason::Idle ? main_->getLoop().takeStopRequest().value_or(reason) : reason;
}

}  // namespace detail
}  // namespace tickwork
