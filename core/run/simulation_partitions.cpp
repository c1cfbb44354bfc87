// Splitting a simulation into partitions, and running their loops side by side.

#include <tickwork/embedding/simulation.h>

#include "event_loop.h"
#include "fingerprint.h"
#include "inbox.h"
#include "located_error.h"

#include <algorithm>
#include <thread>

namespace tickwork {
namespace {

/// Set on the threads of a parallel run.
thread_local Partition* threadsPartition = nullptr;

struct LoopOutcome {
    StopReason reason = StopReason::Idle;
    std::exception_ptr error;
};

}  // namespace

Partition& Simulation::findCallingPartition() const {
    const bool isOurs = threadsPartition != nullptr && threadsPartition->simulation_ == this;
    return isOurs ? *threadsPartition : *mainPartition_;
}

void Simulation::split(const PartitionPlan& plan) {
    if (phase_ != Phase::Initialized || partitions_.size() != 1 || plan.count < 1) {
        throw Error("a network can be split once, into one partition or more, when it has just been initialised");
    }
    if (plan.count == 1) return;
    if (network_->getRandomStreams().isShared()) {
        throw Error(
            "OMNeT++'s random streams are shared by all modules, so a parallel run would draw in another order; remove "
            "rng-class, num-rngs, seed-N-mt and rng-N, or use the sequential scheduler");
    }
    Partition& main = *mainPartition_;
    getHandle();  // Made now, it can be asked for on any partition's thread.
    if (main.getLoop().getWatches().isBusy() || inbox_->refuseScheduling()) {
        throw Error("a parallel run takes no input from handles or watches; use the sequential scheduler");
    }
    main.getLoop().setInbox(nullptr);

    main.index_ = plan.onlyPartition.value_or(0);
    for (int index = 0; index < plan.count; ++index) {
        if (index == main.index_) continue;
        Partition& added = addPartition(index, plan.onlyPartition ? nullptr : plan.makeScheduler(index));
        added.nextOrder_ = main.nextOrder_;
        added.topologyVersion_ = main.topologyVersion_;
        if (timeLimit_) added.getLoop().scheduleStop(*timeLimit_, StopReason::Limit);
    }
    std::sort(partitions_.begin(), partitions_.end(),
              [](const auto& a, const auto& b) { return a->index_ < b->index_; });
    network_->distribute(
        [&](const Module& module) -> Partition& {
            return *partitions_.at(static_cast<std::size_t>(plan.partitionOf(module)));
        },
        plan.schedulesAcross);
    main.distributeEvents();
    for (const std::unique_ptr<Partition>& partition : partitions_) partition->schedulesAcross_ = plan.schedulesAcross;
    setRunningApart(false);
    updateObserved();

    for (const std::unique_ptr<Partition>& partition : partitions_) {
        if (partition.get() == &main || !partition->isLocal()) continue;
        partition->getScheduler().setSimulation(this);
        addLifecycleListener(&partition->getScheduler());
        partition->getScheduler().startRun();
    }
}

std::optional<StopReason> Simulation::getStopRequest() const {
    const EventLoop& loop = mainPartition_->getLoop();
    if (loop.isRaised(EventLoop::OutOfTime)) return StopReason::Limit;
    return loop.isRaised(EventLoop::Halt) ? std::optional{StopReason::Halted} : std::nullopt;
}

void Simulation::requestStop(StopReason reason) {
    mainPartition_->getLoop().raise(reason == StopReason::Limit ? EventLoop::OutOfTime : EventLoop::Halt);
}

void Simulation::setRunningApart(bool areApart) {
    solePartition_ = areApart ? nullptr : mainPartition_;
    for (const std::unique_ptr<Partition>& partition : partitions_) {
        partition->outsideCallCount_ = areApart ? nullptr : &outsideCallCount_;
    }
}

StopReason Simulation::runPartitions(std::optional<SimTime> target) {
    std::vector<LoopOutcome> outcomes(partitions_.size());
    const auto runOne = [&](Partition& partition) {
        LoopOutcome& outcome = outcomes[static_cast<std::size_t>(partition.index_)];
        Partition* const outer = std::exchange(threadsPartition, &partition);
        try {
            try {
                outcome.reason = partition.getLoop().runUntil(target);
            } catch (...) {
                detail::rethrowAt(describePlace(partition));
            }
        } catch (...) {
            outcome.error = std::current_exception();
            partition.getScheduler().partitionFailed();
        }
        threadsPartition = outer;
    };

    setRunningApart(true);
    {
        const detail::Finally rejoin{[this] { setRunningApart(false); }};
        std::vector<std::jthread> threads;
        try {
            for (const std::unique_ptr<Partition>& partition : partitions_) {
                if (partition->isLocal() && partition.get() != mainPartition_) {
                    threads.emplace_back(runOne, std::ref(*partition));
                }
            }
        } catch (...) {
            mainPartition_->getScheduler().partitionFailed();
            throw;
        }
        runOne(*mainPartition_);
    }

    // Of several errors, the earliest is the one that a sequential run would have met.
    const Partition* failed = nullptr;
    SimTime end = mainPartition_->getTime();
    for (const std::unique_ptr<Partition>& partition : partitions_) {
        const bool hasFailed = outcomes[static_cast<std::size_t>(partition->index_)].error != nullptr;
        if (hasFailed && (failed == nullptr || partition->getTime() < failed->getTime())) failed = partition.get();
        end = std::max(end, partition->getTime());
    }
    if (failed != nullptr) std::rethrow_exception(outcomes[static_cast<std::size_t>(failed->index_)].error);

    for (const std::unique_ptr<Partition>& partition : partitions_) partition->now_ = end;
    inbox_->showTime(end);
    const StopReason reason = outcomes[static_cast<std::size_t>(mainPartition_->index_)].reason;
    return reason == StopReason::Idle ? mainPartition_->getLoop().takeStopRequest().value_or(reason) : reason;
}

std::uint64_t Simulation::getFingerprintShare() const { return fingerprint_ ? fingerprint_->getSum() : 0; }

void Simulation::addFingerprintShare(std::uint64_t share) {
    if (fingerprint_) fingerprint_->add(share);
}

}  // namespace tickwork
