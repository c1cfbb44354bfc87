#pragma once

#include <tickwork/extension/partition_group.h>

#include "fingerprint.h"
#include "listeners.h"
#include "network.h"

namespace tickwork::detail {

/// Owns the partitions of a run, and runs their loops.
class Partitions final : public PartitionGroup {
public:
    /// Makes the first, with the configured scheduler.
    Partitions(Network& network, Listeners& listeners, Fingerprint* fingerprint);

    /// The one that the calling thread of a stepping call runs.
    ModelPartition& getMain() const { return *main_; }
    ModelPartition& at(int index) const { return *partitions_.at(index); }
    /// That of the calling thread.
    Partition& getCurrent() const { return areApart_ ? findCurrent() : *main_; }
    /// Those whose state the calling thread may read.
    void forEach(const std::function<void(ModelPartition&)>& visit) const;
    /// While they stand still, that of the foremost.
    SimTime getTime() const;
    std::uint64_t countEvents() const;
    /// "in module Net.a, " if the code of one is running.
    std::string describeModule() const;
    /// For a catch block: the place of its error.
    std::string describeEvent() const;

    /// Initialises the modules that this process runs.
    void initialize();
    StopReason run(std::optional<SimTime> target, bool isIdleAlike = false);
    struct Outcome {
        StopReason reason;
        bool isPaused;
    };
    /// As run(), for a loop that may be asked to pause. All processes get the same outcome.
    Outcome runTogether(std::optional<SimTime> target, bool isIdleAlike);
    /// False if a stop has left some partitions with events before the current time.
    bool isEven() const { return standstill_.isEven; }
    /// Every process calls these two. Only the first gets anything from gather().
    std::vector<std::string> gather(std::string bytes, bool isForAll = false);
    template <class T>
    std::vector<T> hearAll(const T& own) {
        std::string bytes;
        encode(bytes, own);
        std::vector<T> all;
        for (std::string_view each : gather(std::move(bytes), true)) all.push_back(decode<T>(each));
        return all;
    }
    /// A checkpoint has brought the events that the first partition counts.
    void noteRestored() { eventsAtStart_ = main_->getEventNumber(); }

    /// For the end: moves all modules back to one partition, so that each of them notices when the ports of any other
    /// go.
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
    StopReason runApart(std::optional<SimTime> target, bool isIdleAlike);

    Network& network_;
    Listeners& listeners_;
    Fingerprint* fingerprint_;
    std::vector<std::unique_ptr<ModelPartition>> partitions_;  ///< By index.
    ModelPartition* main_;
    bool areApart_ = false;  ///< Their loops are running side by side.
    Standstill standstill_;
    bool mayPause_ = false;
    std::uint64_t eventsAtStart_ = 0;
    decltype(PartitionPlan::gather) gather_;
};

}  // namespace tickwork::detail
