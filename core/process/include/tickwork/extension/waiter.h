#pragma once

#include <tickwork/detail/coroutine.h>
#include <tickwork/extension/partition_guard.h>

#include <functional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace tickwork {

namespace detail {
class WaitGroup;
template <class Wait>
struct Awaiting;
}  // namespace detail

/// What keeps a wait from ending. Empty if the passing of time, or a handler, may end it.
struct Obstacles {
    /// The wait may end if any of these processes can go on. Waits with the same `source` share one list.
    const void* source = nullptr;
    std::function<std::vector<ProcessRef>()> listProcesses = {};
    /// Otherwise, the wait ends with one or all of these.
    std::vector<const Waiter*> parts = {};
    bool needsAll = false;
};

/// One wait of one process: the base of all that a process can `co_await`, or give to anyOf and allOf. WaitQueue is
/// the easier start for anything with a line.
///
/// A subclass can be moved until it begins. Its public `takeResult()` gives the value of the `co_await`. That call may
/// never come, as when the process is cancelled, so its destructor gives back whatever it was granted and still has.
class [[nodiscard]] Waiter {
public:
    /// What it waits for: "Net.doctors".
    virtual std::string describe() const = 0;
    /// A process that has what it waits for, if there is one. Deadlocks are found through this.
    virtual ProcessRef findHolder() const { return {}; }
    /// With this, a deadlock is also found while other events go on.
    virtual Obstacles findObstacles() const { return {}; }
    /// A wait that stands in a line takes its new place there.
    virtual void setPriority(int /*priority*/) {}
    /// What Interrupted::remaining would be now.
    virtual Duration getRemaining() const { return {}; }

    bool isWaiting() const { return state_ == State::Waiting; }

    /// A subclass may define its own version as a fast path. That either completes the wait, as begin() and finish()
    /// would, and returns true, or does nothing and returns false.
    static bool tryAtOnce(const Module& /*waitingModule*/) { return false; }
    static void takeResult() {}

protected:
    Waiter() = default;
    Waiter(Waiter&& other) noexcept : state_(std::exchange(other.state_, State::Withdrawn)) {}
    virtual ~Waiter() = default;

    /// Starts to wait. It may call finish() at once, and the process then does not suspend.
    virtual void begin() = 0;
    /// Called when a wait that has begun ends without finish(). It must be granted nothing from now on.
    virtual void withdraw() {}
    /// True if the alarm ends the wait. The process then resumes in the alarm's own event.
    virtual bool onAlarm() { return true; }

    /// Ends the wait. The process resumes in an event of its own, at this instant.
    void finish();
    /// Ends the wait, which then throws this.
    void fail(std::exception_ptr failure);
    /// Replaces the alarm. `never()` clears it.
    void setAlarm(Duration delay, Priority priority = {});
    /// `never()` if there is no alarm.
    Duration getTimeToAlarm() const;

    bool hasBegun() const { return state_ != State::Fresh; }
    bool isInterrupted() const { return state_ == State::Interrupted; }
    /// False also for a wait that is about to be withdrawn, and so must not be granted anything.
    bool isWanted() const;
    /// These are known in tryAtOnce(), and once it has begun.
    ProcessRef getProcess() const { return ProcessRef{process_}; }
    Module& getModule() const { return *process_->getOwner(); }
    /// Throws unless the process is in the partition of that module, now or once the network is split.
    void requirePartitionOf(Module& module) const {
        if (&module != &getModule()) requireNeighbour(module);
    }

private:
    friend class detail::Coroutine;
    friend class detail::WaitGroup;
    template <class Wait>
    friend struct detail::Awaiting;

    enum class State : std::uint8_t { Fresh, Waiting, Finished, Withdrawn, Interrupted };

    static const detail::EventKind alarmKind;

    void start(detail::Coroutine& process, detail::WaitGroup* group);
    /// Marks this wait as finished. Gives the outermost wait if that is now over too, and otherwise null.
    Waiter* conclude();
    void abandon(State reason);
    void ring();
    void wake();
    void scheduleAlarm(SimTime time, Priority priority = {});
    void clearAlarm();
    void requireNeighbour(Module& module) const;

    detail::Coroutine* process_ = nullptr;
    detail::WaitGroup* group_ = nullptr;
    detail::KernelEvent* alarm_ = nullptr;  ///< Once the wait is over, the event that resumes the process.
    State state_ = State::Fresh;
};

/// An interrupt that can be taken back, by destroying it before it has ended a wait.
class Notice : public ListNode, public Pooled {
public:
    // NOLINTNEXTLINE(bugprone-throw-keyword-missing): the wait throws it
    explicit Notice(Interrupted content) : content_(std::move(content)) {}

    /// As ProcessRef::interrupt.
    void sendTo(const ProcessRef& process);
    bool isPending() const { return isListed(); }

private:
    friend class detail::Coroutine;
    friend struct detail::ProcessExtras;
    friend ProcessRef;

    Interrupted content_;
    bool belongsToProcess_ = false;
};

namespace detail {

/// Waits for the end of a process.
class Join final : public Waiter, public ListNode {
public:
    explicit Join(const ProcessRef& target) : target_(target) {}

    std::string describe() const override;
    Obstacles findObstacles() const override {
        return {.listProcesses = [this] { return std::vector{target_}; }};
    }
    using Waiter::finish;

private:
    void begin() override;
    void withdraw() override { unlist(); }

    ProcessRef target_;
};

}  // namespace detail
}  // namespace tickwork
