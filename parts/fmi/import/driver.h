#pragma once

#include <tickwork/model/timer.h>

#include <climits>

#include "variables.h"

namespace tickwork::fmi {

/// Takes an instance of an FMU through its life, and saves it in checkpoints. A subclass decides when it advances.
class Driver : public Member {
public:
    void initialize();
    void finish();
    /// Called when a new value has begun to wait.
    virtual void onInput() = 0;

protected:
    /// The FMU arrives at a communication point before the other events of that instant, and leaves it after them.
    static constexpr Priority first{INT_MIN + 1};
    static constexpr Priority last{INT_MAX - 1};

    Driver(Module& module, const Package& package, Variables& variables, std::optional<double> tolerance);

    /// Makes the instance, and takes it to Initialization Mode.
    virtual void instantiate() = 0;
    void instantiate(bool allowsEarlyReturn);
    /// Sets the waiting values, and takes the instance on to Step Mode.
    EventResult start();
    /// Ends the run at the end of this instant, as the FMU has asked.
    void endRun();
    bool hasEnded() const { return ending_.isScheduled(); }

    void saveState(StateWriter& out) const override;
    void restoreState(StateReader& in) override;

    Module& module_;
    const Package& package_;
    Variables& variables_;
    std::unique_ptr<Instance> instance_;
    bool hasStarted_ = false;
    Timer wake_{&module_, "step", [this] { onWake(); }};

private:
    /// Called at the end of the first instant, and then whenever the subclass has scheduled it.
    virtual void onWake() = 0;

    std::optional<double> tolerance_;
    Timer ending_{&module_, "end", [this] { module_.endSimulation(); }};
};

/// Drives an exported network from event to event, and passes on each of its messages.
class MessageDriver final : public Driver {
public:
    MessageDriver(Module& module, const Package& package, Variables& variables)
        : Driver(module, package, variables, std::nullopt) {}

    void onInput() override;

private:
    void instantiate() override;
    void onWake() override;
};

}  // namespace tickwork::fmi
