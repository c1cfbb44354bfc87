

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
    Agenda& agenda = agenda_;
    Scheduler& scheduler = agenda.getScheduler();
    const std::uint64_t lastEvent = agenda.eventNumber_ + std::min(eventLimit, UINT64_MAX - agenda.eventNumber_);
    const bool isPlain = eventLimit == UINT64_MAX && scheduler.onlyTakesFirst();

    for (;;) {
        if (attention_.load(std::memory_order_relaxed) != 0) [[unlikely]] {
            if (const auto reason = attend(agenda.eventNumber_ != lastEvent)) return *reason;
        }
        if (agenda.eventNumber_ == lastEvent) return StopReason::Reached;

        Event* next = isPlain ? runPlainEvents() : scheduler.takeNextEvent();
        if (next == nullptr) [[unlikely]] {
            if (isIdle()) return StopReason::Idle;
            continue;
        }
        KernelEvent& event = KernelEvent::of(*next);
        if (event.has(agenda.getSuspectFlags() | KernelEvent::Uncounted) || event.getArrivalTime() < agenda.now_)
            [[unlikely]] {
            if (agenda.setAsideIfStale(event)) continue;
            if (event.has(KernelEvent::Uncounted) || event.getArrivalTime() < agenda.now_) {
                if (const auto reason = handleUnusual(event)) return *reason;
                continue;
            }
        }
        if (gate_ != nullptr) [[unlikely]] {
            if (!gate_->letsRun(event)) continue;
        }
        isObserved_ ? runObserved(event) : runEvent(agenda, event);
    }
}

inline void EventLoop::runEvent(Agenda& agenda, KernelEvent& event) {
    agenda.now_ = event.getArrivalTime();
    ++agenda.eventNumber_;
    event.getKind().execute(event, agenda);
    agenda.currentModule_ = nullptr;
}

/// Runs events for as long as none needs any of the checks above. Gives the one that does, or null.
[[gnu::noinline]] Event* EventLoop::runPlainEvents() {
    Agenda& agenda = agenda_;
    FutureEventSet& events = agenda.getFES();
    if (gate_ != nullptr || isObserved_ || isRaised(Watching)) return events.removeFirst();
    do {
        Event* next = events.removeFirst();
        if (next == nullptr || KernelEvent::of(*next).has(KernelEvent::Uncounted)) return next;
        runEvent(agenda, KernelEvent::of(*next));
    } while (attention_.load(std::memory_order_relaxed) == 0);
    wasInterrupted_ = true;
    return nullptr;
}

StopReason EventLoop::runUntil(std::optional<SimTime> target, bool isIdleAlike) {
    isTargetIdleAlike_ = isIdleAlike;
    KernelEvent* stop = nullptr;
    if (target) scheduleStop(*target, StopReason::Reached, &stop);
    const Finally forget{[&] {
        if (stop != nullptr) agenda_.cancel(*stop);
    }};
    return run();
}

/// The kernel's own events, and one that a faulty scheduler gives out of order.
std::optional<StopReason> EventLoop::handleUnusual(KernelEvent& event) {
    if (const SimTime time = event.getArrivalTime(); time < agenda_.now_) {
        agenda_.getFES().putBackFirst(&event);
        throw Error(fmt::format("{} gave an event for t={}, which would take time backwards; events come in time order",
                                agenda_.getScheduler().getClassName(), time));
    }
    const bool isLast = event.isStop() && isTargetIdleAlike_ &&
                        event.payload<StopNote>().reason == StopReason::Reached && agenda_.getFES().isEmpty();
    if (!isLast) {
        if (gate_ != nullptr && !gate_->letsRun(event)) return std::nullopt;
        agenda_.now_ = event.getArrivalTime();
    }
    if (!event.isStop()) {
        event.getKind().execute(event, agenda_);
        agenda_.currentModule_ = nullptr;
        return std::nullopt;
    }

    const StopNote note = event.payload<StopNote>();
    // What was injected before the time limit came up must still run.
    if (note.reason == StopReason::Limit && gate_ != nullptr && gate_->endAndAdmit()) {
        agenda_.getScheduler().putBackEvent(&event);
        return std::nullopt;
    }
    hasReachedTimeLimit_ |= note.reason == StopReason::Limit;
    if (note.pending != nullptr) *note.pending = nullptr;
    agenda_.pool_.discard(event);
    return note.reason;
}

