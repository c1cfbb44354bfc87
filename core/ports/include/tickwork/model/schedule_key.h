#pragma once

#include <tickwork/detail/kernel_event.h>
#include <tickwork/model/fields.h>

#include <cstdint>

namespace tickwork {

namespace detail {
class KeyedEvents;
}

/// Names an event of `scheduleKeyedAt` or `scheduleKeyedAfter`, for the module that scheduled it. It is plain data, the
/// same under every scheduler, and safe to keep after the event.
class ScheduleKey {
public:
    /// False for a key that never had an event.
    explicit operator bool() const { return serial != 0; }
    friend bool operator==(ScheduleKey, ScheduleKey) = default;

private:
    friend class detail::KeyedEvents;

    std::uint64_t sender = 0;  ///< A hash of its path.
    std::uint64_t serial = 0;
    TICKWORK_FIELDS(sender, serial)
};

namespace detail {

/// Moves from the message.
ScheduleKey scheduleKeyed(Module& sender, Port& input, const EventKind& kind, SimTime time, Priority priority,
                          void* message);

}  // namespace detail
}  // namespace tickwork
