#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "selection_procedure.h"
#include "study_results.h"

namespace tickwork::detail {

/// What `select-best` makes of the runs so far.
class Ranking {
public:
    /// The study must select the best, have a setting, and outlive this. Throws if the objective or a constraint does
    /// not name exactly one result, if a unit does not fit, or if the repetitions are not independent.
    explicit Ranking(const StudyResults& study);
    /// Nothing if the study does not select the best, or if the constructor would throw.
    static std::optional<Ranking> tryToMake(const StudyResults& study);

    /// The results that the objective and then the constraints name.
    const std::vector<const StudyScalar*>& getScalars() const { return scalars_; }
    /// The settings from the best down: those that are still contending, those that may be feasible, and the others.
    const std::vector<std::size_t>& getOrder() const { return order_; }
    std::optional<std::size_t> getBest() const;
    /// How many repetitions the setting is to have before the next decision.
    std::size_t countWantedRuns(std::size_t setting) const { return state_.candidates[setting].repetitions; }
    /// False if it was found to miss a constraint or, where that was left open, if its mean misses it.
    bool seemsFeasible(std::size_t setting) const { return !findMissedConstraint(setting); }

    /// "best", "dropped", "misses left:mean" and so on.
    std::string describeStatus(std::size_t setting) const;
    /// Sentences, of which the last starts with "Best:".
    std::vector<std::string> describeOutcome() const;

private:
    std::optional<std::size_t> findMissedConstraint(std::size_t setting) const;
    std::string describeQuestion() const;
    std::vector<std::string> listReservations() const;
    std::vector<std::string> explainLimit() const;

    const StudyResults& study_;
    std::vector<const StudyScalar*> scalars_;
    SelectionProblem problem_;
    SelectionState state_;
    std::vector<std::size_t> order_;
};

/// What the procedure gives each setting at first.
inline constexpr std::size_t usualFirstRepetitions = 10;

}  // namespace tickwork::detail
