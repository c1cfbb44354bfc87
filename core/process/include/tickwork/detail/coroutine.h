#pragma once

#include <tickwork/extension/intrusive_list.h>
#include <tickwork/extension/pooled.h>
#include <tickwork/model/process.h>

#include <coroutine>
#include <cstdint>
#include <exception>

namespace tickwork {

class Notice;
class Waiter;

namespace detail {

class Branch;
struct ProcessExtras;

/// A task that is being awaited. It lives in the caller's frame, and owns the callee's.
struct TaskCall {
    Coroutine* process;
    Coroutine* callee;
    TaskCall* outer = nullptr;
    std::exception_ptr failure = {};
};

/// The state of a process, in one word: the address of what it waits for, with the kind of wait in the low bits.
class ProcessState {
public:
    /// Running.
    ProcessState() = default;
    /// A null event means that the process sleeps until it is interrupted.
    static ProcessState sleeping(KernelEvent* wakeUp) { return {Sleeping, wakeUp}; }
    static ProcessState waiting(Waiter& waiter) { return {Waiting, &waiter}; }
    static ProcessState stopped() { return {Stopped, nullptr}; }

    bool isRunning() const { return word_ == 0; }
    bool isSleeping() const { return (word_ & kindBits) == Sleeping; }
    /// Null in any other state.
    KernelEvent* getWakeUp() const { return getIf<KernelEvent>(Sleeping); }
    Waiter* getWaiter() const { return getIf<Waiter>(Waiting); }

private:
    enum Kind : std::uintptr_t { Sleeping = 1, Waiting, Stopped };
    static constexpr std::uintptr_t kindBits = 3;

    ProcessState(Kind kind, void* address) : word_(reinterpret_cast<std::uintptr_t>(address) + kind) {}
    template <class T>
    T* getIf(Kind kind) const {
        return (word_ & kindBits) == kind ? reinterpret_cast<T*>(word_ - kind) : nullptr;
    }

    std::uintptr_t word_ = 0;
};

/// The promise of every task. For a task that was spawned it also holds the state of the process, so that a process is
/// one block of memory.
///
/// Tasks never resume each other. A call or a return suspends, and run() resumes whichever is then the innermost, so
/// the machine's stack stays flat also where the compiler makes no tail calls.
class Coroutine : public Part, public ListNode, public Pooled {
public:
    Coroutine() : Part(nullptr) {}
    Coroutine(const Coroutine&) = delete;
    Coroutine& operator=(const Coroutine&) = delete;

    // As a task.

    std::coroutine_handle<> getHandle() { return std::coroutine_handle<Coroutine>::from_promise(*this); }
    Coroutine& getProcess() { return owner_ != nullptr ? *this : *call_->process; }
    void beginCall(TaskCall& call) {
        call.outer = std::exchange(call_, &call);
        call.callee->call_ = &call;
    }

    // As a process.

    static Coroutine* of(const ProcessRef& process) { return process.process_; }
    /// Takes the task over, and runs it up to its first wait. `branch` is set if the task is an operand of anyOf or
    /// allOf.
    static ProcessRef spawn(Module& module, Coroutine* task, Branch* branch = nullptr);

    void sleep(Duration length) {
        if (extras_ != nullptr || length.ticks() >> 64 != 0) [[unlikely]] {
            return sleepInGeneral(length);
        }
        sleepFor(static_cast<std::uint64_t>(length.ticks()));
    }
    Duration getTimeUntil(SimTime time) const;
    /// True if the wait is over at once.
    bool wait(Waiter& waiter);
    /// True if no interrupt or cancellation can be waiting for it.
    bool isPlain() const { return extras_ == nullptr; }
    /// Throws what ended the wait, if something did.
    void endWait() {
        if (extras_ != nullptr) [[unlikely]] {
            throwIfWaitFailed();
        }
    }

    void post(Notice& notice);
    /// Ends the wait without ever resuming the process. Its frames stay until cancel() is called.
    void stop();
    void cancel();
    bool isCancelled() const;

    std::string getName() const;
    std::string getPath() const;
    std::string describeWait() const;
    Duration getRemaining() const;
    /// Null unless the process is suspended in a Waiter.
    Waiter* getWaiter() const { return state_.getWaiter(); }
    ProcessExtras& getExtras();
    void nameAfter(const Coroutine& task) { name_ = task.name_; }

protected:
    TaskCall& getCall() const { return *call_; }
    void noteFailure() noexcept;
    void noteReturn() const noexcept {
        if (owner_ == nullptr) call_->process->call_ = call_->outer;
    }

    const char* name_ = nullptr;

private:
    friend ProcessRef;
    friend Waiter;

    static const EventKind wakeUpKind;
    static std::string nameEvent(const KernelEvent& event);

    /// One copy serves all the delays of a model, which keeps its coroutines small.
    [[gnu::noinline, gnu::flatten]] void sleepFor(std::uint64_t ticks) {
        setWakeUp(KernelPartition::later(owner_->simTime(), ticks));
    }
    void setWakeUp(SimTime time) {
        KernelPartition& partition = partitionOf(*owner_);
        KernelEvent& wakeUp = partition.getPool().make(wakeUpKind, 0, this, time, {}, 0);
        state_ = ProcessState::sleeping(&wakeUp);
        partition.schedule(rankOf(*owner_), wakeUp);
    }
    void sleepInGeneral(Duration length);
    void cancelWakeUp();
    void leaveWait();
    bool isInterruptPending() const;
    void deliverNotice();
    void throwIfWaitFailed();
    void run();
    void endInGeneral();
    void handOverTo(Coroutine& heir);
    void destroy();

    /// In a process: its innermost call, or null. In any other task: the call that runs it.
    TaskCall* call_ = nullptr;
    ProcessState state_;
    ProcessRef* firstRef_ = nullptr;
    ProcessExtras* extras_ = nullptr;
    std::uint64_t number_ = 0;
};

}  // namespace detail

inline void ProcessRef::attach(detail::Coroutine* process) {
    process_ = process;
    if (process == nullptr) return;
    pointerToThis_ = &process->firstRef_;
    next_ = std::exchange(process->firstRef_, this);
    if (next_ != nullptr) next_->pointerToThis_ = &next_;
}

}  // namespace tickwork
