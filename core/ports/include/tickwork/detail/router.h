#pragma once

#include <tickwork/detail/kernel_partition.h>
#include <tickwork/detail/port_atlas.h>
#include <tickwork/extension/post_office.h>

#include <algorithm>

namespace tickwork::detail {

class PartitionBoundaries;

[[noreturn]] void throwOfAnotherSimulation(const Port& input);
[[noreturn]] void refuseRemoving(std::string_view portPath);

/// Takes the deliveries of one partition that need more than a place in its event set: those that are observed, those
/// for a collector or a carrier, and those for another partition.
class Router {
public:
    Router(KernelPartition& partition, const PartitionBoundaries& boundaries);

    /// The partition of a plain input, if that is known without a look at it; otherwise PortAtlas::unknown.
    int locate(const Port& input) const {
        if (atlas_ == nullptr) [[likely]] {
            return PortAtlas::unknown;
        }
        return atlas_->findPartition(input);
    }
    bool isRemote(int located) const { return located != PortAtlas::unknown && located != partition_.getIndex(); }
    /// True if an event for an input that was located there may be made without a look at that.
    bool sendsUnseen(int located) const {
        return post_.mayHold_ || located == unseenPartition_ || (schedulesAcross_ && isRemote(located));
    }
    /// For a port that is about to go: fills in what such events lack, and makes no more of them.
    void noteGoing(const Port& port);
    /// Throws if the input is another partition's, which does not expect messages for it, and so may delete it.
    void requireReachable(const Port& input) const;
    /// Takes a delivery that has its order key to the event set, or to the post if it is for another partition.
    void forward(int partition, KernelEvent& delivery) {
        partition == partition_.getIndex() ? partition_.getFES().insert(&delivery) : post_.post(partition, delivery);
    }
    /// A short cut for forward(), if the message can be encoded. False if it does not apply.
    bool tryPost(int partition, KernelEvent& delivery) { return post_.tryPost(partition, delivery); }
    void openPost(int partitions, Duration lookahead, bool spansProcesses) {
        post_.open(partitions, lookahead, spansProcesses);
    }
    PostOffice& getPost() { return post_; }
    /// Schedules any delivery.
    void dispatch(const Module& sender, KernelEvent& delivery);

    /// Differs between partitions, also those of different simulations, and is never zero. The entries of
    /// carriers have one of their own.
    std::uint32_t getHome(bool ofCarrier) const { return home_ + (ofCarrier ? 1 : 0); }
    /// True if a delivery to an input with this home needs nothing but a place in the event set.
    bool isPlainHome(std::uint32_t home) const { return home == plainHome_; }
    bool isObserved() const { return plainHome_ != home_; }
    /// Changes whenever routes that start here may have changed. Never zero.
    std::uint32_t getTopologyVersion() const { return topologyVersion_; }
    void noteTopologyChange() { topologyVersion_ = topologyVersion_ % UINT32_MAX + 1; }
    /// For taking over ports that have cached routes under the versions of another router.
    void continueFrom(const Router& other) {
        topologyVersion_ = std::max(topologyVersion_, other.topologyVersion_);
        noteTopologyChange();
    }
    /// Called when the observers or the boundaries have changed.
    void update();

private:
    void noteGoingAtBorder(const Port& port);

    const PortAtlas* atlas_ = nullptr;  ///< Null if the run is observed, or small and sequential.
    static constexpr int noPartition = -2;
    int unseenPartition_ = noPartition;
    bool hasLostChartedPort_ = false;
    std::uint32_t plainHome_;
    std::uint32_t topologyVersion_ = 1;
    std::uint32_t home_;
    bool schedulesAcross_ = false;
    KernelPartition& partition_;
    const PartitionBoundaries& boundaries_;
    PostOffice post_{partition_};
};

}  // namespace tickwork::detail
