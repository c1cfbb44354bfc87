#pragma once

#include <tickwork/embedding/stop_reason.h>
#include <tickwork/extension/post_office.h>
#include <tickwork/extension/scheduler.h>

#include <string>
#include <string_view>
#include <vector>

namespace tickwork {

/// How a scheduler divides a network; see PartitionGroup::split.
struct PartitionPlan {
    int count;
    std::function<int(const Module&)> partitionOf;
    /// A message that would cross in less time is refused.
    Duration lookahead;
    /// Makes the scheduler of each partition but the first.
    std::function<std::unique_ptr<Scheduler>(int partition)> makeScheduler;
    /// Set if this process runs just that partition, and other processes run the rest.
    std::optional<int> onlyPartition = {};
    /// Modules may schedule directly to the inputs of other partitions, so none of those may be deleted.
    bool schedulesAcross = false;
    /// Needed for checkpoints under MPI. All processes call it between stepping calls. The first process gets the bytes
    /// of all, in the order of their partitions. The others get them too if `isForAll`, and otherwise nothing.
    std::function<std::vector<std::string>(std::string bytes, bool isForAll)> gather = {};
};

/// Where the partitions have stopped.
struct Standstill {
    SimTime time = {};  ///< The latest time that any partition has reached.
    /// False if some still have earlier events to run. Otherwise all clocks are set to `time`.
    bool isEven = true;
    bool hasEnded = false;              ///< A module has called endSimulation().
    std::uint64_t eventsElsewhere = 0;  ///< The number of events that other processes have run.
};

/// The partitions of a simulation, as a scheduler that runs several of them sees them.
class PartitionGroup {
public:
    /// Spreads the modules and their events over the partitions: at PreNetworkInitialize for processes, which then
    /// initialise just their own, and at PostNetworkInitialize for threads. Each stepping call then runs the loops side
    /// by side, and the schedulers keep them in step.
    virtual void split(const PartitionPlan& plan) = 0;
    /// Valid after the split. The partition's scheduler takes the messages to the other partitions.
    virtual PostOffice& getPost(const Partition& partition) = 0;

    /// Gives the halt, or the limit on CPU or wall time, that waits for all partitions to stop at one point.
    /// requestStop() passes on such a request from another process.
    virtual std::optional<StopReason> getStopRequest() const = 0;
    virtual void requestStop(StopReason reason) = 0;
    /// Each partition's scheduler calls this before it lets its loop return.
    virtual void settle(const Standstill& standstill) = 0;

    /// Under MPI, at PostNetworkFinish: the fingerprint is the sum of the shares of all processes.
    virtual std::uint64_t getFingerprintShare() const = 0;
    virtual void addFingerprintShare(std::uint64_t share) = 0;
    /// Likewise, the process that writes the results collects the parameters that have changed in the others.
    virtual std::string getParameterShare() const = 0;
    virtual void addParameterShare(std::string_view share) = 0;

protected:
    ~PartitionGroup() = default;
};

}  // namespace tickwork
