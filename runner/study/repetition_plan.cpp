#include "repetition_plan.h"

#include <algorithm>
#include <cmath>

#include "precision.h"
#include "study_results.h"

namespace tickwork::detail {
namespace {

std::size_t readLeastRepetitions(const Config& config) {
    constexpr std::int64_t unlessSet = 20;
    const std::int64_t most = *config.getInteger(options::repeatLimit);
    const Entry* repeat = config.find(options::repeat);
    const bool isSet = repeat != nullptr && !repeat->value.empty();
    const std::int64_t least = isSet ? *config.getInteger(options::repeat) : std::min(unlessSet, most);
    const Entry* cause = isSet ? repeat : config.find(options::repeatLimit);
    if (least < static_cast<std::int64_t>(Precision::fewestValues)) {
        cause->fail(fmt::format(
            "repeat-until needs at least {} repetitions; an interval from fewer is too often narrow by chance",
            Precision::fewestValues));
    }
    if (least > most)
        cause->fail(fmt::format("with repeat-until this is the least, and repeat-limit = {} the most", most));
    return static_cast<std::size_t>(least);
}

/// A half-width falls with the root of the count. An estimate from few runs can be wild, so growth is bounded.
std::size_t projectRepetitions(std::size_t done, double excess) {
    const double growth = std::isfinite(excess) ? std::min(1.5 * excess * excess, 8.0) : 2;
    return static_cast<std::size_t>(std::ceil(static_cast<double>(done) * growth));
}

}  // namespace

void RepetitionPlan::Candidates::takeUpTo(std::size_t count, std::vector<std::size_t>& round) {
    for (; taken < std::min(count, runs.size()); ++taken) round.push_back(runs[taken]);
}

RepetitionPlan::RepetitionPlan(const Study& study, const std::vector<std::size_t>& selected)
    : least_(readLeastRepetitions(study.run(selected.front()))) {
    for (const std::size_t number : selected) {
        settings_[listValues(study.run(number).iterationVariables())].runs.push_back(number);
    }
}

std::vector<std::size_t> RepetitionPlan::takeFirstRound() {
    std::vector<std::size_t> round;
    for (auto& setting : settings_) setting.second.takeUpTo(std::max(least_ / 2, Precision::fewestValues), round);
    std::sort(round.begin(), round.end());
    return round;
}

std::vector<std::size_t> RepetitionPlan::takeNextRound(const RunCollection& runs) {
    const StudyResults study{runs, 0};
    for (std::size_t i = 0; i < study.goals.choices.size() && study.goals.choices[i].tolerance; ++i) {
        if (const auto mismatch = describeMismatch(study, i))
            runs.getConfig().find(options::repeatUntil)->fail(*mismatch);
    }
    std::vector<std::size_t> round;
    for (std::size_t i = 0; i < study.settings.size(); ++i) {
        const Precision precision{study, i};
        if (!precision.isTooWide()) continue;
        Candidates& candidates = settings_.at(study.settings[i].values);
        candidates.takeUpTo(projectRepetitions(candidates.taken, precision.excess), round);
    }
    for (auto& setting : settings_) setting.second.takeUpTo(least_, round);
    std::sort(round.begin(), round.end());
    return round;
}

}  // namespace tickwork::detail