void EventLoop::runObserved(KernelEvent& event) {
    const std::vector<EventObserver*>& observers = agenda_.getRun().observers;
    agenda_.now_ = event.getArrivalTime();
    ++agenda_.eventNumber_;
    try {
        agenda_.currentModule_ = event.getModule();
        for (EventObserver* observer : observers) observer->eventStarting(event, agenda_);
    } catch (...) {
        agenda_.getFES().putBackFirst(&event);
        throw;
    }
    event.getKind().execute(event, agenda_);
    for (EventObserver* observer : observers) observer->eventEnded(agenda_);
    agenda_.currentModule_ = nullptr;
}

void EventLoop::scheduleStop(SimTime time, StopReason reason, KernelEvent** pending) {
    KernelEvent& stop = agenda_.pool_.make(stopEventKind, stopEventKind.sizeClass, nullptr, time, Priority{INT_MAX},
                                           KernelEvent::Uncounted);
    stop.emplace<StopNote>(StopNote{reason, pending});
    // Neither takes a key from the counter. A target that coincides with the limit finds the run over.
    stop.setOrderKey(reason == StopReason::Limit ? UINT64_MAX - 1 : UINT64_MAX);
    agenda_.getFES().insert(&stop);
    if (pending != nullptr) *pending = &stop;
}

std::optional<StopReason> EventLoop::attend(bool mayStop) {
    wasInterrupted_ = false;
    if (isRaised(Refitted)) lower(Refitted);
    if (isRaised(TreeChanged)) {
        applyTreeChanges();
        lower(TreeChanged);
    }
    if (isRaised(Watching)) lookout_->serveIfDue();
    if (isRaised(Input)) {
        lower(Input);
        gate_->admit();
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
    return mayStop && !agenda_.getRun().isSplit() ? takeStopRequest() : std::nullopt;
}

void EventLoop::catchUp() {
    if (gate_ != nullptr) gate_->admit();
    if (attention_.load(std::memory_order_relaxed) == 0) return;
    if (lookout_ != nullptr) lookout_->makeDue();
    attend(false);
}

std::optional<StopReason> EventLoop::takeStopRequest() {
    if (isRaised(OutOfTime)) return StopReason::Limit;
    if (!isRaised(Halt)) return isRaised(Pause) ? std::optional{StopReason::Reached} : std::nullopt;
    lower(Halt);
    return StopReason::Halted;
}

/// Tells the two meanings of a null event apart.
bool EventLoop::isIdle() {
    if (std::exchange(wasInterrupted_, false)) return false;
    if (agenda_.getRun().isSplit()) return true;
    if (isRaised(Halt | OutOfTime | Pause)) return false;
    const bool hasServed = lookout_ != nullptr && lookout_->serveNow();
    const bool hasAdmitted = gate_ != nullptr && gate_->admit();
    return !hasAdmitted && (!hasServed || agenda_.getFES().isEmpty());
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
    if (isRaised(~std::uint32_t{Watching}) || (lookAtDescriptors && lookout_ != nullptr && lookout_->isAnyReady()))
        wasInterrupted_ = true;
    return wasInterrupted_;
}

bool EventLoop::sleepUntil(std::optional<Wait::TimePoint> deadline) {
    if (!sleeper_) sleeper_.emplace();
    // Either a raise() sees this flag and wakes the sleeper, or the check below sees what it raised.
    isSleeping_ = true;
    const Finally awake{[this] { isSleeping_ = false; }};
    while ((attention_ & ~std::uint32_t{Watching}) == 0) {
        const bool isDue = sleeper_->sleep(deadline, lookout_ != nullptr ? lookout_->prepare() : std::span<pollfd>{});
        if (lookout_ != nullptr && lookout_->noteReadiness()) break;
        if (isDue) return !isInterrupted(false);
    }
    wasInterrupted_ = true;
    return false;
}

}  // namespace detail
}  // namespace tickwork
