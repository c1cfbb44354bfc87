#include <tickwork/schedulers/wall_clock.h>

namespace tickwork {

bool WallClock::spinUntil(Wait& wait, std::optional<TimePoint> deadline) {
    // A look at the descriptors is a system call, which would make the event late if it began just before the deadline.
    constexpr std::chrono::microseconds longestLook{5};
    const TimePoint end = deadline.value_or(TimePoint::max());
    for (TimePoint time = now(); time < end; time = now()) {
        if (wait.isInterrupted(time + longestLook < end)) return false;
    }
    return true;
}

}  // namespace tickwork
