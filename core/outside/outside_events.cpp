#include "outside_events.h"

#include "connections.h"

namespace tickwork::detail {

struct OutsideEvents::Payload {
    Duration period;
    AnyMessage message;
    std::shared_ptr<KeyState> key;
    OutsideEvents* owner;  ///< Null once the event has expired.
    bool isQuestion;
};

/// The payload of the usual input, a single number. Such an event fits one cache line, where the others take two.
struct OutsideEvents::SmallPayload {
    alignas(8) std::byte message[8];
    OutsideEvents* owner;

    static void execute(KernelEvent& event, KernelPartition& partition) {
        const Finally release{[&] { partition.getPool().discard(event); }};
        partition.setCurrentModule(event.getModule());
        PortAccess::receive(*event.getPort(), event.payload<SmallPayload>().message);
    }
    static void destroy(KernelEvent& event) { event.payload<SmallPayload>().owner->noteDone(); }
    static MessageView viewMessage(KernelEvent& event) {
        return {&event.getPort()->getMessageType(), event.payload<SmallPayload>().message};
    }
};

const EventKind OutsideEvents::smallKind{SmallPayload::execute, SmallPayload::destroy, SmallPayload::viewMessage,
                                         EventPool::sizeClassFor<SmallPayload>()};
const EventKind OutsideEvents::plainKind{execute, destroy, viewMessage, EventPool::sizeClassFor<Payload>()};
const EventKind OutsideEvents::keyedKind{execute, destroy, viewMessage, EventPool::sizeClassFor<Payload>()};

void OutsideEvents::schedule(PortKey port, SimTime time, Duration period, AnyMessage message,
                             std::shared_ptr<KeyState> key) {
    Port* target = static_cast<RoutedPartition&>(partition_).connections.ports.find(port);
    if (target == nullptr) {
        if (key) key->settle(KeyState::Status::Over);
        return noteDone();
    }
    if (const MessageView view = message.view();
        !key && period == Duration{} && view.type->isTrivial && view.type->size <= sizeof(SmallPayload::message)) {
        KernelEvent& event = partition_.getPool().make(smallKind, smallKind.sizeClass, target, time, {},
                                                       PortAccess::getEventTag(*target));
        event.emplace<SmallPayload>(SmallPayload{{}, this});
        std::memcpy(event.payload<SmallPayload>().message, view.data, view.type->size);
        return partition_.schedule(partition_.getTies().getOutsideRank(), event);
    }
    const bool isQuestion = target->getKind() == MemberKind::Query;
    insert(*target, time, {period, std::move(message), std::move(key), this, isQuestion});
}

KernelEvent& OutsideEvents::make(Port& port, SimTime time, Payload payload) {
    const EventKind& kind = payload.key ? keyedKind : plainKind;
    KernelEvent& event =
        partition_.getPool().make(kind, kind.sizeClass, &port, time, {}, PortAccess::getEventTag(port));
    if (payload.key) payload.key->event = &event;
    if (payload.isQuestion) questions_[port.getKey().slot].insert(&event);
    event.emplace<Payload>(std::move(payload));
    return event;
}

void OutsideEvents::insert(Port& port, SimTime time, Payload payload) {
    partition_.schedule(partition_.getTies().getOutsideRank(), make(port, time, std::move(payload)));
}

void OutsideEvents::restore(Port& port, SimTime time, OrderKey order, Duration period, AnyMessage message,
                            std::shared_ptr<KeyState> key) {
    KernelEvent& event =
        make(port, time, {period, std::move(message), std::move(key), this, port.getKind() == MemberKind::Query});
    event.setOrderKey(order);
    partition_.getFES().insert(&event);
}

std::pair<Duration, const KeyState*> OutsideEvents::describe(KernelEvent& event) {
    if (&event.getKind() == &smallKind) return {};
    return {event.payload<Payload>().period, event.payload<Payload>().key.get()};
}

void OutsideEvents::execute(KernelEvent& event, KernelPartition& partition) {
    const Finally release{[&] { partition.getPool().discard(event); }};
    auto& payload = event.payload<Payload>();
    Port& port = *event.getPort();
    partition.setCurrentModule(port.getOwner());

    const bool repeats = payload.period != Duration{} && payload.period != Duration::never();
    AnyMessage message = repeats ? AnyMessage::copyFrom(payload.message.view()) : std::move(payload.message);
    if (repeats) {
        const SimTime next = partition.after(payload.period);
        OutsideEvents& owner = *payload.owner;
        owner.insert(port, next, std::exchange(payload, {}));
    } else {
        expire(event);
    }
    PortAccess::receive(port, message.view().data);
}

/// Frees all that the event holds, which may be long before it leaves the event set.
void OutsideEvents::expire(KernelEvent& event) {
    auto& payload = event.payload<Payload>();
    OutsideEvents* const owner = std::exchange(payload.owner, nullptr);
    if (owner == nullptr) return;
    if (const std::shared_ptr<KeyState> key = std::move(payload.key)) {
        key->event = nullptr;
        key->settle(KeyState::Status::Over);
    }
    if (payload.isQuestion) {
        const auto pending = owner->questions_.find(event.getPortSlot());
        pending->second.erase(&event);
        if (pending->second.empty()) owner->questions_.erase(pending);
    }
    owner->noteDone();
    payload.message = {};
}

void OutsideEvents::destroy(KernelEvent& event) {
    expire(event);
    std::destroy_at(&event.payload<Payload>());
}

MessageView OutsideEvents::viewMessage(KernelEvent& event) { return event.payload<Payload>().message.view(); }

void OutsideEvents::cancel(KeyState& key) {
    if (KernelEvent* event = key.event) {
        partition_.cancel(*event);
        expire(*event);
    }
}

void OutsideEvents::dropQuestionsFor(std::uint32_t slot) {
    while (questions_.contains(slot)) expire(**questions_.at(slot).begin());
}

void OutsideEvents::dropAll() { partition_.discard(isOutside); }

bool OutsideEvents::isCancelled(KernelEvent& event) {
    const std::shared_ptr<KeyState>& key = event.payload<Payload>().key;
    return !key || key->status == KeyState::Status::Cancelled;
}

bool OutsideEvents::claim(KernelEvent& event) {
    const auto& payload = event.payload<Payload>();
    return payload.period == Duration{} ? payload.key->settle(KeyState::Status::Over) : !isCancelled(event);
}

}  // namespace tickwork::detail
