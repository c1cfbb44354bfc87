#pragma once

#include <tickwork/config/config.h>
#include <tickwork/extension/lifecycle.h>
#include <tickwork/extension/observer.h>

#include <optional>
#include <vector>

namespace tickwork {
class Simulation;
}  // namespace tickwork

namespace tickwork::detail {

/// The lifecycle listeners of one simulation.
class Listeners {
public:
    void add(LifecycleListener& listener);
    void remove(LifecycleListener& listener);
    void clear();
    const std::vector<LifecycleListener*>& getAll() const { return all_; }
    void notify(LifecycleEvent event);
    /// Prints a listener's error in place of throwing it, for destructors and for a run that has failed already.
    void notifyQuietly(LifecycleEvent event) noexcept;

private:
    std::vector<LifecycleListener*> all_;
};

/// What all partitions of a run share, and every folder may read.
struct RunContext {
    /// Reads and checks the options on the length of the run.
    RunContext(Simulation& owner, Config settings);

    bool isSplit() const { return partitionCount > 1; }

    Simulation& simulation;
    const Config config;
    const std::uint64_t id;  ///< Differs between the simulations of a process.
    SimTime startTime;
    SimTime warmupEnd;
    std::optional<SimTime> timeLimit;
    std::optional<TieOrder> tieOrder;  ///< If none is asked for, the network decides when it is initialised.
    int partitionCount = 1;
    std::vector<EventObserver*> observers;
};

}  // namespace tickwork::detail
