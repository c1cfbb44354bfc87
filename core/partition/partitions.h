#pragma once

#include <tickwork/extension/partition_group.h>

#include "connections.h"
#include "fingerprint.h"

namespace tickwork::detail {

/// Owns the partitions of a run, and runs their loops.
class Partitions final : public PartitionGroup {
public:
    /// Makes the first, with the configured scheduler.
    Partitions(Network& network, Listeners& listeners, Fingerprint* fingerprint);

    /// The partition that runs on the thread which makes the stepping calls.
    RoutedPartition& getMain() const { return *main_; }
    RoutedPartition& at(int index) const { return *partitions_.at(index); }
    /// The partition of the calling thread.
    Partition& getCurrent() const { return areRunningInParallel_ ? findCurrent() : *main_; }
    /// Visits the partitions whose state the calling thread may read.
    void forEach(const std::function<void(RoutedPartition&)>& visit) const;
    /// Between stepping calls, this is the latest time that any partition has reached.
    SimTime getTime() const;
    std::uint64_t countEvents() const;
    /// Gives "in module Net.a, " if the code of a module is running, and otherwise an empty text.
    std::string describeModule() const;
    /// For a catch block: says in which module, at what time and in which event the error came.
    std::string describeEvent() const;

    /// Initialises the modules that this process runs.
    void initialize();
    StopReason run(std::optional<SimTime> target, bool staysWhenIdle = false);
    struct Outcome {
        StopReason reason;
        bool isPaused;
    };
    /// As run(), for a loop that may be asked to pause. All processes get the same outcome.
    Outcome runPausably(std::optional<SimTime> target, bool staysWhenIdle);
    /// False if a stop has left some partitions with events before the current time.
    bool isEven() const { return standstill_.isEven; }
    /// Every process calls these two. Unless `isForAll`, only the first process gets anything from gather().
    std::vector<std::string> gather(std::string bytes, bool isForAll = false);
    template <class T>
    std::vector<T> allGather(const T& own) {
        std::string bytes;
        encode(bytes, own);
        std::vector<T> all;
        for (std::string_view each : gather(std::move(bytes), true)) all.push_back(decode<T>(each));
        return all;
    }
    /// The first partition's event number has been set by a checkpoint.
    void noteRestored() { eventsAtStart_ = main_->getEventNumber(); }

    /// Before the modules are destroyed: moves them all back to one partition, so that each notices when a port of
    /// another goes.
    void rejoin();

    void split(const PartitionPlan& plan) override;
    PostOffice& getPost(const Partition& partition) override { return at(partition.getIndex()).router.getPost(); }
    std::optional<StopReason> getStopRequest() const override;
    void requestStop(StopReason reason) override;
    void settle(const Standstill& standstill) override;
    std::uint64_t getFingerprintShare() const override { return fingerprint_ != nullptr ? fingerprint_->getSum() : 0; }
    void addFingerprintShare(std::uint64_t share) override;
    std::string getParameterShare() const override;
    void addParameterShare(std::string_view share) override;

private:
    Partition& findCurrent() const;
    StopReason runInParallel(std::optional<SimTime> target, bool staysWhenIdle);

    Network& network_;
    Listeners& listeners_;
    Fingerprint* fingerprint_;
    std::vector<std::unique_ptr<RoutedPartition>> partitions_;  ///< By index.
    RoutedPartition* main_;
    bool areRunningInParallel_ = false;  ///< The loops of several partitions are running now.
    Standstill standstill_;
    bool mayPause_ = false;
    std::uint64_t eventsAtStart_ = 0;
    decltype(PartitionPlan::gather) gather_;
};

}  // namespace tickwork::detail
