#pragma once

#include <tickwork/detail/kernel_partition.h>

namespace tickwork::detail {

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
    /// In place of the sender's own partition.
    static constexpr int here = -1;

    /// For a sender in the input's own partition.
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

}  // namespace tickwork::detail
