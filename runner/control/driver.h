#pragma once

#include <tickwork/embedding/simulation.h>

#include <optional>

#include "request.h"

namespace tickwork::control {

/// How far the run is to go.
struct Goal {
    std::optional<std::uint64_t> lastEvent = {};
    std::optional<SimTime> until = {};
    std::optional<Ticket> caller = {};  ///< Who waits for it to be reached.
};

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

    /// Runs events. False if it returns for pause(), and not because the run has stopped.
    bool advance();
    /// From an interjection: has advance() return, with the goal kept.
    void pause();
    /// Keeps a goal that nobody waits for through times with no events.
    void noteInput();
    /// Answers whoever waits for the goal, and drops it.
    void halt();
    void giveUp(ErrorCode code, const std::string& message);
    /// Delivers a message to a run that stands, and runs the rest of the instant.
    void process(Port& port, AnyMessage message);

private:
    /// True if this is the halt that pause() has asked for.
    bool takePause(StopReason reason) { return reason == StopReason::Halted && std::exchange(isPausing_, false); }
    /// Lets the scheduler see a halt. Otherwise a real-time run would take the time that it stands for lag.
    StopReason haltScheduler();
    void stop(StopReason reason);

    Simulation& simulation_;
    std::optional<Goal> goal_;
    StopReason reason_ = StopReason::Halted;
    bool isStepping_ = false;
    bool isPausing_ = false;
    bool isWaitingForInput_ = false;
};

}  // namespace tickwork::control
