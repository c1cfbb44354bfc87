// The events of handles, and their keys, in checkpoints.
#include "network.h"
#include "outside_interface.h"

#include <algorithm>

namespace tickwork {

std::uint64_t EventKey::getId() const { return state_ ? state_->id : 0; }

void EventKey::saveLink(StateWriter& out) const { out.writeCount(state_ && state_->isPending() ? state_->id : 0); }

void EventKey::restoreLink(StateReader& in) {
    const std::uint64_t id = in.readCount();
    state_ = id != 0 ? detail::OutsideInterface::of(in.getNetwork()).getInbox().restoreKey(id) : nullptr;
}

EventKey SchedulerHandle::findRestoredKey(std::uint64_t id) const { return EventKey{inbox_->findRestoredKey(id)}; }

namespace detail {

std::shared_ptr<KeyState> Inbox::restoreKey(std::uint64_t id) {
    const Lock lock = acquire();
    std::shared_ptr<KeyState>& key = restoredKeys_[id];
    if (!key) {
        key = std::make_shared<KeyState>();
        key->inbox = weak_from_this();
        key->id = id;
        key->status = KeyState::Status::Over;  // until its event turns up
    }
    return key;
}

std::shared_ptr<KeyState> Inbox::findRestoredKey(std::uint64_t id) {
    const Lock lock = acquire();
    const auto found = restoredKeys_.find(id);
    return found != restoredKeys_.end() ? found->second : nullptr;
}

void Inbox::saveCounts(StateWriter& out) {
    const Lock lock = acquire();
    if (hasDroppedEvents_)
        out.refuse("events of a handle were dropped when the run reached its limit; use checkpoint-at");
    if (const std::optional<std::string> party = parties_ ? parties_->findActiveParty() : std::nullopt) {
        out.refuse(fmt::format("the party '{}' holds time or has input waiting, and a party cannot be saved", *party));
    }
    out.writeCount(accepted_);
    out.writeCount(ownCalls_);
}

void Inbox::restoreCounts(StateReader& in) {
    const Lock lock = acquire();
    const std::uint64_t accepted = in.readCount(UINT64_MAX / 4);
    accepted_ += accepted;
    events_.skipDone(accepted);
    ownCalls_ = in.readCount(UINT64_MAX / 4);
}

void Inbox::jumpTo(SimTime time) {
    const Lock lock = acquire();
    for (const Call& call : calls_) {
        if (call.type != Call::Type::Schedule || call.time > time) continue;
        throw Error(
            fmt::format("a handle has scheduled an event for t={}, and the run goes on from t={}", call.time, time));
    }
    publish(time, SimTime::never());
}

void Inbox::saveEvent(KernelEvent& event, StateWriter& out) {
    const auto [period, key] = OutsideEvents::describe(event);
    out.writePort(*event.getPort());
    out.writeDue(event.getArrivalTime(), {}, event.getOrderKey());
    out.write(period);
    out.writeCount(key != nullptr ? key->id : 0);
    out.writeMessage(event.getMessage());
}

void Inbox::restoreEvent(StateReader& in) {
    Port* port = in.readPort();
    const StateReader::Due due = in.readDue();
    const auto period = in.take<Duration>();
    const std::uint64_t id = in.readCount();
    StateReader::require(port != nullptr &&
                         (port->getKind() == MemberKind::Input || port->getKind() == MemberKind::Query));
    const MessageType& type = port->getMessageType();
    StateReader::require(type.shape != nullptr && period >= Duration{} &&
                         (period == Duration{} || type.copy != nullptr));
    AnyMessage message = AnyMessage::decode(type, in.bytes);
    std::shared_ptr<KeyState> key = id != 0 ? restoreKey(id) : nullptr;
    if (key) {
        StateReader::require(key->event == nullptr);
        key->status = KeyState::Status::Pending;
        if (isReplay_) input_.remember(key);
    }
    // It is among the accepted ones already.
    events_.skipDone(-std::uint64_t{1});
    events_.restore(*port, due.time, due.order, period, std::move(message), std::move(key));
}

}  // namespace detail
}  // namespace tickwork
