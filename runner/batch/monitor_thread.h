#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

namespace tickwork::detail {

/// A thread that wakes at a fixed interval to call followInterruptions() and then the action.
class MonitorThread {
public:
    MonitorThread();
    MonitorThread(const MonitorThread&) = delete;
    MonitorThread& operator=(const MonitorThread&) = delete;
    ~MonitorThread();

    /// Replaces the action, which may be empty. The old one is not running, and will not run, once this returns.
    void setAction(std::function<void()> action);

    static constexpr std::chrono::milliseconds interval{100};

private:
    void loop();

    std::mutex mutex_;
    std::condition_variable dismissed_;
    bool isDismissed_ = false;
    std::function<void()> action_;
    std::thread thread_;
};

}  // namespace tickwork::detail
