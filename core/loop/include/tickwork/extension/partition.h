#pragma once

#include <tickwork/detail/tie_breaker.h>
#include <tickwork/extension/future_event_set.h>

#include <cstdint>
#include <memory>

namespace tickwork {

class Scheduler;
class Simulation;

/// A part of a simulation that one thread drives: a clock, its pending events and a scheduler. A sequential run has
/// one.
class Partition {
public:
    Simulation& getSimulation() const { return *simulation_; }
    int getIndex() const { return index_; }
    FutureEventSet& getFES() const { return *events_; }
    Scheduler& getScheduler() const { return *scheduler_; }
    /// False if another process runs it. It then has no scheduler.
    bool isLocal() const { return scheduler_ != nullptr; }
    SimTime getTime() const { return now_; }
    /// How many of the model's events have begun here.
    std::uint64_t getEventNumber() const { return eventNumber_; }
    /// In the `sender` order, during the run: the key that an event for the current instant would get now. Such keys
    /// rise with each scheduling call, and are higher than the keys of all other events.
    OrderKey peekInstantKey() const { return ties_.peekInstantKey(); }
    /// How many scheduling calls have been made here. Moving a timer is one too.
    std::uint64_t countCalls() const { return ties_.countCalls(); }
    /// What countCalls() was in the sender's partition, just before the call that gave an event this key.
    std::uint64_t getCallOf(OrderKey key) const { return ties_.getCallOf(key); }

protected:
    Partition(Simulation& simulation, int index, std::unique_ptr<Scheduler> scheduler);
    ~Partition();

    SimTime now_;
    std::uint64_t eventNumber_ = 0;
    std::unique_ptr<FutureEventSet> events_;
    detail::TieBreaker ties_;
    std::unique_ptr<Scheduler> scheduler_;
    Simulation* simulation_;
    int index_;
};

}  // namespace tickwork
