#pragma once

#include <tickwork/tickwork.h>

#include <atomic>
#include <functional>
#include <map>
#include <memory>

namespace support {

/// A wall clock that jumps to the end of every wait, so that a real-time run takes no time and is exact. It starts at
/// zero. Only a wait without a deadline, and with no action left, really waits.
class FakeClock : public tickwork::WallClock {
public:
    using Nanoseconds = std::chrono::nanoseconds;

    /// Gives a new clock to the simulation, which must have the real-time scheduler.
    static FakeClock& install(const tickwork::Simulation& simulation) {
        const auto clock = std::make_shared<FakeClock>();
        dynamic_cast<tickwork::RealTimeScheduler&>(*simulation.getScheduler()).setClock(clock);
        return *clock;
    }

    Nanoseconds elapsed() const { return elapsed_; }
    /// Lets time pass, as a slow handler or a pause does. Actions that fall due are run.
    void advance(Nanoseconds time) {
        const Nanoseconds end = elapsed() + time;
        while (runNextAction(end)) {
        }
        elapsed_ = end;
    }
    /// Stands for what another thread or a device does at that wall time.
    void at(Nanoseconds time, std::function<void()> action) { actions_.emplace(time, std::move(action)); }

    TimePoint now() const override { return TimePoint{elapsed()}; }
    bool sleepUntil(tickwork::Wait& wait, std::optional<TimePoint> deadline) override {
        ++sleeps;
        return passTime(wait, deadline ? std::optional{*deadline + oversleep} : std::nullopt);
    }
    bool spinUntil(tickwork::Wait& wait, std::optional<TimePoint> deadline) override {
        const Nanoseconds start = elapsed();
        const bool isDue = passTime(wait, deadline);
        spun += elapsed() - start;
        return isDue;
    }

    Nanoseconds oversleep{};  ///< How late every sleep ends.
    Nanoseconds spun{};
    int sleeps = 0;

private:
    bool runNextAction(Nanoseconds end) {
        if (actions_.empty() || actions_.begin()->first > end) return false;
        const auto next = actions_.extract(actions_.begin());
        elapsed_ = std::max(elapsed(), next.key());
        next.mapped()();
        return true;
    }

    bool passTime(tickwork::Wait& wait, std::optional<TimePoint> deadline) {
        const Nanoseconds end = deadline.value_or(TimePoint::max()).time_since_epoch();
        do {
            if (wait.isInterrupted()) return false;
        } while (runNextAction(end));
        if (!deadline) return wait.sleepUntil({});
        elapsed_ = std::max(elapsed(), end);
        return true;
    }

    std::atomic<Nanoseconds> elapsed_{};
    std::multimap<Nanoseconds, std::function<void()>> actions_;
};

}  // namespace support
