#pragma once

#include <tickwork/extension/outside_input.h>
#include <tickwork/extension/party.h>

#include "injection_queue.h"
#include "outside_events.h"

#include <atomic>
#include <condition_variable>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

namespace tickwork::detail {

/// A call of a handle or a key that has been accepted.
struct Call {
    enum class Type : std::uint8_t { Schedule, Inject, Cancel };

    SimTime time;  ///< An injection runs at the time of its admission, which may be later.
    Duration period;
    AnyMessage message;
    std::shared_ptr<KeyState> key;
    PortKey port;
    Type type = Type::Schedule;
};

/// Where the calls of handles wait until the loop admits them to the event set.
///
/// A deadline must be checked against a time that cannot move on before the call is queued, and yet the loop must not
/// take a lock for each event. So the time is kept in one atomic word, which the loop advances by compare-and-swap. A
/// caller pins the time by setting the word's lowest bit. The loop's next swap then fails, and the loop fetches the
/// calls.
///
/// Under a stream of calls, that would happen at every event. So the loop also promises to fetch the calls before it
/// reaches the `fence`, which is the deadline that it admitted last. A call for that time or later needs no pin.
class Inbox final : public InjectionQueue, public std::enable_shared_from_this<Inbox> {
public:
    /// `hasStarted` is true once the initialisation of the modules has begun.
    Inbox(ModelPartition& partition, OutsideInput& input, bool hasStarted);

    // For handles, on any thread.

    SimTime getTime();
    /// `key` and `party` may be null.
    SchedulingCode submit(HandleCall&& request, const std::shared_ptr<KeyState>& key, Party* party);
    /// Null for a module in a replay.
    std::shared_ptr<Party> join(std::string name);
    bool isLoopThread() const { return loopThread_.load(std::memory_order_relaxed) == std::this_thread::get_id(); }
    bool cancel(const std::shared_ptr<KeyState>& key);
    bool isPending(const KeyState& key);
    void halt();
    std::string describe();
    std::uint64_t getLimit() const { return limit_; }

    // For the loop's thread.

    /// These two enclose a call that runs the model's code on this thread.
    void enter();
    void leave();
    bool letsRun(KernelEvent& event) override {
        if (event.getArrivalTime() != time_ && !tryAdvance(event.getArrivalTime())) [[unlikely]] {
            return admitBefore(event);
        }
        return !OutsideEvents::isKeyed(event) || OutsideEvents::claim(event) || admitBefore(event);
    }
    bool admit() override;
    /// Just before the modules are initialised.
    void admitAtStart();
    void injectFromOutside(PortId port, AnyMessage message);
    void beginWait(const std::function<SimTime()>* currentTime, SimTime firstEvent) override;
    void endWait() override;
    void forgetPort(std::uint32_t slot) override { events_.dropQuestionsFor(slot); }

    /// False once nothing more can be injected.
    bool isOpen() const;

    /// From now on, every admission is reported to the OutsideInput.
    void startReporting();
    void acceptHolds(std::shared_ptr<PartyList> parties);
    /// Counts the calls that the model itself has made on handles and keys. A recording places outside input among
    /// them.
    std::uint64_t countOwnCalls() const { return ownCalls_; }
    /// Carries out a call that bypasses the queue: a recorded one, or one of the model's own.
    void accept(Call& call);

    bool endAndAdmit() override;
    /// No event will run any more.
    void dropPending();
    /// Refuses all calls from now on, and drops the pointer to the loop.
    void close();
    /// From now on, handles can only read the time and halt. True if an event of theirs is pending already.
    bool refuseScheduling();
    /// Tells the handles the time, for a loop that does not call letsRun().
    void showTime(SimTime time);

    // For checkpoints.

    void saveCounts(StateWriter& out);
    static void saveEvent(KernelEvent& event, StateWriter& out);
    /// Throws if a call is waiting that this would leave in the past.
    void jumpTo(SimTime time);
    void restoreCounts(StateReader& in);
    void restoreEvent(StateReader& in);
    std::shared_ptr<KeyState> restoreKey(std::uint64_t id);
    /// Null if there is none. Safe on any thread.
    std::shared_ptr<KeyState> findRestoredKey(std::uint64_t id);

private:
    enum class State : std::uint8_t { Open, Ending, Over, Unsupported, Closed };
    using Lock = std::unique_lock<std::mutex>;
    static constexpr std::uint64_t pinned = 1;
    static constexpr std::uint64_t widestOffset = std::uint64_t{1} << 62;

    bool tryAdvance(SimTime time) {
        const Ticks offset = time.ticks() - origin_.ticks();
        std::uint64_t expected = loopsWord_;
        const std::uint64_t word = static_cast<std::uint64_t>(offset) << 1;
        if (offset >= fenceOffset_ || !word_.compare_exchange_strong(expected, word)) return false;
        loopsWord_ = word;
        time_ = time;
        return true;
    }
    bool admitBefore(KernelEvent& event);
    /// Sets the time, takes the calls, unlocks, and turns them into events.
    bool admitAt(SimTime time, Lock& lock, bool isForOwnCall = false);
    void carryOut(Call& call);

    /// True if the caller is a handler, or other code of the model that a replay runs too.
    bool isModelCalling() const;
    /// The model's own calls bypass the queue. Outside calls that came before them are admitted first.
    void admitBeforeOwnCall();
    SchedulingCode submitOwn(HandleCall&& request, const std::shared_ptr<KeyState>& key);
    /// Runs `test` on one of the model's own keys, in such a way that a replay gets the same answer.
    bool askOwnKey(const KeyState& key, const auto& test);

    // These need the lock.
    Lock acquire();
    SimTime readTime(std::uint64_t word);
    SimTime pin();
    void publish(SimTime time, SimTime fence);
    SchedulingCode waitForRoom(Lock& lock);
    void enqueue(Call&& call);

    // The loop writes these, and needs no lock to read them.
    SimTime time_;
    SimTime origin_;
    std::uint64_t loopsWord_ = 0;
    std::uint64_t fenceOffset_ = widestOffset;
    SimTime injectionInstant_;
    std::size_t injectionsAtInstant_ = 0;
    std::vector<Call> spareCalls_;
    std::uint64_t ownCalls_ = 0;
    bool hasStarted_;
    bool isReporting_ = false;
    OutsideInput& input_;
    OutsideEvents events_;

    /// Twice the ticks from `origin_` to the time, plus `pinned`.
    alignas(64) std::atomic<std::uint64_t> word_ = 0;

    alignas(64) std::mutex mutex_;
    std::vector<Call> calls_;
    SimTime sharedOrigin_;
    SimTime fence_ = SimTime::never();
    std::uint64_t accepted_ = 0;
    std::uint64_t knownDone_ = 0;
    EventLoop* loop_;  ///< Null once closed.
    const std::uint64_t simulationId_;
    const std::uint64_t limit_;
    State state_ = State::Open;
    bool isReplay_ = false;
    bool isWaiting_ = false;
    std::atomic<std::thread::id> loopThread_;  ///< None between stepping calls.
    const std::function<SimTime()>* followed_ = nullptr;
    SimTime followedTime_;
    SimTime followedEnd_;
    std::condition_variable roomMade_;
    std::shared_ptr<PartyList> parties_;  ///< Null unless the scheduler honours holds.
    bool hasDroppedEvents_ = false;
    std::map<std::uint64_t, std::shared_ptr<KeyState>> restoredKeys_;
};

}  // namespace tickwork::detail
