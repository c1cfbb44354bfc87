#include "event_text.h"

#include <tickwork/embedding/simulation.h>
#include <tickwork/model/port.h>
#include <tickwork/model/wait_queue.h>

namespace tickwork::detail {
namespace {

/// Null unless the event resumes a process that waited in a queue. Other kinds of wait keep no record once they end.
const Waiter* findPlaceInLine(const Event& event) {
    if (event.getMember() != nullptr) return nullptr;
    const auto& process = static_cast<const Coroutine&>(*KernelEvent::of(event).getTarget());
    return dynamic_cast<const WaitQueue::Place*>(process.getWaiter());
}

}  // namespace

bool isModelEvent(const Event& event) { return !KernelEvent::of(event).has(KernelEvent::Uncounted); }

ProcessRef findProcessOf(const Event& event) {
    return ProcessRef{event.getMember() == nullptr ? static_cast<Coroutine*>(KernelEvent::of(event).getTarget())
                                                   : nullptr};
}

std::string nameOfMessageType(Event& event) {
    const MessageType* type = event.getMessage().type;
    return type == nullptr || *type->info == typeid(Nothing) ? std::string{} : type->getName();
}

std::string describeMessageOf(Event& event, std::size_t limit) {
    std::string type = nameOfMessageType(event);
    const MessageView message = event.getMessage();
    if (type.empty() || message.type->shape == nullptr) return type;
    const FieldKind kind = message.type->shape->kind;
    if (kind == FieldKind::Record) return type + message.str(limit);
    // An opaque value names its type itself, and the name of a container says less than its contents.
    return kind < FieldKind::String ? type + ' ' + message.str(limit) : message.str(limit);
}

std::string nameHandler(const Event& event) {
    const Member* member = event.getMember();
    if (member == nullptr) return "process " + event.getName();
    const bool isNamedTimer = member->getKind() == MemberKind::Timer && member->getName() != "timer";
    return isNamedTimer ? "timer " + event.getName() : event.getName();
}

std::string describeEndedWait(Event& event) {
    const Waiter* place = findPlaceInLine(event);
    return place != nullptr ? ", which waited for " + place->describe() : "";
}

std::string describeHandling(Event& event, std::size_t limit) {
    std::string text = nameHandler(event) + describeEndedWait(event);
    if (const std::string message = describeMessageOf(event, limit); !message.empty()) text += ": " + message;
    return text;
}

std::string describeSending(Event& delivery, std::size_t limit) {
    const std::string message = describeMessageOf(delivery, limit);
    return fmt::format("sends {}to {}.{}, due at {}", message.empty() ? "" : message + ' ',
                       delivery.getModule()->getFullPath(), delivery.getName(), delivery.getArrivalTime());
}

std::string describeMoment(const Partition& partition) {
    const bool isParallel = partition.getSimulation().getPartitionCount() > 1;
    return fmt::format("#{}{}  t={}", partition.getEventNumber(),
                       isParallel ? fmt::format(" of partition {}", partition.getIndex()) : "",
                       partition.getSimulation().getConfig().formatTime(partition.getTime().ticks()));
}

std::string describeStartingEvent(Event& event, const Partition& partition, std::size_t limit) {
    const Module& module = *event.getModule();
    return fmt::format("{}  {} ({})  {}", describeMoment(partition), module.getFullPath(), module.getClassName(),
                       describeHandling(event, limit));
}

}  // namespace tickwork::detail
