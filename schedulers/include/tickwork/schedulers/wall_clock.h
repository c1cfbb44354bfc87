#pragma once

#include <tickwork/extension/scheduler.h>

#include <chrono>
#include <optional>

namespace tickwork {

/// The monotonic clock, and the two ways to wait for it. A derived clock needs only now(), with any epoch and rate.
class WallClock {
public:
    using TimePoint = std::chrono::steady_clock::time_point;

    virtual ~WallClock() = default;

    /// Handles call this from their own threads.
    virtual TimePoint now() const { return std::chrono::steady_clock::now(); }
    /// Both wait without end if there is no deadline, and give false if `wait` was interrupted. A sleep may end late.
    virtual bool sleepUntil(Wait& wait, std::optional<TimePoint> deadline);
    virtual bool spinUntil(Wait& wait, std::optional<TimePoint> deadline);
};

}  // namespace tickwork
