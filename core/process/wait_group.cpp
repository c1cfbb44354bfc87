#include <tickwork/config/error.h>
#include <tickwork/detail/wait_group.h>

#include <algorithm>

namespace tickwork::detail {

WaitGroup::WaitGroup(std::size_t size, bool needsAll)
    : size_(size), missing_(needsAll ? size : 1), needsAll_(needsAll) {
    if (size == 0 && !needsAll) throw Error("anyOf needs at least one wait");
}

void WaitGroup::begin() {
    if (size_ == 0) finish();
    for (std::size_t index = 0; index < size_ && isWaiting(); ++index) getPart(index).start(*process_, this);
}

void WaitGroup::withdraw() {
    const State reason = isInterrupted() ? State::Interrupted : State::Withdrawn;
    for (std::size_t index = 0; index < size_; ++index) getPart(index).abandon(reason);
}

Waiter* WaitGroup::concludePart(const Waiter& part) {
    if (!isWaiting() || --missing_ > 0) return nullptr;
    while (&getPart(winner_) != &part) ++winner_;
    Waiter* outermost = conclude();
    withdraw();
    return outermost;
}

std::string WaitGroup::describe() const {
    constexpr std::size_t mostShown = 8;
    std::string text;
    std::size_t shown = 0;
    for (std::size_t index = 0; index < size_; ++index) {
        if (!viewPart(index).isWaiting()) continue;
        if (shown > 0) text += needsAll_ ? " and " : " or ";
        if (shown++ == mostShown) return text + "more";
        text += viewPart(index).describe();
    }
    return text;
}

ProcessRef WaitGroup::findHolder() const {
    for (std::size_t index = 0; index < size_; ++index) {
        if (!viewPart(index).isWaiting()) continue;
        if (const ProcessRef holder = viewPart(index).findHolder(); holder.isAlive()) return holder;
    }
    return {};
}

Obstacles WaitGroup::findObstacles() const {
    Obstacles obstacles{.needsAll = needsAll_};
    for (std::size_t index = 0; index < size_; ++index) obstacles.parts.push_back(&viewPart(index));
    return obstacles;
}

void WaitGroup::setPriority(int priority) {
    for (std::size_t index = 0; index < size_; ++index) {
        if (getPart(index).isWaiting()) getPart(index).setPriority(priority);
    }
}

/// The remaining time of the timed part that would have ended the group.
Duration WaitGroup::getRemaining() const {
    Duration remaining;
    for (std::size_t index = 0; index < size_; ++index) {
        const Waiter& part = viewPart(index);
        const Duration own = part.isWaiting() || !part.hasBegun() ? part.getRemaining() : Duration{};
        if (own == Duration{}) continue;
        remaining = needsAll_ || remaining == Duration{} ? std::max(remaining, own) : std::min(remaining, own);
    }
    return remaining;
}

void Timeout::begin() {
    const Until* until = std::get_if<Until>(&span_);
    setAlarm(
        until != nullptr ? Coroutine::of(getProcess())->getTimeUntil(until->time) : std::get<Delay>(span_).getLength(),
        priority_);
}

std::string Timeout::describe() const {
    const Duration left = getTimeToAlarm();
    return left != Duration::never() ? fmt::format("t={}", getModule().simTime() + left) : "an interrupt";
}

Duration Timeout::getRemaining() const {
    if (hasBegun()) return getTimeToAlarm();
    const Delay* delay = std::get_if<Delay>(&span_);
    return delay != nullptr ? delay->getLength() : Duration{};
}

void Branch::launch(const Coroutine* task, Process shell) {
    if (task == nullptr) throwEmptyTask();
    TaskAccess::peek(shell)->nameAfter(*task);
    Coroutine::spawn(getModule(), TaskAccess::take(shell), this);
}

void Branch::withdraw() {
    // The locals are destroyed later, so that no code of the model runs while a resource is being granted.
    if (Coroutine* child = Coroutine::of(child_)) child->stop();
}

Duration Branch::getRemaining() const { return child_.isAlive() ? Coroutine::of(child_)->getRemaining() : Duration{}; }

}  // namespace tickwork::detail
