#pragma once

#include <tickwork/extension/event.h>

#include <cstddef>
#include <string>

namespace tickwork {
class Partition;
class ProcessRef;
}  // namespace tickwork

// Events in words, for logs, traces and the debugging tools. A message's text is cut after `limit` bytes.
namespace tickwork::detail {

inline constexpr std::size_t usualMessageLength = 200;

/// False for a stop, and for the kernel's other events that have no number.
bool isModelEvent(const Event& event);
/// The process that one of the model's events resumes. Empty for a message or a timer.
ProcessRef findProcessOf(const Event& event);
/// Empty if the event carries nothing.
std::string nameOfMessageType(Event& event);
/// "Packet{bytes: 3}", "int 7", or the name of a type without fields. Empty if the event carries nothing.
std::string describeMessageOf(Event& event, std::size_t limit = usualMessageLength);
/// What the event is for: "in[2]", "timer retry", "process visit".
std::string nameHandler(const Event& event);
/// ", which waited for Net.doctors" if the event resumes a process that stood in a line. Otherwise it is empty.
std::string describeEndedWait(Event& event);
/// What the event is for and what it brings: "in[2]: int 7", "process visit, which waited for Net.doctors".
std::string describeHandling(Event& event, std::size_t limit = usualMessageLength);
/// "sends int 7 to Net.sink.in, due at 1s".
std::string describeSending(Event& delivery, std::size_t limit = usualMessageLength);
/// "#12  t=1s", or "#12 of partition 1  t=1s".
std::string describeMoment(const Partition& partition);
/// "#12  t=1s  Net.sink (Sink)  in: int 7", for the event that is starting.
std::string describeStartingEvent(Event& event, const Partition& partition, std::size_t limit = usualMessageLength);

}  // namespace tickwork::detail
