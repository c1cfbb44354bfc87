#include "runs/pulse.h"

namespace tickwork::detail {

Pulse::Pulse() : thread_([this] { beat(); }) {}

Pulse::~Pulse() {
    {
        const std::lock_guard lock{mutex_};
        isDismissed_ = true;
    }
    dismissed_.notify_one();
    thread_.join();
}

void Pulse::setAction(std::function<void()> action) {
    const std::lock_guard lock{mutex_};
    action_ = std::move(action);
}

void Pulse::beat() {
    std::unique_lock lock{mutex_};
    while (!dismissed_.wait_for(lock, interval, [this] { return isDismissed_; })) {
        if (action_) action_();
    }
}

}  // namespace tickwork::detail
