#include <tickwork/config/error.h>
#include <tickwork/detail/handler.h>

#include "event_loop.h"

#include <algorithm>
#include <array>
#include <climits>
#include <ostream>

namespace tickwork {

std::ostream& operator<<(std::ostream& out, StopReason reason) {
    constexpr std::array names{"Reached", "Idle", "Halted", "Limit", "Ended"};
    return out << names.at(static_cast<std::size_t>(reason));
}

namespace detail {
namespace {

struct StopNote {
    StopReason reason;
    KernelEvent** pending;
};

constexpr EventKind stopEventKind{nullptr, nullptr, nullptr, EventPool::sizeClassFor<StopNote>()};

}  // namespace

StopReason EventLoop::run(std::uint64_t eventLimit) {
    KernelPartition& partition = partition_;
    Scheduler& scheduler = partition.getScheduler();
    const std::uint64_t lastEvent = partition.eventNumber_ + std::min(eventLimit, UINT64_MAX - partition.eventNumber_);
    const bool isPlain = eventLimit == UINT64_MAX && scheduler.onlyTakesFirst();

    for (;;) {
        if (attention_.load(std::memory_order_relaxed) != 0) [[unlikely]] {
            if (const auto reason = attend(partition.eventNumber_ != lastEvent)) return *reason;
        }
        if (partition.eventNumber_ == lastEvent) return StopReason::Reached;

        allowedCount_ = 0;
        Event* next = isPlain ? runPlainEvents() : scheduler.takeNextEvent();
        if (next == nullptr) [[unlikely]] {
            if (isIdle()) return StopReason::Idle;
            continue;
        }
        KernelEvent& event = KernelEvent::of(*next);
        if (event.has(partition.getSuspectFlags() | KernelEvent::Uncounted) || event.getArrivalTime() < partition.now_)
            [[unlikely]] {
            if (partition.setAsideIfStale(event)) continue;
            if (event.has(KernelEvent::Uncounted) || event.getArrivalTime() < partition.now_) {
                if (const auto reason = handleUnusual(event)) return *reason;
                continue;
            }
        }
        if (injections_ != nullptr) [[unlikely]] {
            if (!injections_->letsRun(event)) continue;
        }
        isObserved_ ? runObserved(event) : runEvent(partition, event);
        if (allowedCount_ > 0 && eventLimit == UINT64_MAX && !needsChecks()) runAllowedEvents();
    }
}

inline void EventLoop::runEvent(KernelPartition& partition, KernelEvent& event) {
    partition.now_ = event.getArrivalTime();
    ++partition.eventNumber_;
    event.getKind().execute(event, partition);
    partition.currentModule_ = nullptr;
}

/// The fast path: runs events until one needs the checks of run(). Gives that event, or null.
[[gnu::noinline]] Event* EventLoop::runPlainEvents() {
    KernelPartition& partition = partition_;
    FutureEventSet& events = partition.getFES();
    if (needsChecks()) return events.removeFirst();
    do {
        Event* next = events.removeFirst();
        if (next == nullptr || KernelEvent::of(*next).has(KernelEvent::Uncounted)) return next;
        runEvent(partition, KernelEvent::of(*next));
    } while (attention_.load(std::memory_order_relaxed) == 0);
    wasInterrupted_ = true;
    return nullptr;
}

/// The same for the events that the scheduler has allowed. It puts back the first that it may not run.
[[gnu::noinline]] void EventLoop::runAllowedEvents() {
    KernelPartition& partition = partition_;
    FutureEventSet& events = partition.getFES();
    const SimTime end = allowedEnd_;
    for (int count = allowedCount_; count > 0 && attention_.load(std::memory_order_relaxed) == 0; --count) {
        Event* next = events.removeFirst();
        if (next == nullptr) return;
        KernelEvent& event = KernelEvent::of(*next);
        if (event.getArrivalTime() >= end || event.has(KernelEvent::Uncounted)) return events.putBackFirst(next);
        runEvent(partition, event);
    }
}

StopReason EventLoop::runUntil(std::optional<SimTime> target, bool staysWhenIdle) {
    staysWhenIdle_ = staysWhenIdle;
    KernelEvent* stop = nullptr;
    if (target) scheduleStop(*target, StopReason::Reached, &stop);
    const Finally forget{[&] {
        if (stop != nullptr) partition_.cancel(*stop);
    }};
    return run();
}

/// Handles an event that is not the model's, or one that a faulty scheduler has given out of order.
std::optional<StopReason> EventLoop::handleUnusual(KernelEvent& event) {
    if (const SimTime time = event.getArrivalTime(); time < partition_.now_) {
        partition_.getFES().putBackFirst(&event);
        throw Error(fmt::format("{} gave an event for t={}, which would take time backwards; events come in time order",
                                partition_.getScheduler().getClassName(), time));
    }
    const bool isLast = event.isStop() && staysWhenIdle_ && event.payload<StopNote>().reason == StopReason::Reached &&
                        partition_.getFES().isEmpty();
    if (!isLast) {
        if (injections_ != nullptr && !injections_->letsRun(event)) return std::nullopt;
        partition_.now_ = event.getArrivalTime();
    }
    if (!event.isStop()) {
        event.getKind().execute(event, partition_);
        partition_.currentModule_ = nullptr;
        return std::nullopt;
    }

    const StopNote note = event.payload<StopNote>();
    // What was injected before the time limit came up must still run.
    if (note.reason == StopReason::Limit && injections_ != nullptr && injections_->endAndAdmit()) {
        partition_.getScheduler().putBackEvent(&event);
        return std::nullopt;
    }
    hasReachedTimeLimit_ |= note.reason == StopReason::Limit;
    if (note.pending != nullptr) *note.pending = nullptr;
    partition_.pool_.discard(event);
    return note.reason;
}

void EventLoop::runObserved(KernelEvent& event) {
    const std::vector<EventObserver*>& observers = partition_.getRun().observers;
    partition_.now_ = event.getArrivalTime();
    ++partition_.eventNumber_;
    try {
        partition_.currentModule_ = event.getModule();
        for (EventObserver* observer : observers) observer->eventStarting(event, partition_);
    } catch (...) {
        partition_.getFES().putBackFirst(&event);
        throw;
    }
    event.getKind().execute(event, partition_);
    for (EventObserver* observer : observers) observer->eventEnded(partition_);
    partition_.currentModule_ = nullptr;
}

void EventLoop::scheduleStop(SimTime time, StopReason reason, KernelEvent** pending) {
    KernelEvent& stop = partition_.pool_.make(stopEventKind, stopEventKind.sizeClass, nullptr, time, Priority{INT_MAX},
                                              KernelEvent::Uncounted);
    stop.emplace<StopNote>(StopNote{reason, pending});
    // Stops take no key from the counter. At equal times the limit comes first, so a target there finds the run over.
    stop.setOrderKey(reason == StopReason::Limit ? UINT64_MAX - 1 : UINT64_MAX);
    partition_.getFES().insert(&stop);
    if (pending != nullptr) *pending = &stop;
}

std::optional<StopReason> EventLoop::attend(bool mayStop) {
    wasInterrupted_ = false;
    if (isRaised(Reconfigured)) lower(Reconfigured);
    if (isRaised(TreeChanged)) {
        applyTreeChanges();
        lower(TreeChanged);
    }
    if (isRaised(Watching)) monitor_->serveIfDue();
    if (isRaised(Input)) {
        lower(Input);
        injections_->admit();
    }
    if (isRaised(Sweep)) {
        lower(Sweep);
        sweep();
    }
    if (isRaised(Interjection)) {
        lower(Interjection);
        std::unique_lock lock{interjectionMutex_};
        const auto actions = std::exchange(interjections_, {});
        lock.unlock();
        for (const auto& action : actions) action();
    }
    // The partitions of a parallel run can only stop together, which is for their schedulers to arrange.
    return mayStop && !partition_.getRun().isSplit() ? takeStopRequest() : std::nullopt;
}

void EventLoop::catchUp() {
    if (injections_ != nullptr) injections_->admit();
    if (attention_.load(std::memory_order_relaxed) == 0) return;
    if (monitor_ != nullptr) monitor_->makeDue();
    attend(false);
}

std::optional<StopReason> EventLoop::takeStopRequest() {
    if (isRaised(OutOfTime)) return StopReason::Limit;
    if (!isRaised(Halt)) return isRaised(Pause) ? std::optional{StopReason::Reached} : std::nullopt;
    lower(Halt);
    return StopReason::Halted;
}

/// The scheduler has given no event. True if nothing is left to run, and false if it was only interrupted.
bool EventLoop::isIdle() {
    if (std::exchange(wasInterrupted_, false)) return false;
    if (partition_.getRun().isSplit()) return true;
    if (isRaised(Halt | OutOfTime | Pause)) return false;
    const bool hasServed = monitor_ != nullptr && monitor_->serveNow();
    const bool hasAdmitted = injections_ != nullptr && injections_->admit();
    return !hasAdmitted && (!hasServed || partition_.getFES().isEmpty());
}

void EventLoop::raise(Attention attention) noexcept {
    attention_ |= attention;
    if (isSleeping_) sleeper_->wake();
}

void EventLoop::interject(std::function<void()> action) {
    std::unique_lock lock{interjectionMutex_};
    interjections_.push_back(std::move(action));
    lock.unlock();  // The loop needs the lock as soon as it wakes.
    raise(Interjection);
}

bool EventLoop::isInterrupted(bool lookAtDescriptors) {
    if (isRaised(~std::uint32_t{Watching}) || (lookAtDescriptors && monitor_ != nullptr && monitor_->isAnyReady()))
        wasInterrupted_ = true;
    return wasInterrupted_;
}

bool EventLoop::sleepUntil(std::optional<Wait::TimePoint> deadline) {
    if (!sleeper_) sleeper_.emplace();
    // Either a raise() sees this flag and wakes the sleeper, or the check below sees what it raised.
    isSleeping_ = true;
    const Finally awake{[this] { isSleeping_ = false; }};
    while ((attention_ & ~std::uint32_t{Watching}) == 0) {
        const bool isDue = sleeper_->sleep(deadline, monitor_ != nullptr ? monitor_->prepare() : std::span<pollfd>{});
        if (monitor_ != nullptr && monitor_->noteReadiness()) break;
        if (isDue) return !isInterrupted(false);
    }
    wasInterrupted_ = true;
    return false;
}

}  // namespace detail
}  // namespace tickwork
