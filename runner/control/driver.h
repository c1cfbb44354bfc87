#pragma once

#include <tickwork/embedding/simulation.h>

#include <memory>
#include <optional>

#include "breakpoint.h"
#include "console.h"
#include "request.h"

namespace tickwork::control {

/// How far the run is to go, and how fast.
struct Goal {
    std::optional<std::uint64_t> lastEvent = {};
    std::optional<SimTime> until = {};
    std::optional<Ticket> caller = {};  ///< Who waits for it to be reached.
    /// True for a `start` with params. No caller waits for such a goal, but the run still stays halted where it stops.
    /// Only such a goal has a speed.
    bool isSteered = false;
    std::optional<double> speed = {};  ///< In simulated seconds for each second of wall time.
    std::shared_ptr<Breakpoint> breakpoint = {};
    bool isForParties = false;  ///< The run goes only for as long as a client waits for its hold.

    /// False for a run that goes on, and ends, as it would without a client.
    bool isBounded() const { return caller || isSteered || isForParties; }
};

/// Runs all events up to and at that time. Unlike Simulation::runUntil, it moves the time no further than the run's
/// last event, so that time averages come out as in a run that nobody has watched.
StopReason runEventsUntil(Simulation& simulation, SimTime time);

/// Steps a simulation towards a goal, and can make it stand for a moment on the way.
class Driver {
public:
    explicit Driver(Simulation& simulation) : simulation_(simulation) {}

    /// Only while no stepping call is under way, unless the new goal has no bound.
    void setGoal(Goal goal);
    /// Null if there is none.
    const Goal* getGoal() const { return goal_ ? &*goal_ : nullptr; }
    bool isAwaitedBy(const Client& client) const {
        return goal_ && goal_->caller && goal_->caller->client.lock().get() == &client;
    }
    /// True if advance() has something to do.
    bool isGoing() const { return goal_ && !isWaitingForInput_; }
    /// True inside advance().
    bool isStepping() const { return isStepping_; }
    bool hasEnded() const { return reason_ == StopReason::Limit || reason_ == StopReason::Ended; }
    StopReason getReason() const { return reason_; }
    std::string describe() const;

    /// Runs events. False if it returns for pause() or to keep the goal's speed, and not because the run has stopped.
    bool advance();
    /// From an interjection: has advance() return, with the goal kept.
    void pause();
    /// Lets a run go on that was started and has had no events left.
    void noteInput();
    /// Answers whoever waits for the goal, and drops it.
    void halt();
    /// Drops the goal as one that has been reached.
    void arrive() { stop(StopReason::Reached); }
    void giveUp(ErrorCode code, const std::string& message);
    /// Delivers a message to a run that stands, and runs the rest of the instant.
    void process(Port& port, AnyMessage message);

private:
    /// Takes a copy, because a request that is served on the way may replace the goal.
    StopReason runTowards(Goal goal);
    /// True if this is the halt that pause() has asked for.
    bool takePause(StopReason reason) { return reason == StopReason::Halted && std::exchange(isPausing_, false); }
    /// Tells the scheduler of a halt. Otherwise a real-time run would count the time for which it is halted as lag.
    StopReason haltScheduler();
    void stop(StopReason reason);

    Simulation& simulation_;
    std::optional<Goal> goal_;
    StopReason reason_ = StopReason::Halted;
    detail::Stopwatch sinceLastSlice_;  ///< A goal with a speed is approached in slices.
    bool isStepping_ = false;
    bool isPausing_ = false;
    bool isWaitingForInput_ = false;
    /// Set if the run stands for a breakpoint's condition: empty if that has held, or else why it could not be tested.
    std::optional<std::string> match_;
};

}  // namespace tickwork::control
