#pragma once

#include "stepper.h"

#include <optional>

namespace tickwork::detail {

/// What the search and the check for pile-ups know of one crossing.
struct CrossingTrack {
    int side = 0;       ///< The last sign that the function had other than 0.
    double offset = 0;  ///< Is subtracted from the function.
    double value = 0;   ///< At the time that the search has reached.
    bool isDue = false;
    int piledUp = 0;  ///< How many times in a row it has come too soon.
    /// If not 0, the function counts as being on this side of zero when the next search begins.
    int heldSide = 0;
    SimTime lastTime;
    Duration longestGap;
    TICKWORK_FIELDS(side, offset, value, isDue, piledUp, heldSide, lastTime, longestGap)
};

/// Follows a trajectory ahead of the simulated time, to its first crossing.
///
/// A step may be long where the state is simple, however the functions of the crossings wind. So the search goes
/// through each step in windows, and halves a window until every function is monotonic in it or well clear of zero.
class CrossingSearch {
public:
    struct Target {
        CrossingFunction function;
        Crossing direction;
    };
    /// All that a checkpoint must hold.
    struct Progress {
        SolverStep step;
        double time = 0;  ///< There is no crossing before it.
        double window = 0;
        int unresolved = 0;         ///< How many windows of this step were too short to halve.
        std::vector<double> state;  ///< At the crossing, just past zero.
        std::vector<CrossingTrack> tracks;
        TICKWORK_FIELDS(step, time, window, unresolved, state, tracks)
    };

    /// Starts at the start of this step.
    void begin(const SolverStep& first);
    /// Searches one more window. True if that holds a crossing: the progress then stands at it, and has marked the
    /// tracks that are due. Throws a SolverFailure where the trajectory or a function ends.
    bool searchWindow(Stepper& stepper);

    std::vector<Target> targets;  ///< One for each track.
    Progress progress;

private:
    /// A function's values at the start of the window, and at its thirds.
    using Samples = std::array<double, 4>;

    double evaluate(std::size_t target, const double* state);
    double timeOf(std::size_t point, double end) const;
    /// False if some function may change its sign in the window more often than its samples show.
    bool sample(double end);
    bool isCrossed(std::size_t target, double value) const;
    void locate(double before, double after);

    std::vector<Samples> samples_;
    std::string thrown_;
};

}  // namespace tickwork::detail
