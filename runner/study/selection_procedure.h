#pragma once

#include <cstddef>
#include <vector>

// Chooses the setting with the lowest mean among those that meet some constraints, with as few repetitions as it can.
//
// Settings are compared by KN++ (Kim and Nelson, 2006), on the differences of their paired repetitions. A setting is
// dropped once its mean lies above another's by more than a margin, which narrows to nothing as the repetitions grow.
// It is also dropped once it is clearly worse by the boundary of Fan, Hong and Nelson (2016), which needs no tolerance.
// The same boundary tests each constraint beside the comparisons, in the manner of Andradottir and Kim (2010). A
// setting that has lost to one whose feasibility is still open lies dormant, and gets repetitions again only if that
// one drops out (Healey, Andradottir and Kim, 2013). All these tests share the error rate.
//
// The procedure keeps no state between rounds. It goes through the repetitions from the start each time, and stops
// where it would need one that it lacks. So the same results always give the same outcome.
namespace tickwork::detail {

struct SelectionProblem {
    /// A mean must lie below `bound`. One within `tolerance` of it may be judged either way.
    struct Constraint {
        double bound = 0;
        double tolerance = 0;
        bool allowsEqual = false;
        bool isExact = false;  ///< Its values are known not to be random.
    };
    /// Each list has a value for each repetition so far, or NaN. Lower values are better in all of them.
    struct Candidate {
        std::vector<double> objective;
        std::vector<std::vector<double>> constrained = {};
        bool hasFailed = false;  ///< A repetition that it lacks will never come.
    };

    std::vector<Candidate> candidates;
    std::vector<Constraint> constraints;
    double distance = 0;      ///< By how much the choice may miss the best.
    bool isRelative = false;  ///< The distance is a share of the better setting's mean.
    std::size_t firstRepetitions = 0;
    std::size_t mostRepetitions = 0;
    bool isExact = false;  ///< The objective is known not to be random.
};

struct SelectionState {
    enum class Outcome { Chosen, NoneFeasible, LimitReached, NeedsRuns };
    enum class Status { Contending, Dormant, Beaten, Infeasible, WithoutValue, Failed };
    struct Candidate {
        bool isFeasible() const { return openConstraints.empty() && status != Status::Infeasible; }

        Status status = Status::Contending;
        std::size_t repetitions = 0;  ///< How many it is to have.
        /// The constraints that it is not yet known to meet or, if it is infeasible, the one that it misses.
        std::vector<std::size_t> openConstraints = {};
        std::size_t winner = 0;  ///< To which it has lost, if it is dormant.
    };

    Outcome outcome = Outcome::NeedsRuns;
    std::vector<Candidate> candidates;  ///< If one is chosen, it is the only one that is still contending.
};

SelectionState runSelectionProcedure(const SelectionProblem& problem);

}  // namespace tickwork::detail
