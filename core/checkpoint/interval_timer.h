#pragma once

#include "event_loop.h"

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>

namespace tickwork::detail {

/// Asks a loop to pause once an interval of wall time is over, from a thread of its own.
class IntervalTimer {
public:
    using Clock = std::chrono::steady_clock;

    IntervalTimer(EventLoop& loop, Clock::duration interval)
        : loop_(loop), interval_(interval), thread_([this](const std::stop_token& stop) { watch(stop); }) {}

    /// The timer asks for a pause only while it is armed.
    void setArmed(bool isArmed) {
        const std::lock_guard lock{mutex_};
        isArmed_ = isArmed;
        ringIfDue();
    }
    void restart() {
        const std::lock_guard lock{mutex_};
        due_ = Clock::now() + interval_;
        changed_.notify_one();
    }

private:
    void ringIfDue() {
        if (isArmed_ && Clock::now() >= due_) loop_.raise(EventLoop::Pause);
    }
    void watch(const std::stop_token& stop) {
        for (std::unique_lock lock{mutex_}; !stop.stop_requested();) {
            const Clock::time_point due = due_;
            const auto isRestarted = [&] { return due_ != due; };
            if (changed_.wait_until(lock, stop, due, isRestarted)) continue;
            ringIfDue();
            changed_.wait(lock, stop, isRestarted);
        }
    }

    EventLoop& loop_;
    Clock::duration interval_;
    Clock::time_point due_ = Clock::now() + interval_;
    bool isArmed_ = false;
    std::mutex mutex_;
    std::condition_variable_any changed_;
    std::jthread thread_;
};

}  // namespace tickwork::detail
