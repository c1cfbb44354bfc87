#include "keyed_events.h"

#include <tickwork/config/error.h>
#include <tickwork/extension/event_hash.h>

#include "connections.h"

#include <algorithm>

namespace tickwork {
namespace detail {

KeyedEvents::KeyedEvents(const Module& sender)
    : sender_(sender), identity_(hashText(extrasOf(sender).incarnation, sender.getFullPath())) {}

KeyedEvents::Entry KeyedEvents::describe(KernelEvent& delivery, std::uint64_t serial, bool isLocal) {
    return {delivery.getArrivalTime(),
            serial,
            isLocal ? &delivery : nullptr,
            &delivery.getKind(),
            static_cast<std::uint32_t>(delivery.getOrderKey()),
            delivery.getPort()->getKey()};
}

ScheduleKey KeyedEvents::add(const Destination& to, KernelEvent& delivery) {
    if (entries_.size() >= clearAt_) {
        constexpr std::size_t tooFewToMatter = 16;
        std::erase_if(entries_, [this](const Entry& entry) { return !mayBePending(entry); });
        clearAt_ = 2 * entries_.size() + tooFewToMatter;
    }
    Router& router = routerOf(sender_);
    router.announce(sender_, delivery);
    const Entry entry = describe(delivery, lastSerial_ + 1, to.partition == Destination::here);
    router.forward(to.partition, delivery);
    entries_.push_back(entry);
    return {identity_, ++lastSerial_};
}

bool KeyedEvents::mayBePending(const Entry& entry) const {
    if (entry.time < sender_.simTime() || entry.time == SimTime::never()) return false;
    const KernelEvent* event = entry.event;
    if (event == nullptr) return true;
    const Port* target = connectionsOf(sender_).ports.find(entry.target);
    if (target == nullptr || entry.time > sender_.simTime()) return target != nullptr;
    // The event's block may have been freed, which overwrites the target, or may now hold any other event.
    return event->getTarget() == target && &event->getKind() == entry.kind && !event->has(KernelEvent::Dead) &&
           event->getArrivalTime() == entry.time && static_cast<std::uint32_t>(event->getOrderKey()) == entry.call;
}

KeyedEvents::Entry* KeyedEvents::findPending(ScheduleKey key) {
    if (!key) return nullptr;
    if (key.getSender() != identity_) {
        throw Error(fmt::format("{} uses the key of another module's event; only the module that scheduled it can",
                                sender_.getFullPath()));
    }
    const auto entry = std::ranges::lower_bound(entries_, key.getSerial(), {}, &Entry::serial);
    if (entry == entries_.end() || entry->serial != key.getSerial() || !mayBePending(*entry)) return nullptr;
    if (entry->event != nullptr) return &*entry;
    throw Error(
        fmt::format("{} cannot cancel or look at its event for t={}, which is for an input in another partition; give "
                    "both modules the same partition-id",
                    sender_.getFullPath(), entry->time));
}

bool KeyedEvents::cancel(ScheduleKey key) {
    Entry* entry = findPending(key);
    if (entry == nullptr) return false;
    partitionOf(sender_).cancel(*entry->event);
    entry->time = SimTime::never();
    return true;
}

void KeyedEvents::noteSplit() {
    std::erase_if(entries_, [this](const Entry& entry) { return !mayBePending(entry); });
    for (Entry& entry : entries_) {
        if (entry.event != nullptr && &entry.event->getModule()->getPartition() != &sender_.getPartition())
            entry.event = nullptr;
    }
}

void KeyedEvents::save(StateWriter& out) const {
    std::vector<Entry> pending = entries_;
    std::erase_if(pending, [this](const Entry& entry) { return !mayBePending(entry); });
    out.writeCount(lastSerial_);
    out.writeCount(pending.size());
    for (const Entry& entry : pending) {
        out.writeCount(entry.serial);
        out.write(entry.event != nullptr);
        entry.event != nullptr ? out.writeDelivery(*entry.event) : out.write(entry.time);
    }
}

void KeyedEvents::restore(StateReader& in) {
    lastSerial_ = in.readCount();
    for (std::size_t count = in.readLength(); count > 0; --count) {
        const std::uint64_t serial = in.readCount(lastSerial_);
        if (!in.take<bool>()) {
            entries_.push_back({in.take<SimTime>(), serial, nullptr, nullptr, 0, {}});
            continue;
        }
        KernelEvent* event = in.readDelivery();
        StateReader::require(event != nullptr);
        event->setKind(*Destination::of(*event->getPort()).kind->lateBound);
        entries_.push_back(describe(*event, serial, true));
    }
}

namespace {

KeyedEvents& keyedEventsOf(const Module& module) { return extensionOf<KeyedEvents>(module, module); }

}  // namespace

ScheduleKey scheduleKeyed(Module& sender, Port& input, SimTime time, Priority priority, void* message) {
    if (!input.hasHandler()) {
        throw Error(fmt::format("a keyed event is for one handler, and {} has none; name the input that it leads to",
                                input.getFullPath()));
    }
    ModelPartition& partition = partitionOf(sender);
    detail::routerOf(partition).requireReachable(input);
    Destination to = detail::routerOf(partition).findDestination(input);
    to.kind = to.kind->lateBound;  // An event of this kind marks itself when it begins.
    return keyedEventsOf(sender).add(to, to.makeDelivery(partition.getPool(), time, priority, message));
}

}  // namespace detail

bool Module::cancelEvent(ScheduleKey key) { return detail::keyedEventsOf(*this).cancel(key); }

bool Module::isEventPending(ScheduleKey key) const { return detail::keyedEventsOf(*this).isPending(key); }

}  // namespace tickwork
