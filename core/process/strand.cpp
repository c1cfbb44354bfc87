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
    } catch (...) {  // The caller sees to any other.
    }
}

[[noreturn]] void failRun(const std::exception_ptr& failure, const Module& module, const std::string& process) {
    const std::string moment = module.getEventNumber() == 0
                                   ? fmt::format("while initialising at t={}", module.simTime())
                                   : fmt::format("at t={}, event #{}", module.simTime(), module.getEventNumber());
    try {
        std::rethrow_exception(failure);
    } catch (...) {
        rethrowAt(fmt::format("in process {}, in module {}, {}", process, module.getFullPath(), moment));
    }
}

}  // namespace

void throwEmptyTask() {
    throw Error("a task can be awaited or spawned once, and this one has been, or was moved from");
}

StrandExtras::~StrandExtras() {
    while (Notice* notice = notices.takeFirst()) {
        if (notice->belongsToProcess_) delete notice;
    }
}

StrandExtras& Strand::getExtras() {
    if (extras_ == nullptr) extras_ = new StrandExtras;
    return *extras_;
}

ProcessRef Strand::spawn(Module& module, Strand* task, Branch* branch) {
    if (task == nullptr) throwEmptyTask();
    std::unique_ptr<Residents>& processes = extrasOf(module).processes;
    if (!processes) {
        processes = std::make_unique<Processes>();
        networkOf(module).tree.noteResidents();
    }
    static_cast<Processes&>(*processes).live.append(*task);
    task->owner_ = &module;
    ProcessRef process{task};
    if (branch != nullptr) {
        task->getExtras().branch = branch;
        branch->child_ = process;
    }

    Agenda& agenda = agendaOf(module);
    Module* const spawner = agenda.getCurrentModule();
    agenda.setCurrentModule(&module);
    task->run();
    agenda.setCurrentModule(spawner);
    return process;
}

void Strand::run() {
    state_ = State::Running;
    do {
        (call_ != nullptr ? call_->callee : this)->getHandle().resume();
        if (state_ != State::Running) return;
    } while (!getHandle().done() && !isCancelled());
    end();
}

constinit const EventKind Strand::wakeUpKind{[](KernelEvent& event, Agenda& agenda) {
                                                 auto& process = static_cast<Strand&>(*event.getTarget());
                                                 agenda.setCurrentModule(process.getOwner());
                                                 agenda.getPool().release(event, 0);
                                                 process.run();
                                             },
                                             nullptr, nullptr, 0, nameEvent};

std::string Strand::nameEvent(const KernelEvent& event) { return static_cast<Strand*>(event.getTarget())->getName(); }

Delay Strand::toDelay(Until until) const {
    return {agendaOf(*owner_).admits(until.time) ? until.time - owner_->simTime() : Duration::never()};
}

void Strand::sleepWithCare(Delay delay) {
    if (isCancelled()) return;
    if (delay.length != Duration::never()) {
        setWakeUp(agendaOf(*owner_).after(delay.length));
    } else {
        wakeUp_ = nullptr;
        state_ = State::Sleeping;
    }
    if (hasNews()) deliverNotice();
}

bool Strand::wait(Waiter& waiter) {
    if (hasNews() && !waiter.hasBegun()) {
        waiter.process_ = this;
    } else {
        waiter.start(*this, nullptr);
        if (!waiter.isWaiting()) return !isCancelled();
    }
    if (isCancelled()) {
        waiter.abandon(Waiter::State::Withdrawn);
        return false;
    }
    waiter_ = &waiter;
    state_ = State::Waiting;
    if (hasNews()) deliverNotice();
    return false;
}

bool Strand::hasNews() const { return extras_ != nullptr && (extras_->isCancelled || !extras_->notices.isEmpty()); }
bool Strand::isCancelled() const { return extras_ != nullptr && extras_->isCancelled; }

void Strand::post(Notice& notice) {
    getExtras().notices.append(notice);
    const bool isInterruptible = state_ == State::Sleeping || (state_ == State::Waiting && waiter_->isWaiting());
    if (isInterruptible && !extras_->failure) deliverNotice();
}

void Strand::deliverNotice() {
    Notice& notice = *extras_->notices.takeFirst();
    notice.content_.remaining = getRemaining();
    extras_->failure = std::make_exception_ptr(notice.content_);
    if (notice.belongsToProcess_) delete &notice;
    if (state_ == State::Sleeping) {
        cancelWakeUp();
        setWakeUp(owner_->simTime());
    } else {
        waiter_->abandon(Waiter::State::Interrupted);
        waiter_->wake();
    }
}

Duration Strand::getRemaining() const {
    if (state_ == State::Waiting) return waiter_->getRemaining();
    if (state_ != State::Sleeping) return {};
    return wakeUp_ != nullptr ? wakeUp_->getArrivalTime() - owner_->simTime() : Duration::never();
}

void Strand::throwIfWaitFailed() {
    if (extras_->failure) std::rethrow_exception(std::exchange(extras_->failure, nullptr));
}

void Strand::noteFailure() noexcept {
    (owner_ != nullptr ? getExtras().failure : call_->failure) = std::current_exception();
    if (Strand& process = getProcess(); process.isCancelled()) process.extras_->lateFailure = std::current_exception();
}

void Strand::cancelWakeUp() {
    if (wakeUp_ != nullptr) agendaOf(*owner_).cancel(*wakeUp_);
}

void Strand::leaveWait() {
    const State before = std::exchange(state_, State::Stopped);
    if (before == State::Sleeping) cancelWakeUp();
    if (before == State::Waiting) waiter_->abandon(Waiter::State::Withdrawn);
}

void Strand::stop() {
    getExtras().isCancelled = true;
    extras_->branch = nullptr;
    if (state_ != State::Running) leaveWait();
}

void Strand::cancel() {
    if (state_ == State::Running) return stop();
    leaveWait();
    destroy();
}

void Strand::end() {
    if (extras_ == nullptr) return destroy();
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

/// What a branch has acquired, and what it has yet to hear, is now the business of the process that waited for it.
void Strand::handOverTo(Strand& heir) {
    while (ProcessRef* reference = firstRef_) {
        reference->detach();
        reference->attach(&heir);
    }
    while (Notice* notice = extras_->notices.takeFirst()) heir.getExtras().notices.append(*notice);
}

void Strand::destroy() {
    while (firstRef_ != nullptr) firstRef_->detach();
    unlist();
    const std::unique_ptr<StrandExtras> extras{extras_};
    // From the inside outwards. Left to their callers' destructors, a deep chain of tasks would overflow the stack.
    for (TaskCall* call = call_; call != nullptr; call = call->outer) {
        std::exchange(call->callee, nullptr)->getHandle().destroy();
    }
    getHandle().destroy();
    if (!extras) return;
    while (Join* joiner = extras->joiners.takeFirst()) joiner->finish();
}

}  // namespace tickwork::detail
