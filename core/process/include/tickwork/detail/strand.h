#pragma once

#include <tickwork/extension/intrusive_list.h>
#include <tickwork/extension/pooled.h>
#include <tickwork/model/process.h>

#include <coroutine>
#include <exception>

namespace tickwork {

class Notice;
class Waiter;

namespace detail {

class Branch;
struct StrandExtras;

/// A task that is being awaited. It lives in the caller's frame, and owns the callee's.
struct TaskCall {
    Strand* process;
    Strand* callee;
    TaskCall* outer = nullptr;
    std::exception_ptr failure = {};
};

/// The promise of every task. In one that was spawned it is the process, too, so that a process is one block of memory.
///
/// Tasks never resume each other. A call or a return suspends, and run() resumes whichever is then the innermost, so
/// the machine's stack stays flat also where the compiler makes no tail calls.
class Strand : public Part, public ListNode, public Pooled {
public:
    Strand() : Part(nullptr) {}
    Strand(const Strand&) = delete;
    Strand& operator=(const Strand&) = delete;

    // As a task.

    std::coroutine_handle<> getHandle() { return std::coroutine_handle<Strand>::from_promise(*this); }
    Strand& getProcess() { return owner_ != nullptr ? *this : *call_->process; }
    void beginCall(TaskCall& call) {
        call.outer = std::exchange(call_, &call);
        call.callee->call_ = &call;
    }

    // As a process.

    static Strand* of(const ProcessRef& process) { return process.process_; }
    /// Takes the task over, and runs it up to its first wait. `branch` is the wait that it stands for, if any.
    static ProcessRef spawn(Module& module, Strand* task, Branch* branch = nullptr);

    void sleep(Delay delay) {
        if (extras_ != nullptr || delay.length.ticks() >> 64 != 0) [[unlikely]] {
            return sleepWithCare(delay);
        }
        setWakeUp(agendaOf(*owner_).after(delay.length));
    }
    void sleep(Until until) { sleep(toDelay(until)); }
    Delay toDelay(Until until) const;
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
    /// Takes it out of its wait for good, and leaves its frames for cancel().
    void stop();
    void cancel();
    bool isCancelled() const;

    std::string getName() const;
    std::string getPath() const;
    std::string describeWait() const;
    Duration getRemaining() const;
    /// Null unless it is suspended in one.
    const Waiter* getWaiter() const { return state_ == State::Waiting ? waiter_ : nullptr; }
    StrandExtras& getExtras();
    void nameAfter(const Strand& task) { name_ = task.name_; }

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

    enum class State : std::uint8_t { Running, Sleeping, Waiting, Stopped };

    static const EventKind wakeUpKind;
    static std::string nameEvent(const KernelEvent& event);

    void setWakeUp(SimTime time) {
        wakeUp_ = &agendaOf(*owner_).getPool().make(wakeUpKind, 0, this, time, {}, 0);
        state_ = State::Sleeping;
        schedule(*owner_, *wakeUp_);
    }
    void sleepWithCare(Delay delay);
    void cancelWakeUp();
    void leaveWait();
    bool hasNews() const;
    void deliverNotice();
    void throwIfWaitFailed();
    void run();
    void end();
    void handOverTo(Strand& heir);
    void destroy();

    /// For a process its innermost call, or null; for any other task, the call that runs it.
    TaskCall* call_ = nullptr;
    union {
        KernelEvent* wakeUp_ = nullptr;  ///< While it sleeps, unless that is for ever.
        Waiter* waiter_;
    };
    ProcessRef* firstRef_ = nullptr;
    StrandExtras* extras_ = nullptr;
    State state_ = State::Running;
};

}  // namespace detail

inline void ProcessRef::attach(detail::Strand* process) {
    process_ = process;
    if (process == nullptr) return;
    pointerToThis_ = &process->firstRef_;
    next_ = std::exchange(process->firstRef_, this);
    if (next_ != nullptr) next_->pointerToThis_ = &next_;
}

}  // namespace tickwork
