#pragma once

#include <tickwork/continuous.h>

#include <memory>
#include <vector>

namespace tickwork::detail {

/// One step of the solver, with all that it takes to read the state within it and to take the next step. Times are
/// seconds since the trajectory's origin, so that a late start costs no precision.
struct SolverStep {
    static constexpr std::size_t terms = 5;

    explicit SolverStep(std::size_t size = 0) : first(size), last(size), lastSlope(size), curve(terms * size) {}

    /// The dense output: the state at a time within the step.
    void interpolate(double time, double* state) const {
        if (time == end) {
            for (std::size_t i = 0; i < last.size(); ++i) state[i] = last[i];
            return;
        }
        const double elapsed = time - start;
        const double node = terms * elapsed / (end - start) - 1;
        const double second = node * (node - 1) * 0.5;
        const double third = second * (node - 2) * (1.0 / 3);
        const double fourth = third * (node - 3) * 0.25;
        for (std::size_t i = 0; i < first.size(); ++i) {
            const double* term = &curve[terms * i];
            const double meanSlope = term[0] + node * term[1] + second * term[2] + third * term[3] + fourth * term[4];
            state[i] = first[i] + elapsed * meanSlope;
        }
    }

    double start = 0;
    double end = 0;
    double nextLength = 0;
    int shortSteps = 0;  ///< How many steps in a row have been too short to count.
    std::vector<double> first;
    std::vector<double> last;
    std::vector<double> lastSlope;
    /// For each variable, the mean slope since `start` as a polynomial: its forward differences at the fifths of the
    /// step. The stepper's own dense output could neither be copied for a search nor saved.
    std::vector<double> curve;
    TICKWORK_FIELDS(start, end, nextLength, shortSteps, first, last, lastSlope, curve)
};

/// The equation, and how closely to follow it.
struct Equation {
    Derivative derivative;
    double origin = 0;  ///< The simulated time, in seconds, from which the steps count.
    double relativeTolerance = 0;
    double absoluteTolerance = 0;
    double maxStep = 0;  ///< Zero for none.
    double shortStep = 0;
};

/// Says why the trajectory does not go on after `time`.
struct SolverFailure : std::runtime_error {
    SolverFailure(double when, const std::string& reason) : runtime_error(reason), time(when) {}

    double time;
};

/// Takes steps under error control. Each step depends only on the one before, so the trajectory is the same however the
/// steps are divided among calls.
class Stepper {
public:
    /// The equation must outlive the stepper.
    static std::unique_ptr<Stepper> make(const Equation& equation, std::size_t size, bool isStiff);
    virtual ~Stepper() = default;

    /// Replaces the step with the first later one that ends at or after `time`. A SolverFailure leaves it as it was.
    virtual void advance(SolverStep& step, double time) = 0;
};

}  // namespace tickwork::detail
