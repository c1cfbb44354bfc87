#include <tickwork/extension/scheduler.h>

#include "configured_class.h"
#include "event_loop.h"
#include "located_error.h"

#include <algorithm>

namespace tickwork {
namespace {

const Option schedulerClassOption{{.name = "scheduler-class",
                                   .type = OptionType::String,
                                   .defaultValue = "SequentialScheduler",
                                   .doc = "The registered class that decides when each event runs."}};

}  // namespace

std::unique_ptr<Scheduler> Scheduler::make(const Config& config) {
    return detail::findConfiguredClass<Scheduler>(config, schedulerClassOption).create<Scheduler>();
}

Config Scheduler::completeConfig(const Config& config) const { return config; }

void Scheduler::lifecycleEvent(LifecycleEvent event) {
    if (event == LifecycleEvent::PreNetworkInitialize) startRun();
    if (event == LifecycleEvent::SimulationResume) executionResumed();
    if (event == LifecycleEvent::RunEnd) endRun();
}

void Scheduler::allowEventsBefore(SimTime end, int count) const {
    detail::KernelPartition::of(*partition_).getLoop().allowEventsBefore(end, count);
}

void Scheduler::endSimulation() { throw detail::EndOfSimulation{}; }

std::string Scheduler::getClassName() const { return detail::demangle(typeid(*this)); }

void Scheduler::partitionEnded() {
    throw Error(
        fmt::format("endSimulation() cannot stop the other partitions of {}; use sim-time-limit", getClassName()));
}

Wait::Wait(Scheduler& scheduler, std::function<SimTime()> currentTime)
    : loop_(detail::KernelPartition::of(scheduler.getPartition()).getLoop()), currentTime_(std::move(currentTime)) {
    const Event* first = scheduler.getPartition().getFES().peekFirst();
    firstEvent_ = first != nullptr ? first->getArrivalTime() : SimTime::never();
    if (detail::InjectionQueue* injections = loop_.getInjectionQueue())
        injections->beginWait(currentTime_ ? &currentTime_ : nullptr, firstEvent_);
}

Wait::~Wait() {
    if (detail::InjectionQueue* injections = loop_.getInjectionQueue()) {
        injections->endWait();
    } else if (currentTime_) {
        loop_.getPartition().setTime(std::max(loop_.getPartition().getTime(), std::min(currentTime_(), firstEvent_)));
    }
}

bool Wait::sleepUntil(std::optional<TimePoint> deadline) { return loop_.sleepUntil(deadline); }

bool Wait::isInterrupted(bool lookAtDescriptors) { return loop_.isInterrupted(lookAtDescriptors); }

bool Wait::isWatching(const Scheduler& scheduler) {
    return detail::KernelPartition::of(scheduler.getPartition()).getLoop().isWatching();
}

}  // namespace tickwork
