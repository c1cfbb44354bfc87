#pragma once

#include <tickwork/model/param.h>
#include <tickwork/model/statistic.h>
#include <tickwork/model/timer.h>

#include "crossing_search.h"

namespace tickwork {

/// Ties a trajectory to the simulation.
///
/// A trajectory runs from its origin, the last change, to the next change. Two cursors follow it: `present` when the
/// state is read, and the search when it looks for the next crossing. Both take the same steps, and neither moves the
/// other, so reading changes nothing.
class ContinuousState::Plant {
public:
    Plant(ContinuousState& member, std::span<const double> initial, detail::Derivative derivative,
          const ContinuousOptions& options);

    void attach();
    std::string getVariableName(std::size_t index) const;
    std::size_t getSize() const { return slope_.size(); }
    void read(double* state);
    void write(const double* state);
    /// Makes the present the origin of a new trajectory.
    void restart();
    /// Sets the timer for the next crossing.
    void plan();
    /// A crossing that has a `waiter` comes once, and goes when the waiter does.
    void addCrossing(detail::CrossingSearch::Target target, std::function<void()> handler,
                     const std::shared_ptr<bool>& waiter = {});
    Condition& getCondition();
    /// Throws if the run has passed a crossing that the search had not reached.
    void requireNoneMissed();
    void save(StateWriter& out);
    void restore(StateReader& in);

private:
    enum class Outlook : std::uint8_t {
        Unplanned,  ///< The trajectory has a new origin, and the handler may still change the derivative.
        Clear,      ///< No crossing comes before the time limit.
        Crossing,   ///< The timer is set for a crossing,
        Failure,    ///< or for where the trajectory ends,
        Pause,      ///< or for where the search goes on.
        GivenUp,    ///< The run has no time limit, and the search has ended without a crossing.
    };
    struct Course {
        SimTime origin;
        Outlook outlook = Outlook::Unplanned;
        bool isRinging = false;  ///< Crossings of this instant wait for their handlers.
        bool isOverdue = false;  ///< The search had given up, and has since found a crossing.
        detail::SolverStep present;
        double firstLength = 1e-6;
        std::string failure;
        /// How far past the origin the search goes before it pauses. It is finite while changes keep coming.
        double reach = std::numeric_limits<double>::infinity();
        int changes = 0;
        int pauses = 0;
        std::int64_t windows = 0;  ///< Since the search began or paused.
        TICKWORK_FIELDS(origin, outlook, isRinging, isOverdue, present, firstLength, failure, reach, changes, pauses,
                        windows)
    };
    struct Reaction {
        std::function<void()> handler;
        std::optional<std::weak_ptr<bool>> waiter;
    };

    Module& getOwner() const { return *member_.getOwner(); }
    double getElapsed() const { return (getOwner().simTime() - course_.origin).toSeconds(); }
    SimTime toSimTime(double elapsed) const { return course_.origin + Duration::fromSeconds(elapsed); }
    bool isAtCrossing() const;
    [[noreturn]] void fail(SimTime time, std::string_view reason) const;
    void requireSameDerivative(const detail::SolverStep& step);
    void beginTrajectory();
    void adaptReach(double elapsed);
    void dropEndedWaits();
    /// Goes on with the search, and sets the timer for its outcome.
    void lookAhead();
    Outlook search();
    void ring();
    void handleCrossings();
    void checkForPileUp(detail::CrossingTrack& track);
    void recordSample();

    ContinuousState& member_;
    std::vector<std::string> names_;
    Param<bool> stiff_;
    Param<double> relativeTolerance_;
    Param<double> absoluteTolerance_;
    Param<Duration> maxStep_;
    Param<Duration> sampleInterval_;
    Param<Duration> minGap_;
    Param<std::int64_t> lookAhead_;
    Timer timer_;
    std::unique_ptr<Timer> sampler_;
    std::vector<std::unique_ptr<Statistic>> samples_;
    std::unique_ptr<Condition> crossed_;

    detail::Equation equation_;
    std::unique_ptr<detail::Stepper> stepper_;
    Course course_;
    detail::CrossingSearch search_;
    std::vector<Reaction> reactions_;  ///< One for each target of the search.
    std::vector<double> slope_;
    std::uint64_t jumps_ = 0;
    bool isSolving_ = false;
    bool isRestored_ = false;  ///< From a restore up to the first plan().
};

}  // namespace tickwork
