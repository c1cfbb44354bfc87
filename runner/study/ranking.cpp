#include "ranking.h"

#include <fmt/ranges.h>
#include <tickwork/config/blame.h>
#include <tickwork/config/error.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

#include "precision.h"
#include "repetitions.h"

namespace tickwork::detail {
namespace {

using Outcome = SelectionState::Outcome;
using Status = SelectionState::Status;

const StudyScalar& findOnlyScalar(const StudyResults& study, std::size_t place) {
    const ResultChoice& choice = study.goals.choices[place];
    std::vector<const StudyScalar*> found;
    for (const StudyScalar& scalar : study.scalars) {
        const bool isMatch = scalar.choice == place || choice.matches(scalar.getPath());
        if (isMatch && standingOf(scalar) == Standing::Chosen) found.push_back(&scalar);
    }
    if (found.size() == 1) return *found.front();
    if (found.empty()) throw Error{describeMismatch(study, place).value_or(choice.text + " is no single result")};
    throw Error{fmt::format(
        "'{}' matches {} scalars, such as {} and {}; name one, or make one of them all with derived-results",
        choice.text, found.size(), found[0]->getPath(), found[1]->getPath())};
}

/// The procedure takes lower values for better.
double signOf(const ResultChoice& choice) { return choice.isHigherBetter ? -1 : 1; }

SelectionProblem poseProblem(const StudyResults& study, const std::vector<const StudyScalar*>& scalars) {
    const std::vector<ResultChoice>& choices = study.goals.choices;
    const GoalAmount& distance = *choices.front().tolerance;
    const RepetitionRange range{study.config, usualFirstRepetitions};
    SelectionProblem problem{{},
                             {},
                             distance.isPercent ? distance.amount : distance.inUnitOf(*scalars.front()),
                             distance.isPercent,
                             range.least,
                             range.most,
                             scalars.front()->isExact};
    for (std::size_t i = 1; i < scalars.size(); ++i) {
        const ResultChoice& choice = choices[i];
        problem.constraints.push_back({signOf(choice) * choice.bound->inUnitOf(*scalars[i]),
                                       choice.tolerance ? choice.tolerance->inUnitOf(*scalars[i]) : 0,
                                       choice.allowsEqual, scalars[i]->isExact});
    }
    for (std::size_t setting = 0; setting < study.settings.size(); ++setting) {
        const auto listValuesOf = [&](std::size_t i) {
            std::vector<double> values = scalars[i]->values[setting];
            for (double& value : values) value *= signOf(choices[i]);
            return values;
        };
        auto& candidate = problem.candidates.emplace_back();
        candidate.objective = listValuesOf(0);
        for (std::size_t i = 1; i < scalars.size(); ++i) candidate.constrained.push_back(listValuesOf(i));
        candidate.hasFailed = study.settings[setting].failedRuns > 0;
    }
    return problem;
}

/// Says how a distance such as 0.5% was read, if the objective may itself be a share, so that it has two readings.
std::optional<std::string> explainPercent(const GoalAmount& distance, const StudyScalar& objective) {
    const auto isNoShare = [](const Estimate& estimate) { return std::abs(estimate.mean) > 1; };
    const bool mayBeShare =
        objective.unit == "%" || (objective.unit.empty() && std::ranges::none_of(objective.estimates, isNoShare));
    if (!distance.isPercent || !mayBeShare) return std::nullopt;
    return fmt::format("`within {0}` is taken as {0} of the mean of {1}. For percentage points, write `within {2:g}`.",
                       distance.text, objective.getPath(), distance.inUnitOf(objective));
}

}  // namespace

Ranking::Ranking(const StudyResults& study) : study_(study), order_(study.settings.size()) {
    blame(*study.config.find(options::selectBest), [&] {
        if (!study.dependence.empty()) throw Error{study.dependence};
        for (std::size_t i = 0; i < study.goals.choices.size(); ++i) {
            if (study.goals.choices[i].option == &options::selectBest) scalars_.push_back(&findOnlyScalar(study, i));
        }
        problem_ = poseProblem(study, scalars_);
    });
    state_ = runSelectionProcedure(problem_);
    // A setting whose runs never started may be the best.
    const auto isUntried = [](const StudySetting& setting) { return setting.failedRuns == 0; };
    if (std::ranges::any_of(study.absentSettings, isUntried)) state_.outcome = Outcome::NeedsRuns;

    std::iota(order_.begin(), order_.end(), 0);
    std::ranges::stable_sort(order_, {}, [&](std::size_t setting) {
        const Status status = state_.candidates[setting].status;
        const double mean = signOf(study.goals.choices.front()) * scalars_.front()->estimates[setting].mean;
        return std::tuple{status > Status::Infeasible, !seemsFeasible(setting), status != Status::Contending,
                          std::isnan(mean) ? INFINITY : mean};
    });
}

std::optional<Ranking> Ranking::tryToMake(const StudyResults& study) try {
    if (!study.goals.selectsBest() || study.settings.empty()) return std::nullopt;
    return Ranking{study};
} catch (const Error&) {
    return std::nullopt;  // The planner reports it.
}

std::optional<std::size_t> Ranking::getBest() const {
    return state_.outcome == Outcome::Chosen ? std::optional{order_.front()} : std::nullopt;
}

std::optional<std::size_t> Ranking::findMissedConstraint(std::size_t setting) const {
    const SelectionState::Candidate& candidate = state_.candidates[setting];
    for (const std::size_t open : candidate.openConstraints) {
        const double mean = signOf(study_.goals.choices[open + 1]) * scalars_[open + 1]->estimates[setting].mean;
        if (candidate.status == Status::Infeasible || mean > problem_.constraints[open].bound) return open + 1;
    }
    return std::nullopt;
}

std::string Ranking::describeStatus(std::size_t setting) const {
    const Status status = state_.candidates[setting].status;
    if (getBest() == setting) return "best";
    if (status == Status::Failed) return "a run failed";
    if (status == Status::WithoutValue) return "no value";
    const std::optional<std::size_t> missed = findMissedConstraint(setting);
    if (status == Status::Infeasible) return "misses " + scalars_[*missed]->caption.title;
    const std::string text = status == Status::Beaten ? "dropped" : "undecided";
    return missed ? fmt::format("{}, may miss {}", text, scalars_[*missed]->caption.title) : text;
}

std::string Ranking::describeQuestion() const {
    const ResultChoice& objective = study_.goals.choices.front();
    std::vector<std::string> constraints;
    for (std::size_t i = 1; i < scalars_.size(); ++i) {
        const ResultChoice& choice = study_.goals.choices[i];
        const bool hasPoints = choice.tolerance && choice.tolerance->isPercent;
        constraints.push_back(fmt::format("{} {}{} {}{}{}", scalars_[i]->getPath(), choice.isHigherBetter ? '>' : '<',
                                          choice.allowsEqual ? "=" : "", choice.bound->text,
                                          choice.tolerance ? " within " + choice.tolerance->text : "",
                                          hasPoints ? " (percentage points)" : ""));
    }
    return fmt::format("within {} of the {} {}{}{}", objective.tolerance->text,
                       objective.isHigherBetter ? "highest" : "lowest", scalars_.front()->getPath(),
                       constraints.empty() ? "" : " among those with ", fmt::join(constraints, " and "));
}

/// What the confidence does not cover.
std::vector<std::string> Ranking::listReservations() const {
    std::vector<std::string> sentences;
    const auto countWith = [this](Status status) {
        return static_cast<std::size_t>(
            std::ranges::count(state_.candidates, status, &SelectionState::Candidate::status));
    };
    const auto absent = std::ranges::count_if(study_.absentSettings, [](auto& each) { return each.failedRuns > 0; });
    if (const std::size_t failed = countWith(Status::Failed) + static_cast<std::size_t>(absent); failed > 0) {
        sentences.push_back(fmt::format("Left out, because a run failed: {}.", formatCount(failed, "setting")));
    }
    if (const std::size_t empty = countWith(Status::WithoutValue); empty > 0) {
        sentences.push_back(fmt::format("Left out, because no run gave {} a value: {}.", scalars_.front()->getPath(),
                                        formatCount(empty, "setting")));
    }
    for (const StudyScalar* scalar : scalars_) {
        if (!getBest() || !scalar->estimates[*getBest()].lacksSpread) continue;
        sentences.push_back(fmt::format(
            "{} was the same in all or nearly all {} runs of the best setting, so they cannot rule out a rarer event.",
            scalar->getPath(), scalar->estimates[*getBest()].count));
    }
    return sentences;
}

std::vector<std::string> Ranking::explainLimit() const {
    std::vector<std::string> sentences;
    std::size_t contenders = 0;
    std::optional<std::size_t> feasible;
    for (const std::size_t setting : order_) {
        const SelectionState::Candidate& candidate = state_.candidates[setting];
        if (candidate.status != Status::Contending) continue;
        ++contenders;
        if (candidate.isFeasible() && !feasible) feasible = setting;
        if (candidate.isFeasible() || !sentences.empty()) continue;
        const std::size_t open = candidate.openConstraints.front() + 1;
        const Estimate& estimate = scalars_[open]->estimates[setting];
        const char* reason =
            estimate.count == 0 ? "No run gave it a value, so constrain a result that always has one, such as a count."
            : estimate.lacksSpread
                ? "It was the same in all or nearly all runs, and it takes more of them to rule out a rare event."
                : "`within` after a constraint says how close to its bound either answer will do.";
        sentences.push_back(fmt::format("The runs do not show on which side of {} {} lies{}. {}",
                                        study_.goals.choices[open].bound->text, scalars_[open]->getPath(),
                                        study_.describePlace(study_.settings[setting]), reason));
    }
    if (feasible) {
        sentences.push_back(fmt::format("The leader{} is {}.",
                                        scalars_.size() > 1 ? " among those known to be feasible" : "",
                                        study_.describe(study_.settings[*feasible])));
    }
    sentences.push_back(fmt::format("Best: undecided, because repeat-limit = {} was reached with {} left",
                                    problem_.mostRepetitions, formatCount(contenders, "setting")));
    return sentences;
}

std::vector<std::string> Ranking::describeOutcome() const {
    std::vector<std::string> sentences = listReservations();
    if (const auto reading = explainPercent(*study_.goals.choices.front().tolerance, *scalars_.front())) {
        sentences.push_back(*reading);
    }
    if (const std::optional<std::size_t> best = getBest()) {
        sentences.push_back(fmt::format("With 95% confidence, this setting is {}.", describeQuestion()));
        sentences.push_back("Best: " +
                            (study_.variables.empty() ? "the only setting" : study_.describe(study_.settings[*best])));
    } else if (state_.outcome == Outcome::LimitReached) {
        for (std::string& sentence : explainLimit()) sentences.push_back(std::move(sentence));
    } else if (state_.outcome == Outcome::NeedsRuns) {
        sentences.emplace_back("Best: undecided, because some runs that the choice needs are not complete");
    } else {
        const auto isInfeasible = [](const auto& each) { return each.status == Status::Infeasible; };
        sentences.emplace_back(std::ranges::any_of(state_.candidates, isInfeasible)
                                   ? "Best: none, because no setting is feasible"
                                   : "Best: none, because no setting is left");
    }
    return sentences;
}

}  // namespace tickwork::detail
