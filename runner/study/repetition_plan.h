#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "run_planner.h"

namespace tickwork::detail {

/// Chooses the runs of a study with `repeat-until`, round by round.
///
/// Looking after each run would stop at the first interval that is narrow by chance, and those miss the true mean far
/// more often than one time in twenty. So the first round, of half the least number, only measures the spread, and each
/// further one aims well past the number that the spread calls for. Mostly the second is the last, whatever it finds.
class RepetitionPlan final : public RunPlanner {
public:
    /// `selected` are the runs that may be done. Throws if `repeat` and `repeat-limit` leave no room for an interval.
    RepetitionPlan(const Study& study, const std::vector<std::size_t>& selected);

    std::string_view getOptionName() const override { return options::repeatUntil.name(); }
    std::vector<std::size_t> takeFirstRound() override;
    /// Empty once each setting has reached its targets or its limit. Throws if a target fits none of the results.
    std::vector<std::size_t> takeNextRound(const RunCollection& runs) override;

private:
    struct Candidates {
        /// Adds runs to the round until so many have been taken, or all.
        void takeUpTo(std::size_t count, std::vector<std::size_t>& round);

        std::vector<std::size_t> runs;
        std::size_t taken = 0;
    };

    std::size_t least_;
    std::map<std::vector<std::string>, Candidates> settings_;
};

}  // namespace tickwork::detail
