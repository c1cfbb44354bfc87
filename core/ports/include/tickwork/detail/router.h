#pragma once

#include <tickwork/detail/port_atlas.h>
#include <tickwork/extension/post_office.h>
#include <tickwork/model/module.h>

#include <algorithm>

namespace tickwork {
class AnyInput;
}

namespace tickwork::detail {

struct Connections;
class PartitionBoundaries;

/// How a message gets into its event.
enum class Transfer : bool { Move, Copy };

/// The kind of event that delivers a message to a handler.
struct DeliveryKind : EventKind {
    const MessageType* type;
    void (*store)(KernelEvent& event, void* message, Transfer transfer);
    /// Calls the handler on a message that is in no event. Only a carrier has a use for the priority.
    void (*handle)(Part& input, void* message, Priority priority);
    /// A kind for the same type of message, which asks the input for its handler when the event runs.
    const DeliveryKind* lateBound;
    /// True for carriers and collectors: they take a message that is due now within the sender's event.
    bool isImmediate;
};

/// All that a sender must know about an input with a handler. With this it need not read the input, which in a large
/// network is seldom in the cache, and in a parallel run may be in another core's.
struct Destination {
    /// The value of `partition` for an input in the sender's own partition.
    static constexpr int here = -1;

    /// Gives the destination for a sender in the input's own partition.
    static Destination of(Port& input);

    /// Makes the event that delivers the message. The caller gives it an order key and a place.
    KernelEvent& makeDelivery(EventPool& pool, SimTime time, Priority priority, void* message,
                              Transfer transfer = Transfer::Move) const {
        KernelEvent& event = pool.make(*kind, kind->sizeClass, input, time, priority, tag);
        kind->store(event, message, transfer);
        return event;
    }

    Part* input = nullptr;
    const DeliveryKind* kind = nullptr;
    std::uint32_t tag = 0;  ///< The flags and the port's slot, as the event holds them.
    int partition = here;
};

/// Delivers the messages that the modules of one partition send. It has two ways to do so.
///
/// sendPlain() is inline. It makes an event and stores it, or posts it if it is for another partition. send() is the
/// general way, and also serves observers, carriers, collectors and copies for several targets. An output chooses
/// between the two when it makes its route, and keeps that route until the topology changes.
class Router {
public:
    Router(KernelPartition& partition, const PartitionBoundaries& boundaries);

    /// The destination of an input with a handler, for a sender in this partition.
    Destination findDestination(Port& input) const;
    /// True if sendPlain() can deliver to the destination.
    bool isPlain(const Destination& to) const { return plainTag_ == tag_ && !to.kind->isImmediate; }

    template <class T>
    [[gnu::always_inline]] void sendPlain(KernelPartition& partition, SenderRank sender, const Destination& to,
                                          SimTime time, Priority priority, T& message) {
        KernelEvent& delivery =
            partition.getPool().make(*to.kind, EventPool::sizeClassFor<T>(), to.input, time, priority, to.tag);
        delivery.emplace<T>(std::move(message));
        delivery.setOrderKey(partition.takeOrderKey(sender, time));
        to.partition == Destination::here ? partition.getFES().insert(&delivery) : post_.post(to.partition, delivery);
    }
    void send(const Module& sender, const Destination& to, SimTime time, Priority priority, void* message,
              Transfer transfer = Transfer::Move) {
        const bool isAtOnce = to.kind->isImmediate && to.partition == Destination::here && time == partition_.getTime();
        if (!isAtOnce) return sendInEvent(sender, to, time, priority, message, transfer);
        if (transfer == Transfer::Copy) return sendCopy(sender, to, priority, message);
        Module* const running = partition_.getCurrentModule();
        partition_.noteChange();
        partition_.setCurrentModule(to.input->getOwner());
        to.kind->handle(*to.input, message, priority);
        partition_.setCurrentModule(running);
    }
    /// send() for an input that was named in a scheduling call. One without a handler passes the message on.
    void sendTo(const Module& sender, AnyInput& input, SimTime time, Priority priority, void* message);

    // The last two steps of send(), for a caller that keeps track of the event.

    /// Gives the delivery its order key, and shows it to the observers.
    void announce(const Module& sender, KernelEvent& delivery);
    /// Stores the delivery, or posts it to another partition.
    void forward(int partition, KernelEvent& delivery) {
        partition == Destination::here ? partition_.getFES().insert(&delivery) : post_.post(partition, delivery);
    }

    // A scheduling call names its input, and so has no route. These three tell it which way to take.

    /// Gives Destination::partition for the input if the atlas knows it, and otherwise `unlocated`.
    int locate(const Port& input) const {
        if (atlas_ == nullptr) [[likely]] {
            return unlocated;
        }
        const int found = atlas_->findPartition(input);
        if (schedulesAcross_) return found != PortAtlas::unknown ? found : unlocated;
        return found == partition_.getIndex() ? Destination::here : unlocated;
    }
    static constexpr int unlocated = -2;
    /// The tag that this partition's inputs store. No other partition of any simulation has it, and it is never 0.
    std::uint32_t getPartitionTag() const { return tag_; }
    /// True if sendPlain() can deliver to an input that has this tag.
    bool isPlainTag(std::uint32_t tag) const { return tag == plainTag_; }
    /// Throws unless the modules of this partition may name the input in a scheduling call.
    void requireReachable(const Port& input) const;

    /// Changes whenever routes that start here may have changed. It is even, and never 0.
    std::uint32_t getTopologyVersion() const { return topologyVersion_; }
    void noteTopologyChange() { topologyVersion_ = std::max(topologyVersion_ + 2, 2U); }
    /// Prepares to take over the ports of another router, so that none of their old routes looks up to date.
    void continueFrom(const Router& other) { topologyVersion_ = std::max(topologyVersion_, other.topologyVersion_); }
    /// Called when the observers, the atlas or the partitions have changed.
    void update();
    /// Drops the events for a port that is about to be destroyed.
    void noteRemoving(const Port& port);

    PostOffice& getPost() { return post_; }
    /// Called when the network is split.
    void openPost(int partitions, Duration lookahead, bool spansProcesses, bool schedulesAcross) {
        post_.open(partitions, lookahead, spansProcesses, schedulesAcross);
    }
    void discardPost() { post_.discardAll(); }

private:
    void sendInEvent(const Module& sender, const Destination& to, SimTime time, Priority priority, void* message,
                     Transfer transfer);
    void checkAndSendTo(const Module& sender, Port& input, SimTime time, Priority priority, void* message);
    void sendCopy(const Module& sender, const Destination& to, Priority priority, void* message);

    const PortAtlas* atlas_ = nullptr;  ///< Null if the network has none, and while it is observed.
    std::uint32_t plainTag_;            ///< `tag_`, or while the run is observed a tag that no input has.
    std::uint32_t topologyVersion_ = 2;
    std::uint32_t tag_;
    bool schedulesAcross_ = false;
    KernelPartition& partition_;
    const PartitionBoundaries& boundaries_;
    PostOffice post_{partition_};
};

/// A partition with its router. Every Partition is one.
struct alignas(64) RoutedPartition final : ModelPartition {
    RoutedPartition(Network& whole, int index, std::unique_ptr<Scheduler> scheduler);

    Connections& connections;
    Router router;
};

inline Router& routerOf(const ModelPartition& partition) {
    return static_cast<RoutedPartition&>(const_cast<ModelPartition&>(partition)).router;
}
inline Router& routerOf(const Module& module) { return routerOf(partitionOf(module)); }

}  // namespace tickwork::detail
