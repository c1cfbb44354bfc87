#include "selection_procedure.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

#include "estimate.h"

namespace tickwork::detail {
namespace {

using Outcome = SelectionState::Outcome;
using Status = SelectionState::Status;

// The promise is 5%, of which these take 4%. The boundaries are exact only for many normal values, and the rest leaves
// room for few or skewed ones.
constexpr double errorRateOfCloseCalls = 0.025;
constexpr double errorRateOfClearCalls = 0.015;
constexpr std::size_t fewestValues = 5;
/// If this many runs all miss an event, it comes in fewer than 5% of runs, with 95% confidence.
constexpr std::size_t runsToRuleOutEvents = 59;
/// Each setting is compared with this many of the leaders. Leaving a comparison out can only delay a decision.
constexpr std::size_t mostRivals = 32;

/// The mean and variance of the values that are not NaN.
struct SampleMoments {
    explicit SampleMoments(std::span<const double> values) {
        double squares = 0;
        for (const double value : values) {
            if (std::isnan(value)) continue;
            ++count;
            const double step = subtractResults(value, mean);
            mean += std::isinf(mean) ? value : step / count;
            squares += step * subtractResults(value, mean);
        }
        variance = squares / (count - 1);
    }
    /// An infinite value settles the mean, whatever the others are.
    bool isInfinite() const { return std::isinf(mean); }
    bool isEnough() const { return count >= fewestValues; }

    double count = 0;
    double mean = 0;
    double variance = 0;
};

/// Widens a squared critical value that holds for a known variance, for one that is estimated from `count` values.
double allowForEstimatedVariance(double squared, double count) {
    return (count - 1) * std::expm1(squared / (count - 1));
}

/// The squared critical value that gives each of so many one-sided decisions its part of the error rate.
double findCriticalSquare(double rate, std::size_t decisions) {
    return -2 * std::log(2 * rate / static_cast<double>(std::max<std::size_t>(decisions, 1)));
}

/// How far a mean must lie from a value to be surely on its side, however often it is looked at: the boundary of Fan,
/// Hong and Nelson.
double findClearMargin(const SampleMoments& sample, double criticalSquare) {
    const double square = allowForEstimatedVariance(criticalSquare + std::log(sample.count + 1), sample.count);
    return std::sqrt(square * (sample.count + 1) * sample.variance) / sample.count;
}

class SelectionProcedure {
public:
    explicit SelectionProcedure(const SelectionProblem& problem) : problem_(problem) {
        std::vector<std::size_t> all(problem.constraints.size());
        std::iota(all.begin(), all.end(), 0);
        const std::size_t count = problem.candidates.size();
        candidates_.assign(count, {Status::Contending, problem.firstRepetitions, all});
        // The choice is wrong if the best loses to one of the others, if it seems to miss one of the constraints, or
        // if one of the others seems to meet a constraint that it misses.
        const double share = all.empty() ? 1 : 0.5;
        closeSquare_ = findCriticalSquare(share * errorRateOfCloseCalls, count - 1);
        clearSquare_ = findCriticalSquare(share * errorRateOfClearCalls, count - 1);
        constraintSquare_ =
            findCriticalSquare(share * (errorRateOfCloseCalls + errorRateOfClearCalls), count - 1 + all.size());
    }

    SelectionState run() && {
        Outcome outcome = Outcome::NeedsRuns;
        while (outcome == Outcome::NeedsRuns && hasAllRuns()) {
            for (const std::size_t i : listContenders()) testConstraints(i);
            do {
                dropLosers();
            } while (settleDormant());
            outcome = addRepetitions();
        }
        return {outcome, std::move(candidates_)};
    }

private:
    std::vector<std::size_t> listContenders() const {
        std::vector<std::size_t> contenders;
        for (std::size_t i = 0; i < candidates_.size(); ++i) {
            if (candidates_[i].status == Status::Contending) contenders.push_back(i);
        }
        return contenders;
    }

    SampleMoments measureObjective(std::size_t i) const {
        return SampleMoments{std::span{problem_.candidates[i].objective}.first(candidates_[i].repetitions)};
    }

    /// Also sets aside the contenders that can never be judged.
    bool hasAllRuns() {
        bool hasAll = true;
        for (const std::size_t i : listContenders()) {
            if (problem_.candidates[i].objective.size() >= candidates_[i].repetitions) {
                const SampleMoments objective = measureObjective(i);
                if (objective.count == 0) candidates_[i].status = Status::WithoutValue;
            } else if (problem_.candidates[i].hasFailed) {
                candidates_[i].status = Status::Failed;
            } else {
                hasAll = false;
            }
        }
        return hasAll;
    }

    enum class Verdict { Open, Met, Missed };

    Verdict judge(std::span<const double> values, const SelectionProblem::Constraint& constraint) const {
        const SampleMoments sample{values};
        const double excess = subtractResults(sample.mean, constraint.bound);
        const bool isMet = excess < 0 || (excess == 0 && constraint.allowsEqual);
        if (!sample.isInfinite()) {
            // Runs without a rare event would make a constraint on it look safe.
            const bool mayHideEvents =
                isMet && !constraint.isExact && sample.count < runsToRuleOutEvents && findUsualValue(values);
            if (!sample.isEnough() || mayHideEvents) return Verdict::Open;
            if (!(std::abs(excess) + constraint.tolerance >= findClearMargin(sample, constraintSquare_)))
                return Verdict::Open;
        }
        return isMet ? Verdict::Met : Verdict::Missed;
    }

