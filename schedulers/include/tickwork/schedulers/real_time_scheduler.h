#pragma once

#include <tickwork/schedulers/lateness.h>
#include <tickwork/schedulers/pace.h>
#include <tickwork/schedulers/sequential_scheduler.h>
#include <tickwork/schedulers/thread_settings.h>
#include <tickwork/schedulers/wall_clock.h>

#include <atomic>
#include <memory>
#include <optional>

namespace tickwork {

/// Runs each event when the wall clock reaches it, and keeps count of how late it was.
///
/// Time that is spent in initialisation or halted is not lag, and a series of step() or runUntil() calls keeps one base
/// time. With `realtimescheduler-start-at`, only the live part counts for lateness. The scalar `lateness:late` says how
/// many of the `lateness:count` events were past `lateness:tolerance`.
///
/// The adaptive wait sleeps, and then spins through a margin that it learns from recent wake-ups, of at most 150 us. A
/// real-time priority needs `CAP_SYS_NICE` or `ulimit -r`. The thread gets its CPUs and its priority back at a halt and
/// at the end of the run.
class RealTimeScheduler : public SequentialScheduler {
public:
    using TimePoint = WallClock::TimePoint;

    Event* takeNextEvent() override;
    void putBackEvent(Event* event) override;

    void setSimulation(Simulation* simulation) override;
    void startRun() override;
    void executionResumed() override;
    void endRun() override;
    void lifecycleEvent(LifecycleEvent event) override;
    std::string str() const override;
    std::string getSummary() const override;

    /// Replaces the monotonic clock. Call it while the simulation is not running.
    void setClock(std::shared_ptr<WallClock> clock);
    /// Changes the speed from the current time on; 2 is twice as fast as the wall clock. Lag past the tolerance is
    /// forgiven. 1e9 or more is a fast-forward, in which no event counts as late. Both are safe in a handler and on any
    /// thread.
    void setScaling(double scaling);
    double getScaling() const { return scaling_; }
    /// When that time is due, as things stand; TimePoint::max() if it is beyond the clock's range.
    TimePoint getWallTime(SimTime time) const { return getPace().toWallTime(time); }
    /// Of all events that have begun, but for those of a fast-forward or a halt.
    Lateness getLateness() const;

private:
    enum class LagPolicy { CatchUp, Slip, Stop };
    enum class WaitMode { Adaptive, Sleep, Spin };

    /// Ties the current time, or the start of the live part, to the present.
    void rebase();
    /// `pace_`, with a change of scaling applied.
    detail::Pace getPace() const;
    /// How long before an event its wait ends, and a bare spin begins.
    std::chrono::nanoseconds getLead() const;
    /// False if interrupted.
    bool waitUntil(std::optional<TimePoint> due);
    bool sleepThenSpin(Wait& wait, TimePoint due);
    void applyLagPolicy(std::chrono::nanoseconds lag, const Event& event);
    void adjustThread();

    LagPolicy lagPolicy_ = LagPolicy::CatchUp;
    WaitMode waitMode_ = WaitMode::Adaptive;
    bool waitsWhenIdle_ = false;
    std::chrono::nanoseconds tolerance_{};
    SimTime liveFrom_;
    std::atomic<double> scaling_ = 1;
    std::atomic<bool> isRushed_ = false;  ///< setScaling has asked for a fast-forward.
    std::shared_ptr<WallClock> clock_ = std::make_shared<WallClock>();

    detail::Pace pace_;                      ///< Handles read it during a wait, so it changes only between waits.
    std::chrono::nanoseconds spinMargin_{};  ///< How long before an event a sleep is to end.
    /// That of the event taken last. It counts once the event can no longer be put back.
    std::optional<std::chrono::nanoseconds> lastLag_;
    bool isFastForwarding_ = false;  ///< The event taken last was before `liveFrom_`.
    bool isHalted_ = false;
    std::optional<ThreadSettings> threadSettings_;
    Lateness lateness_;
};

}  // namespace tickwork
