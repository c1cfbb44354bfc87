#include "monitor_thread.h"

#include <new>

#include "interruption.h"

namespace tickwork::detail {

MonitorThread::MonitorThread() : thread_([this] { loop(); }) {}

MonitorThread::~MonitorThread() {
    {
        const std::lock_guard lock{mutex_};
        isDismissed_ = true;
    }
    dismissed_.notify_one();
    thread_.join();
}

void MonitorThread::setAction(std::function<void()> action) {
    const std::lock_guard lock{mutex_};
    action_ = std::move(action);
}

void MonitorThread::loop() {
    std::unique_lock lock{mutex_};
    while (!dismissed_.wait_for(lock, interval, [this] { return isDismissed_; })) {
        followInterruptions();
        try {
            if (action_) action_();
        } catch (const std::bad_alloc&) {  // The run will soon be out of memory too, and can say where.
        }
    }
}

}  // namespace tickwork::detail
