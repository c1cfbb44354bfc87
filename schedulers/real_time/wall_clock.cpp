#include <tickwork/schedulers/wall_clock.h>

#include <algorithm>
#include <typeinfo>

namespace tickwork {

bool WallClock::sleepUntil(Wait& wait, std::optional<TimePoint> deadline) {
    if (!deadline || typeid(*this) == typeid(WallClock)) return wait.sleepUntil(deadline);
    // Another clock may run faster than the one that the thread sleeps by, or be set. So it is read again on the way.
    constexpr std::chrono::nanoseconds longestNap = std::chrono::milliseconds{10};
    constexpr std::chrono::nanoseconds lastNap = std::chrono::microseconds{200};
    for (TimePoint time = now(); time < *deadline; time = now()) {
        const std::chrono::nanoseconds left = std::min(*deadline, time + 2 * longestNap) - time;
        if (!wait.sleepUntil(std::chrono::steady_clock::now() + (left > lastNap ? left / 2 : left))) return false;
    }
    return true;
}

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
