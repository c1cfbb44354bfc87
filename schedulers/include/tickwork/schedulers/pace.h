#pragma once

#include <tickwork/model/time.h>

#include <algorithm>
#include <chrono>

namespace tickwork::detail {

/// Ties simulated time to the wall clock. Every instant is computed from the one base, to the nearest nanosecond, so
/// rounding never adds up. A long double holds every count of nanoseconds that the clock has.
struct Pace {
    using TimePoint = std::chrono::steady_clock::time_point;

    /// TimePoint::max() for a time beyond the clock's range, which is about 292 years.
    TimePoint toWallTime(SimTime time) const {
        const Ticks ticks = time.ticks() - simBase.ticks();
        const auto narrow = static_cast<std::int64_t>(ticks);  // Converts without a library call.
        const auto offset = narrow == ticks ? static_cast<long double>(narrow) : static_cast<long double>(ticks);
        const long double count = wallBase.time_since_epoch().count() + offset / (1000.0L * scaling);
        if (count >= 0x1p63L - 1) return TimePoint::max();
        return TimePoint{std::chrono::nanoseconds{
            static_cast<std::int64_t>(std::max(count + (count < 0 ? -0.5L : 0.5L), -0x1p63L))}};
    }

    SimTime toSimTime(TimePoint time) const {
        const long double ticks = std::clamp((time - wallBase).count() * 1000.0L * scaling + 0.5L, 0.0L, 0x1p120L);
        return simBase +
               Duration::fromTicks(ticks < 0x1p63L ? static_cast<std::int64_t>(ticks) : static_cast<Ticks>(ticks));
    }

    TimePoint wallBase;
    SimTime simBase;
    double scaling = 1;
};

}  // namespace tickwork::detail
