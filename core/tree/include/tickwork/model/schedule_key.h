#pragma once

#include <tickwork/detail/kernel_event.h>
#include <tickwork/model/fields.h>

#include <cstdint>

namespace tickwork {

/// Names an event of `scheduleKeyedAt` or `scheduleKeyedAfter`, for the module that scheduled it. It is plain data, the
/// same under every scheduler, and safe to keep after the event.
class ScheduleKey {
public:
    ScheduleKey() = default;
    ScheduleKey(std::uint64_t senderHash, std::uint64_t number) : sender(senderHash), serial(number) {}

    /// A hash of the path of the module that scheduled the event.
    std::uint64_t getSender() const { return sender; }
    /// Counts the keyed events of that module, from 1.
    std::uint64_t getSerial() const { return serial; }
    /// False for a key that never had an event.
    explicit operator bool() const { return serial != 0; }
    friend bool operator==(ScheduleKey, ScheduleKey) = default;

private:
    std::uint64_t sender = 0;
    std::uint64_t serial = 0;
    TICKWORK_FIELDS(sender, serial)
};

namespace detail {

/// Moves from the message.
ScheduleKey scheduleKeyed(Module& sender, Port& input, SimTime time, Priority priority, void* message);

}  // namespace detail
}  // namespace tickwork
