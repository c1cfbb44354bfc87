#include "event_loop.h"

#include "inbox.h"

#include <climits>

namespace tickwork {
namespace {

struct StopNote {
    StopReason reason;
    Event** pending;
};

constexpr detail::EventKind stopEventKind{nullptr, nullptr, nullptr, EventPool::sizeClassFor<StopNote>()};

}  // namespace

StopReason EventLoop::run(std::uint64_t eventLimit) {
    Partition& partition = partition_;
    Scheduler& scheduler = partition.getScheduler();
    const FutureEventSet& events = partition.getFES();
    const std::uint64_t lastEvent = partition.eventNumber_ + std::min(eventLimit, UINT64_MAX - partition.eventNumber_);

    for (;;) {
        if (attention_.load(std::memory_order_relaxed) != 0) [[unlikely]] {
            if (const auto reason = attend(partition.eventNumber_ != lastEvent)) return *reason;
        }
        if (partition.eventNumber_ == lastEvent) return StopReason::Reached;

        Event* event = scheduler.takeNextEvent();
        if (event == nullptr) [[unlikely]] {
            if (isIdle()) return StopReason::Idle;
            continue;
        }
        if (event->has(events.suspectFlags_ | Event::Uncounted) || event->getArrivalTime() < partition.now_)
            [[unlikely]] {
            if (partition.getFES().setAsideIfStale(*event)) continue;
            if (event->has(Event::Uncounted) || event->getArrivalTime() < partition.now_) {
                if (const auto reason = handleUnusual(*event)) return *reason;
                continue;
            }
        }
        if (inbox_ != nullptr) [[unlikely]] {
            if (!inbox_->letsRun(*event)) continue;
        }

        partition.now_ = event->getArrivalTime();
        ++partition.eventNumber_;
        if (isObserved_) [[unlikely]] {
            runObserved(*event);
        } else {
            event->getKind().execute(*event, partition);
        }
        partition.currentModule_ = nullptr;
    }
}

StopReason EventLoop::runUntil(std::optional<SimTime> target) {
    Event* stop = nullptr;
    if (target) scheduleStop(*target, StopReason::Reached, &stop);
    const detail::Finally forget{[&] {
        if (stop != nullptr) partition_.cancel(*stop);
    }};
    return run();
}

/// The kernel's own events, and one that a faulty scheduler gives out of order.
std::optional<StopReason> EventLoop::handleUnusual(Event& event) {
    if (const SimTime time = event.getArrivalTime(); time < partition_.now_) {
        partition_.getFES().putBackFirst(&event);
        throw Error(fmt::format("{} gave an event for t={}, which would take time backwards; events come in time order",
                                partition_.getScheduler().getClassName(), time));
    }
    if (inbox_ != nullptr && !inbox_->letsRun(event)) return std::nullopt;
    if (!event.isStop()) {
        partition_.now_ = event.getArrivalTime();
        event.getKind().execute(event, partition_);
        partition_.currentModule_ = nullptr;
        return std::nullopt;
    }

    partition_.now_ = event.getArrivalTime();
    const StopNote note = event.payload<StopNote>();
    // What was injected before the time limit came up must still run.
    if (note.reason == StopReason::Limit && inbox_ != nullptr && inbox_->endAndAdmit()) {
        partition_.getScheduler().putBackEvent(&event);
        return std::nullopt;
    }
    if (note.pending != nullptr) *note.pending = nullptr;
    partition_.pool_.discard(event);
    return note.reason;
}

void EventLoop::runObserved(Event& event) {
    const std::vector<EventObserver*>& observers = partition_.getSimulation().getObservers();
    try {
        partition_.currentModule_ = event.getModule();
        for (EventObserver* observer : observers) observer->eventStarting(event, partition_);
    } catch (...) {
        partition_.getFES().putBackFirst(&event);
        throw;
    }
    event.getKind().execute(event, partition_);
    for (EventObserver* observer : observers) observer->eventEnded(partition_);
}

void EventLoop::scheduleStop(SimTime time, StopReason reason, Event** pending) {
    Event& stop = partition_.pool_.make(stopEventKind, stopEventKind.sizeClass, nullptr, time, Priority{INT_MAX},
                                        Event::Uncounted);
    stop.emplace<StopNote>(StopNote{reason, pending});
    // Neither takes a key from the counter. A target that coincides with the limit finds the run over.
    stop.setOrderKey(reason == StopReason::Limit ? UINT64_MAX - 1 : UINT64_MAX);
    partition_.getFES().insert(&stop);
    if (pending != nullptr) *pending = &stop;
}

std::optional<StopReason> EventLoop::attend(bool mayStop) {
    wasInterrupted_ = false;
    if (isRaised(TreeChanged)) {
        partition_.getSimulation().getTree().applyChanges(partition_);
        lower(TreeChanged);
    }
    if (isRaised(Watching)) watches_.serveIfDue();
    if (isRaised(Input)) {
        lower(Input);
        inbox_->admit();
    }
    if (isRaised(Sweep)) {
        lower(Sweep);
        partition_.sweep();
    }
    if (isRaised(Interjection)) {
        lower(Interjection);
        std::unique_lock lock{interjectionMutex_};
        const auto actions = std::exchange(interjections_, {});
        lock.unlock();
        for (const auto& action : actions) action();
    }
    // The partitions of a parallel run can only stop together, which is for their schedulers to arrange.
    return mayStop && partition_.getSimulation().getPartitionCount() == 1 ? takeStopRequest() : std::nullopt;
}

void EventLoop::catchUp() {
    if (inbox_ != nullptr) inbox_->admit();
    if (attention_.load(std::memory_order_relaxed) == 0) return;
    watches_.makeDue();
    attend(false);
}

std::optional<StopReason> EventLoop::takeStopRequest() {
    if (isRaised(OutOfTime)) return StopReason::Limit;
    if (!isRaised(Halt)) return std::nullopt;
    lower(Halt);
    return StopReason::Halted;
}

/// Tells the two meanings of a null event apart.
bool EventLoop::isIdle() {
    if (std::exchange(wasInterrupted_, false)) return false;
    if (partition_.getSimulation().getPartitionCount() > 1) return true;
    if (isRaised(Halt | OutOfTime)) return false;
    const bool hasServed = watches_.serveNow();
    const bool hasAdmitted = inbox_ != nullptr && inbox_->admit();
    return !hasAdmitted && (!hasServed || partition_.getFES().isEmpty());
}

void EventLoop::raise(Attention attention) noexcept {
    attention_ |= attention;
    if (isSleeping_) sleeper_->wake();
}

void EventLoop::interject(std::function<void()> action) {
    const std::lock_guard lock{interjectionMutex_};
    interjections_.push_back(std::move(action));
    raise(Interjection);
}

bool EventLoop::isInterrupted(bool lookAtDescriptors) {
    if (isRaised(~std::uint32_t{Watching}) || (lookAtDescriptors && watches_.isAnyReady())) wasInterrupted_ = true;
    return wasInterrupted_;
}

bool EventLoop::sleepUntil(std::optional<Wait::TimePoint> deadline) {
    if (!sleeper_) sleeper_.emplace();
    // Either a raise() sees this flag and wakes the sleeper, or the check below sees what it raised.
    isSleeping_ = true;
    const detail::Finally awake{[this] { isSleeping_ = false; }};
    while ((attention_ & ~std::uint32_t{Watching}) == 0) {
        const bool isDue = sleeper_->sleep(deadline, watches_.prepare());
        if (watches_.noteReadiness()) break;
        if (isDue) return !isInterrupted(false);
    }
    wasInterrupted_ = true;
    return false;
}

}  // namespace tickwork
