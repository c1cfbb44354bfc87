// The life of a process: its start, its waits, its interrupts and its end.

#include <tickwork/config/error.h>

#include "located_error.h"
#include "network.h"
#include "processes.h"

#include <memory>

namespace tickwork::detail {
namespace {

/// Lets through what endSimulation() throws, which is no error.
void rethrowIfEnd(const std::exception_ptr& failure) {
    try {
        std::rethrow_exception(failure);
    } catch (const EndOfSimulation&) {
        throw;
    } catch (...) {  // The caller handles any other exception.
    }
}

[[noreturn]] void failRun(const std::exception_ptr& failure, const Module& module, const std::string& process) {
    const std::string moment =
        module.getEventNumber() == 0
            ? fmt::format("while initialising at t={}", module.simTime())
            : fmt::format("at t={}, event #{}", networkOf(module).run.config.formatTime(module.simTime().ticks()),
                          module.getEventNumber());
    try {
        std::rethrow_exception(failure);
    } catch (...) {
        rethrowAt(fmt::format("in process {}, in module {}, {}", process, module.getFullPath(), moment));
    }
}

[[gnu::noinline]] Processes& addProcessesTo(Module& module) {
    networkOf(module).tree.noteProcess();
    return extensionOf<Processes>(module);
}

}  // namespace

void throwEmptyTask() {
    throw Error("a task can be awaited or spawned once, and this one has been, or was moved from");
}

ProcessExtras::~ProcessExtras() {
    while (Notice* notice = notices.takeFirst()) {
        if (notice->belongsToProcess_) delete notice;
    }
}

ProcessExtras& Coroutine::getExtras() {
    if (extras_ == nullptr) extras_ = new ProcessExtras;
    return *extras_;
}

ProcessRef Coroutine::spawn(Module& module, Coroutine* task, Branch* branch) {
    if (task == nullptr) throwEmptyTask();
    Processes* processes = Processes::find(module);
    if (processes == nullptr) processes = &addProcessesTo(module);
    processes->live.append(*task);
    task->number_ = ++processes->spawnCount;
    task->owner_ = &module;
    ProcessRef process{task};
    if (branch != nullptr) {
        task->getExtras().branch = branch;
        branch->child_ = process;
    }

    KernelPartition& partition = partitionOf(module);
    Module* const spawner = partition.getCurrentModule();
    partition.setCurrentModule(&module);
    task->run();
    partition.setCurrentModule(spawner);
    return process;
}

void Coroutine::run() {
    state_ = {};
    do {
        (call_ != nullptr ? call_->callee : this)->getHandle().resume();
        if (!state_.isRunning()) return;
    } while (!getHandle().done() && !isCancelled());
    isPlain() ? destroy() : endInGeneral();
}

constinit const EventKind Coroutine::wakeUpKind{[](KernelEvent& event, KernelPartition& partition) {
                                                    auto& process = static_cast<Coroutine&>(*event.getTarget());
                                                    partition.setCurrentModule(process.getOwner());
                                                    partition.getPool().release(event, 0);
                                                    process.run();
                                                },
                                                nullptr, nullptr, 0, nameEvent};

std::string Coroutine::nameEvent(const KernelEvent& event) {
    return static_cast<Coroutine*>(event.getTarget())->getName();
}

Duration Coroutine::getTimeUntil(SimTime time) const {
    return partitionOf(*owner_).admits(time) ? time - owner_->simTime() : Duration::never();
}

void Coroutine::sleepInGeneral(Duration length) {
    if (isCancelled()) return;
    if (length != Duration::never()) {
        setWakeUp(partitionOf(*owner_).after(length));
    } else {
        state_ = ProcessState::sleeping(nullptr);
    }
    if (isInterruptPending()) deliverNotice();
}

[[gnu::flatten]] bool Coroutine::wait(Waiter& waiter) {
    if (isInterruptPending() && !waiter.hasBegun()) {
        waiter.process_ = this;
    } else {
        waiter.start(*this, nullptr);
        if (!waiter.isWaiting()) return !isCancelled();
    }
    if (isCancelled()) {
        waiter.abandon(Waiter::State::Withdrawn);
        return false;
    }
    state_ = ProcessState::waiting(waiter);
    if (isInterruptPending()) deliverNotice();
    return false;
}

bool Coroutine::isInterruptPending() const {
    return extras_ != nullptr && (extras_->isCancelled || !extras_->notices.isEmpty());
}
bool Coroutine::isCancelled() const { return extras_ != nullptr && extras_->isCancelled; }

void Coroutine::post(Notice& notice) {
    getExtras().notices.append(notice);
    const bool isInterruptible = state_.isSleeping() || (getWaiter() != nullptr && getWaiter()->isWaiting());
    if (isInterruptible && !extras_->failure) deliverNotice();
}

void Coroutine::deliverNotice() {
    Notice& notice = *extras_->notices.takeFirst();
    notice.content_.remaining = getRemaining();
    extras_->failure = std::make_exception_ptr(notice.content_);
    if (notice.belongsToProcess_) delete &notice;
    if (Waiter* waiter = getWaiter()) {
        waiter->abandon(Waiter::State::Interrupted);
        waiter->wake();
    } else {
        cancelWakeUp();
        setWakeUp(owner_->simTime());
    }
}

Duration Coroutine::getRemaining() const {
    if (const Waiter* waiter = getWaiter()) return waiter->getRemaining();
    if (const KernelEvent* wakeUp = state_.getWakeUp()) return wakeUp->getArrivalTime() - owner_->simTime();
    return state_.isSleeping() ? Duration::never() : Duration{};
}

void Coroutine::throwIfWaitFailed() {
    if (extras_->failure) std::rethrow_exception(std::exchange(extras_->failure, nullptr));
}

void Coroutine::noteFailure() noexcept {
    (owner_ != nullptr ? getExtras().failure : call_->failure) = std::current_exception();
    if (Coroutine& process = getProcess(); process.isCancelled())
        process.extras_->lateFailure = std::current_exception();
}

void Coroutine::cancelWakeUp() {
    if (KernelEvent* wakeUp = state_.getWakeUp()) partitionOf(*owner_).cancel(*wakeUp);
}

void Coroutine::leaveWait() {
    cancelWakeUp();
    if (Waiter* waiter = std::exchange(state_, ProcessState::stopped()).getWaiter()) {
        waiter->abandon(Waiter::State::Withdrawn);
    }
}

void Coroutine::stop() {
    getExtras().isCancelled = true;
    extras_->branch = nullptr;
    if (!state_.isRunning()) leaveWait();
}

void Coroutine::cancel() {
    if (state_.isRunning()) return stop();
    leaveWait();
    destroy();
}

[[gnu::noinline]] void Coroutine::endInGeneral() {
    const std::exception_ptr failure = getHandle().done() ? extras_->failure : extras_->lateFailure;
    const Module& module = *owner_;
    const std::string name = failure ? getName() : std::string{};
    Branch* const branch = extras_->branch;
    if (branch != nullptr) {
        branch->child_ = {};
        handOverTo(*branch->process_);
    }
    destroy();

    if (failure) rethrowIfEnd(failure);
    if (branch != nullptr) return failure ? branch->fail(failure) : branch->finish();
    if (failure) failRun(failure, module, name);
}

/// When a branch ends, the process that waited for it takes over its claims and its pending interrupts.
void Coroutine::handOverTo(Coroutine& heir) {
    while (ProcessRef* reference = firstRef_) {
        reference->detach();
        reference->attach(&heir);
    }
    while (Notice* notice = extras_->notices.takeFirst()) heir.getExtras().notices.append(*notice);
}

void Coroutine::destroy() {
    while (firstRef_ != nullptr) firstRef_->detach();
    unlist();
    const std::unique_ptr<ProcessExtras> extras{extras_};
    // From the inside outwards. Left to their callers' destructors, a deep chain of tasks would overflow the stack.
    for (TaskCall* call = call_; call != nullptr; call = call->outer) {
        std::exchange(call->callee, nullptr)->getHandle().destroy();
    }
    getHandle().destroy();
    if (!extras) return;
    while (Join* joiner = extras->joiners.takeFirst()) joiner->finish();
}

}  // namespace tickwork::detail
