#pragma once

#include <tickwork/config/config.h>

#include "system_calls.h"

#include <chrono>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <thread>

namespace tickwork::detail {

class EventLoop;

/// Enforces the limits on CPU and wall time from a thread of its own, so that the loop never reads a clock. Only the
/// time spent in stepping calls counts.
class Watchdog {
public:
    /// Null if the configuration sets neither limit.
    static std::unique_ptr<Watchdog> makeIfNeeded(const Config& config, EventLoop& loop);
    using Budget = std::chrono::nanoseconds;

    Watchdog(EventLoop& loop, Budget cpu, Budget wall);

    /// Call these two on the loop's thread, as its CPU time is what counts.
    void resume();
    void pause();
    /// Names the limit that was reached.
    std::string_view describeLimit();

private:
    struct Interval {
        os::ThreadCpuClock cpuClock;
        Budget cpuStart = cpuClock.read();
        std::chrono::steady_clock::time_point wallStart = std::chrono::steady_clock::now();
    };

    /// Takes the time of the current interval off the budgets, and alerts the loop if one is spent.
    void charge();
    void watch(const std::stop_token& stop);

    EventLoop& loop_;
    std::mutex mutex_;
    std::condition_variable_any stopping_;
    Budget cpuLeft_;
    Budget wallLeft_;
    std::optional<Interval> interval_;
    std::jthread thread_;
};

}  // namespace tickwork::detail
