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
    /// For checkpoints of processes, which all call it between stepping calls. It gives the first process the bytes of
    /// all, by partition; and the others too if `isForAll`, or else nothing.
    std::function<std::vector<std::string>(std::string bytes, bool isForAll)> gather = {};
};

/// Where the partitions have stopped.
struct Standstill {
    SimTime time = {};  ///< Of the foremost.
    /// False if some still have earlier events to run. Otherwise all clocks are set to `time`.
    bool isEven = true;
    bool hasEnded = false;              ///< By endSimulation().
    std::uint64_t eventsElsewhere = 0;  ///< In other processes.
};

/// The partitions of a simulation: the seam for a scheduler that runs several.
class PartitionGroup {
public:
    /// Spreads the modules and their events over the partitions: at PreNetworkInitialize for processes, which then
    /// initialise just their own, and at PostNetworkInitialize for threads. Each stepping call then runs the loops side
    /// by side, and the schedulers keep them in step.
    virtual void split(const PartitionPlan& plan) = 0;
    /// After the split. Its scheduler takes the letters across.
    virtual PostOffice& getPost(const Partition& partition) = 0;

    /// The halt or the limit on CPU or wall time that is waiting for all partitions to stop at one point, if any; and
    /// the way to pass on one from another process.
    virtual std::optional<StopReason> getStopRequest() const = 0;
    virtual void requestStop(StopReason reason) = 0;
    /// Each partition's scheduler calls this before it lets its loop return.
    virtual void settle(const Standstill& standstill) = 0;
    /// False if the program has no call of endSimulation() in it.
    static bool mayModulesEnd();

    /// For processes, at PostNetworkFinish: the fingerprint is the sum of their shares.
    virtual std::uint64_t getFingerprintShare() const = 0;
    virtual void addFingerprintShare(std::uint64_t share) = 0;
    /// Likewise the parameters that have changed, for the process that writes the results.
    virtual std::string getParameterShare() const = 0;
    virtual void addParameterShare(std::string_view share) = 0;

protected:
    ~PartitionGroup() = default;
};

}  // namespace tickwork
