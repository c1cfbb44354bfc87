#include <tickwork/config/error.h>

#include "network.h"
#include "processes.h"

namespace tickwork {

using detail::KernelEvent;
using detail::Processes;

constinit const detail::EventKind Waiter::alarmKind{[](KernelEvent& event, detail::KernelPartition& partition) {
                                                        Waiter& waiter = *event.payload<Waiter*>();
                                                        partition.setCurrentModule(&waiter.getModule());
                                                        partition.getPool().release(event, 0);
                                                        waiter.ring();
                                                    },
                                                    nullptr, nullptr, 0, detail::Coroutine::nameEvent};

void Waiter::start(detail::Coroutine& process, detail::WaitGroup* group) {
    if (hasBegun()) throw Error("a wait can be awaited once, and this one has been, or was moved from");
    process_ = &process;
    group_ = group;
    state_ = State::Waiting;
    try {
        begin();
    } catch (...) {
        abandon(State::Withdrawn);
        throw;
    }
}

[[gnu::flatten]] void Waiter::ring() {
    alarm_ = nullptr;
    if (isWaiting()) {
        if (!onAlarm()) return;
        // The group is decided first, so that what this wait lets go of cannot make another part win.
        const bool isAllOver = conclude() != nullptr;
        withdraw();
        if (!isAllOver) return;
    }
    process_->run();
}

Waiter* Waiter::conclude() {
    state_ = State::Finished;
    clearAlarm();
    return group_ != nullptr ? group_->concludePart(*this) : this;
}

[[gnu::flatten]] void Waiter::finish() {
    if (!isWaiting()) return;
    if (Waiter* outermost = conclude()) outermost->wake();
}

void Waiter::fail(std::exception_ptr failure) {
    if (!isWanted()) return;
    Waiter* outermost = this;
    while (outermost->group_ != nullptr) outermost = outermost->group_;
    process_->getExtras().failure = std::move(failure);
    outermost->abandon(State::Withdrawn);
    outermost->wake();
}

void Waiter::abandon(State reason) {
    clearAlarm();
    if (!hasBegun()) state_ = reason;
    if (!isWaiting()) return;
    state_ = reason;
    withdraw();
}

[[gnu::flatten]] void Waiter::wake() {
    // A process that is still beginning the wait just goes on.
    if (process_->getWaiter() == this) scheduleAlarm(getModule().simTime());
}

bool Waiter::isWanted() const {
    if (!isWaiting() || detail::phaseOf(getModule()) == detail::ModulePhase::Destroying) return false;
    const Waiter* outer = group_;
    if (outer == nullptr && !process_->isPlain()) outer = process_->getExtras().branch;
    return outer == nullptr || outer->isWanted();
}

[[gnu::flatten]] void Waiter::setAlarm(Duration delay, Priority priority) {
    if (!isWaiting()) return;
    clearAlarm();
    if (delay != Duration::never()) scheduleAlarm(detail::partitionOf(getModule()).after(delay), priority);
}

void Waiter::scheduleAlarm(SimTime time, Priority priority) {
    const Module& module = getModule();
    KernelEvent& alarm = detail::partitionOf(module).getPool().make(alarmKind, 0, process_, time, priority, 0);
    alarm_ = &alarm;
    alarm.emplace<Waiter*>(this);
    detail::schedule(module, alarm);
}

void Waiter::clearAlarm() {
    if (alarm_ != nullptr) detail::partitionOf(getModule()).cancel(*std::exchange(alarm_, nullptr));
}

Duration Waiter::getTimeToAlarm() const {
    return alarm_ != nullptr ? alarm_->getArrivalTime() - getModule().simTime() : Duration::never();
}

void Waiter::requireNeighbour(Module& module) const {
    const auto describeAttempt = [&] { return fmt::format("{} waits for {}", process_->getPath(), describe()); };
    if (&module.getPartition() != &getModule().getPartition()) detail::refuseAcrossPartitions(describeAttempt());
    if (module.getEventNumber() != 0) return;
    auto& [neighbour, attempt] = Processes::find(getModule())->earlyNeighbours[&module];
    if (neighbour) return;
    neighbour = module;
    attempt = describeAttempt();
}

void detail::requireProcessesWithinPartition(const Module& module) {
    if (Processes* processes = Processes::find(module)) {
        for (const auto& [key, entry] : std::exchange(processes->earlyNeighbours, {})) {
            const auto& [neighbour, attempt] = entry;
            if (neighbour && &neighbour->getPartition() != &module.getPartition()) refuseAcrossPartitions(attempt);
        }
    }
    module.forEachChild(requireProcessesWithinPartition);
}

}  // namespace tickwork
