#pragma once

#include "outside_events.h"

#include <memory>
#include <span>

namespace tickwork::detail {

/// A call of a handle or a key that has been accepted.
struct Call {
    enum class Type : std::uint8_t { Schedule, Inject, Cancel };

    SimTime time;  ///< An injection runs at the time of its admission, which may be later.
    Duration period;
    AnyMessage message;
    std::shared_ptr<KeyState> key;
    PortKey port;
    Type type = Type::Schedule;
};

/// The kinds of place in a run at which outside input enters the event set.
enum class Gap : std::uint8_t { BeforeStart, BeforeOwnCall, BetweenEvents };

/// Sees outside input as it enters, to record it or to supply it from a recording.
class InputTap {
public:
    virtual ~InputTap() = default;

    /// The loop has reached such a place, and is about to admit these calls, if there are any.
    virtual void admitting(Gap gap, std::span<Call> calls) = 0;
    /// The model itself has scheduled an event with this key.
    virtual void noteOwnKey(const std::shared_ptr<KeyState>& /*key*/) {}
};

}  // namespace tickwork::detail
