#include "outside_events.h"

#include <tickwork/embedding/simulation.h>

#include "network.h"

namespace tickwork::detail {

struct OutsideEvents::Payload {
    Duration period;
    AnyMessage message;
    std::shared_ptr<KeyState> key;
    OutsideEvents* owner;  ///< Null once the event has expired.
    bool isQuestion;
};

/// For the usual input, a number that comes once. Such an event fits one cache line, where the others take two.
struct OutsideEvents::SmallPayload {
    alignas(8) std::byte message[8];
    OutsideEvents* owner;

    static void execute(Event& event, Partition& partition) {
        const Finally release{[&] { partition.getPool().discard(event); }};
        partition.setCurrentModule(event.getModule());
        event.getPort()->receive(event.payload<SmallPayload>().message);
    }
    static void destroy(Event& event) { event.payload<SmallPayload>().owner->noteDone(); }
    static MessageView viewMessage(Event& event) {
        return {&event.getPort()->getMessageType(), event.payload<SmallPayload>().message};
    }
};

const EventKind OutsideEvents::smallKind{SmallPayload::execute, SmallPayload::destroy, SmallPayload::viewMessage,
                                         EventPool::sizeClassFor<SmallPayload>()};
const EventKind OutsideEvents::plainKind{execute, destroy, viewMessage, EventPool::sizeClassFor<Payload>()};
const EventKind OutsideEvents::keyedKind{execute, destroy, viewMessage, EventPool::sizeClassFor<Payload>()};

void OutsideEvents::schedule(PortKey port, SimTime time, Duration period, AnyMessage message,
                             std::shared_ptr<KeyState> key) {
    Port* target = partition_.getSimulation().getTree().getPorts().find(port);
    if (target == nullptr) {
        if (key) key->settle(KeyState::Status::Over);
        return noteDone();
    }
    if (const MessageView view = message.view();
        !key && period == Duration{} && view.type->isTrivial && view.type->size <= sizeof(SmallPayload::message)) {
        Event& event =
            partition_.getPool().make(smallKind, smallKind.sizeClass, target, time, {}, target->getEventTag());
        event.emplace<SmallPayload>(SmallPayload{{}, this});
        std::memcpy(event.payload<SmallPayload>().message, view.data, view.type->size);
        return partition_.schedule(event);
    }
    const bool isQuestion = target->getKind() == MemberKind::Query;
    if (isQuestion) ++questions_[port.slot];
    insert(*target, time, {period, std::move(message), std::move(key), this, isQuestion});
}

void OutsideEvents::insert(Port& port, SimTime time, Payload payload) {
    const EventKind& kind = payload.key ? keyedKind : plainKind;
    Event& event = partition_.getPool().make(kind, kind.sizeClass, &port, time, {}, port.getEventTag());
    if (payload.key) payload.key->event = &event;
    event.emplace<Payload>(std::move(payload));
    partition_.schedule(event);
}

void OutsideEvents::execute(Event& event, Partition& partition) {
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
    port.receive(message.view().data);
}

/// Frees all that the event holds, which may be long before it leaves the event set.
void OutsideEvents::expire(Event& event) {
    auto& payload = event.payload<Payload>();
    OutsideEvents* const owner = std::exchange(payload.owner, nullptr);
    if (owner == nullptr) return;
    if (const std::shared_ptr<KeyState> key = std::move(payload.key)) {
        key->event = nullptr;
        key->settle(KeyState::Status::Over);
    }
    if (payload.isQuestion && --owner->questions_[event.getPortSlot()] == 0)
        owner->questions_.erase(event.getPortSlot());
    owner->noteDone();
    payload.message = {};
}

void OutsideEvents::destroy(Event& event) {
    expire(event);
    std::destroy_at(&event.payload<Payload>());
}

MessageView OutsideEvents::viewMessage(Event& event) { return event.payload<Payload>().message.view(); }

void OutsideEvents::cancel(KeyState& key) {
    if (Event* event = key.event) {
        partition_.cancel(*event);
        expire(*event);
    }
}

void OutsideEvents::dropAll() {
    partition_.filterEvents([this](Event& event) {
        if (&event.getKind() != &smallKind && &event.getKind() != &plainKind && !isKeyed(event)) return true;
        partition_.getPool().discard(event);
        return false;
    });
}

bool OutsideEvents::isCancelled(Event& event) {
    const std::shared_ptr<KeyState>& key = event.payload<Payload>().key;
    return !key || key->status == KeyState::Status::Cancelled;
}

bool OutsideEvents::claim(Event& event) {
    const auto& payload = event.payload<Payload>();
    return payload.period == Duration{} ? payload.key->settle(KeyState::Status::Over) : !isCancelled(event);
}

}  // namespace tickwork::detail
