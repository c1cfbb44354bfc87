#include "pulse.h"

#include <new>

#include "interruption.h"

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
        followInterruptions();
        try {
            if (action_) action_();
        } catch (const std::bad_alloc&) {  // The run will meet that too, and can say where.
        }
    }
}

}  // namespace tickwork::detail