    void testConstraints(std::size_t i) {
        SelectionState::Candidate& candidate = candidates_[i];
        std::vector<std::size_t> open;
        for (const std::size_t each : candidate.openConstraints) {
            const auto values = std::span{problem_.candidates[i].constrained[each]}.first(candidate.repetitions);
            const Verdict verdict = judge(values, problem_.constraints[each]);
            if (verdict == Verdict::Open) open.push_back(each);
            if (verdict != Verdict::Missed) continue;
            candidate.status = Status::Infeasible;
            open = {each};
            break;
        }
        candidate.openConstraints = std::move(open);
    }

    bool losesTo(std::size_t i, std::size_t rival, double rivalsMean) {
        differences_.resize(std::min(candidates_[i].repetitions, candidates_[rival].repetitions));
        for (std::size_t run = 0; run < differences_.size(); ++run) {
            differences_[run] =
                subtractResults(problem_.candidates[i].objective[run], problem_.candidates[rival].objective[run]);
        }
        const SampleMoments sample{differences_};
        if (sample.isInfinite()) return sample.mean > 0;
        if (!sample.isEnough() || sample.mean < 0) return false;
        // Two settings that have been equal so far may yet differ in a rare event.
        if (!problem_.isExact && sample.count < runsToRuleOutEvents && findUsualValue(differences_) == 0.0)
            return false;
        // This drops a setting that is far worse and far noisier than the distance long before KN++ would.
        if (sample.mean >= findClearMargin(sample, clearSquare_)) return true;
        const double distance = problem_.distance * (problem_.isRelative ? std::abs(rivalsMean) : 1);
        const double spread = allowForEstimatedVariance(closeSquare_, sample.count) * sample.variance;
        return sample.mean >= spread / (2 * sample.count * distance) - distance / 2;
    }

    /// One whose feasibility is still open at the limit will never be chosen, so nothing should wait for it.
    bool canWin(std::size_t i) const {
        return candidates_[i].isFeasible() || candidates_[i].repetitions < problem_.mostRepetitions;
    }

    void dropLosers() {
        std::vector<std::pair<double, std::size_t>> byMean;
        for (const std::size_t i : listContenders()) {
            const double mean = measureObjective(i).mean;
            byMean.emplace_back(std::isnan(mean) ? INFINITY : mean, i);
        }
        std::ranges::sort(byMean);
        std::vector<std::pair<double, std::size_t>> rivals;
        for (const auto& each : byMean) {
            const std::size_t i = each.second;
            const auto winner =
                std::ranges::find_if(rivals, [&](auto& rival) { return losesTo(i, rival.second, rival.first); });
            if (winner != rivals.end()) {
                candidates_[i].status = Status::Dormant;
                candidates_[i].winner = winner->second;
            } else if (rivals.size() < mostRivals && canWin(i)) {
                rivals.push_back(each);
            }
        }
    }

    /// Drops those that have lost to a feasible setting, and wakes those whose winner is out. True if any has woken.
    bool settleDormant() {
        for (SelectionState::Candidate& each : candidates_) {
            if (each.status == Status::Dormant && candidates_[each.winner].isFeasible()) each.status = Status::Beaten;
        }
        bool hasWoken = false;
        for (SelectionState::Candidate& each : candidates_) {
            if (each.status != Status::Dormant) continue;
            if (candidates_[each.winner].status <= Status::Dormant && canWin(each.winner)) continue;
            each.status = Status::Contending;
            hasWoken = true;
        }
        return hasWoken;
    }

    /// Those that have the fewest get more, so that a setting that was dormant catches up first.
    Outcome addRepetitions() {
        const std::vector<std::size_t> contenders = listContenders();
        if (contenders.empty()) return Outcome::NoneFeasible;
        if (contenders.size() == 1 && candidates_[contenders.front()].isFeasible()) return Outcome::Chosen;
        std::size_t fewest = problem_.mostRepetitions;
        for (const std::size_t i : contenders) fewest = std::min(fewest, candidates_[i].repetitions);
        if (fewest == problem_.mostRepetitions) return Outcome::LimitReached;
        const std::size_t next = std::min(fewest + std::max<std::size_t>(2, fewest / 8), problem_.mostRepetitions);
        for (const std::size_t i : contenders) {
            if (candidates_[i].repetitions == fewest) candidates_[i].repetitions = next;
        }
        return Outcome::NeedsRuns;
    }

    const SelectionProblem& problem_;
    std::vector<SelectionState::Candidate> candidates_;
    std::vector<double> differences_;
    double closeSquare_ = 0;
    double clearSquare_ = 0;
    double constraintSquare_ = 0;
};

}  // namespace

SelectionState runSelectionProcedure(const SelectionProblem& problem) { return SelectionProcedure{problem}.run(); }

}  // namespace tickwork::detail
