#pragma once

#include "driver.h"

namespace tickwork::fmi {

/// An instant, and the number by which the FMU knows it.
struct Point {
    SimTime time;
    double seconds = 0;
    TICKWORK_FIELDS(time, seconds)
};

/// A step that the FMU has made.
struct Step {
    Point end;
    StepResult result;
    TICKWORK_FIELDS(end, result)
};

struct Progress {
    Point present;  ///< The last communication point that the simulation has reached.
    SimTime nextOnGrid;
    std::optional<Point> nextEvent;  ///< The time event that the FMU has announced.
    std::optional<Step> ahead;
    int stepsInPlace = 0;
    TICKWORK_FIELDS(present, nextOnGrid, nextEvent, ahead, stepsInPlace)
};

/// Drives an FMU from one communication point to the next.
///
/// Most FMUs lag: a step is made when the simulation has reached its end, so an input that comes earlier just cuts it
/// short. One that may return early leads: the step is made at its start, as only then is its end known. An input that
/// comes during such a step rolls the FMU back.
class StepDriver final : public Driver {
public:
    struct Options {
        Duration step;
        bool isStepFixed;
        std::optional<double> tolerance;
    };

    StepDriver(Module& module, const Package& package, Variables& variables, const Options& options);

    void onInput() override;

private:
    void instantiate() override { Driver::instantiate(leads_); }
    void onWake() override;
    void onDeparture();
    bool canTakeInputs() const;
    /// Brings the FMU to the present instant and sets the waiting values. True if it may have sent something.
    bool takeInputs();
    void planStep();
    Point findNextPoint() const;
    Step stepTo(Point target);
    /// Makes the end of the step the present, and handles the FMU's event there.
    void arrive(const Step& step);
    void takeNote(const EventResult& event);

    void saveState(StateWriter& out) const override;
    void restoreState(StateReader& in) override;

    Duration step_;
    bool hasEventMode_;
    bool hasVariableStep_;
    bool leads_;
    bool canRollBack_;
    SimTime limit_;
    Progress progress_;
    Timer departure_{&module_, "inputs", [this] { onDeparture(); }};
};

}  // namespace tickwork::fmi
