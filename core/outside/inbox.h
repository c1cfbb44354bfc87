#pragma once

#include <tickwork/core/handle.h>

#include "outside/outside_events.h"

#include <atomic>
#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

namespace tickwork::detail {

/// Where the calls of handles wait until the loop admits them to the event set.
///
/// A deadline must be checked against a time that cannot move on before the call is queued, and yet the loop must not
/// take a lock for each event. So the time lives in one atomic word, which the loop advances by compare-and-swap. A
/// caller sets the word's lowest bit, and thereby pins the time: the loop's next swap fails, and it comes for the
/// calls.
///
/// Under a stream of calls that would happen at every event. So the loop also promises to come by before it reaches a
/// `fence`, the deadline that it admitted last; a call for that time or later needs no pin.
class Inbox : public std::enable_shared_from_this<Inbox> {
public:
    explicit Inbox(EventLoop& loop);

    // For handles, on any thread.

    SimTime getTime();
    SchedulingCode submit(Request&& request, const std::shared_ptr<KeyState>& key);
    bool cancel(const std::shared_ptr<KeyState>& key);
    void halt();
    std::string describe();
    std::uint64_t getLimit() const { return limit_; }

    // For the loop's thread.

    /// A call that runs the model's code begins or ends on this thread.
    void enter();
    void leave();
    /// Advances the time to that of an event that was taken. If false, it was put back, as calls had to come first.
    bool letsRun(Event& event) {
        if (event.getArrivalTime() != time_ && !tryAdvance(event.getArrivalTime())) [[unlikely]] {
            return admitBefore(event);
        }
        return !OutsideEvents::isKeyed(event) || OutsideEvents::claim(event) || admitBefore(event);
    }
    /// True if any call was waiting.
    bool admit();
    void injectFromOutside(PortId port, AnyMessage message);
    /// `currentTime` may be null; otherwise the time follows it, as far as `firstEvent`.
    void beginWait(const std::function<SimTime()>* currentTime, SimTime firstEvent);
    void endWait();
    bool hasQuestionFor(const Port& port) const { return events_.hasQuestionFor(port); }

    /// The time limit has come up: nothing more can be injected. True if any call was waiting.
    bool endAndAdmit();
    /// No event will run any more.
    void dropPending();
    /// Refuses all calls from now on, and lets go of the simulation.
    void close();
    /// Leaves handles just the time and the halt. True if something has been scheduled already.
    bool refuseScheduling();
    /// For a loop that does not ask letsRun().
    void showTime(SimTime time);

private:
    enum class State : std::uint8_t { Open, Ending, Over, Unsupported, Closed };
    struct Call {
        enum class Type : std::uint8_t { Schedule, Inject, Cancel };

        SimTime time;
        Duration period;
        AnyMessage message;
        std::shared_ptr<KeyState> key;
        PortKey port;
        Type type;
        bool isFromModel;  ///< A handler made the call, and so it is no outside input.
    };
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
    bool admitBefore(Event& event);
    /// Sets the time, takes the calls, unlocks, and turns them into events.
    bool admitAt(SimTime time, Lock& lock);

    // These need the lock.
    Lock acquire();
    SimTime readTime(std::uint64_t word);
    SimTime pin();
    void publish(SimTime time, SimTime fence);
    bool isLoopThread() const { return isRunning_ && loopThread_ == std::this_thread::get_id(); }
    SchedulingCode waitForRoom(Lock& lock);
    void enqueue(Call&& call, Lock& lock);

    // The loop writes these, and needs no lock to read them.
    SimTime time_;
    SimTime origin_;
    std::uint64_t loopsWord_ = 0;
    std::uint64_t fenceOffset_ = widestOffset;
    SimTime injectionInstant_;
    std::size_t injectionsAtInstant_ = 0;
    std::vector<Call> spareCalls_;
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
    bool isRunning_ = false;
    bool isWaiting_ = false;
    std::thread::id loopThread_ = std::this_thread::get_id();  ///< The last one, while none is running.
    const std::function<SimTime()>* followed_ = nullptr;
    SimTime followedTime_;
    SimTime followedEnd_;
    std::condition_variable roomMade_;
};

}  // namespace tickwork::detail
