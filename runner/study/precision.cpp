#include "precision.h"

#include <fmt/ranges.h>
#include <tickwork/config/error.h>

#include <algorithm>
#include <cmath>
#include <map>

namespace tickwork::detail {
namespace {

constexpr std::size_t mostListedShortfalls = 20;

const GoalAmount* findTolerance(const StudyResults& study, const StudyScalar& scalar) {
    if (standingOf(scalar) != Standing::Chosen) return nullptr;
    const std::optional<GoalAmount>& tolerance = study.goals.choices[scalar.choice].tolerance;
    return tolerance ? &*tolerance : nullptr;
}

/// Only a column of the settings file can be unused, since any other variable is defined by using it.
bool isUsedAnywhere(const Config& config, const std::string& variable) {
    const Entry* file = config.find(options::settingsFile);
    return file == nullptr || std::ranges::any_of(config.entries(), [&](const Entry& entry) {
               const std::string_view value = config.getCommonValue(entry);
               return value.find(fmt::format("${{{}}}", variable)) != value.npos ||
                      value.find('$' + variable) != value.npos;
           });
}

std::string describeShortfall(const StudyResults& study, std::size_t index, const Precision& precision) {
    const StudySetting& setting = study.settings[index];
    const std::string start = fmt::format("repeat-until was not reached{} after {}: ", study.describePlace(setting),
                                          formatCount(setting.runs.size(), "repetition"));
    if (!precision.isTooWide()) {
        return fmt::format("{}none gave {} a value.", start,
                           precision.unanswered != nullptr ? precision.unanswered->text : "the result");
    }
    const StudyScalar& scalar = *precision.worst;
    const Estimate& estimate = scalar.estimates[index];
    if (estimate.lacksSpread) {
        return fmt::format("{}{} was {} in all or nearly all of them, which does not show how far it can vary.", start,
                           scalar.getPath(), formatFigure(*findUsualValue(scalar.values[index])));
    }
    const std::string outlook =
        std::isfinite(precision.excess)
            ? fmt::format(" That takes about {:.0f}, if repeat-limit allows.",
                          std::ceil(static_cast<double>(setting.runs.size()) * precision.excess * precision.excess))
            : "";
    return fmt::format("{}{}.{} is {}, and not within {}.{}", start, scalar.module, withUnit(scalar.name, scalar.unit),
                       estimate.str(setting.runs.size()), findTolerance(study, scalar)->text, outlook);
}

}  // namespace

Precision::Precision(const StudyResults& study, std::size_t setting) try {
    std::map<std::size_t, std::size_t> valuesOfTarget;
    for (const StudyScalar& scalar : study.scalars) {
        const GoalAmount* tolerance = findTolerance(study, scalar);
        const Estimate& estimate = scalar.estimates[setting];
        if (tolerance == nullptr) continue;
        valuesOfTarget[scalar.choice] += estimate.count;
        if (estimate.count == 0) continue;
        const double wanted =
            tolerance->isPercent ? tolerance->amount * std::abs(estimate.mean) : tolerance->inUnitOf(scalar);
        double ratio = scalar.isExact ? 0 : estimate.halfWidth / wanted;
        if (estimate.count < fewestValues || std::isnan(ratio)) ratio = INFINITY;
        if (worst != nullptr && ratio <= excess) continue;
        worst = &scalar;
        excess = ratio;
    }
    const auto empty = std::ranges::find_if(valuesOfTarget, [](const auto& target) { return target.second == 0; });
    if (empty != valuesOfTarget.end()) unanswered = &study.goals.choices[empty->first];
} catch (const Error& error) {
    study.config.find(options::repeatUntil)->fail(error.what());
}

std::optional<std::string> describeMismatch(const StudyResults& study, std::size_t place) {
    const ResultChoice& choice = study.goals.choices[place];
    // An earlier pattern may have taken all that this one matches.
    const bool matches = std::any_of(study.scalars.begin(), study.scalars.end(), [&](const StudyScalar& scalar) {
        return scalar.choice == place || choice.matches(scalar.getPath());
    });
    const bool isForPlot =
        !choice.tolerance && !choice.bound && (choice.text.ends_with(":vector") || choice.text.ends_with(":histogram"));
    if (matches || isForPlot || study.settings.empty()) return std::nullopt;
    return fmt::format("'{}' matches no scalar, whose path is like Net.sink.delay:mean", choice.text);
}

std::vector<std::string> describeShortfalls(const StudyResults& study) {
    std::vector<std::string> sentences;
    for (std::size_t i = 0; i < study.goals.choices.size(); ++i) {
        if (const auto mismatch = describeMismatch(study, i)) {
            sentences.push_back(fmt::format("{}: {}.", study.goals.choices[i].option->name(), *mismatch));
        }
    }
    for (const std::string& variable : study.variables) {
        if (isUsedAnywhere(study.config, variable)) continue;
        sentences.push_back(
            fmt::format("settings-file: no line uses ${{{}}}, so that column changes nothing.", variable));
    }
    if (!study.goals.hasTargets()) return sentences;
    std::size_t missed = 0;
    for (std::size_t i = 0; i < study.settings.size(); ++i) {
        const Precision precision{study, i};
        if (precision.isReached() || ++missed > mostListedShortfalls) continue;
        sentences.push_back(describeShortfall(study, i, precision));
    }
    if (missed > mostListedShortfalls) {
        sentences.push_back(
            fmt::format("Nor was it in {}.", formatCount(missed - mostListedShortfalls, "further setting")));
    }
    return sentences;
}

std::vector<std::string> explainMissingIntervals(const StudyResults& study, std::span<const StudyScalar* const> shown) {
    std::vector<std::string> sentences;
    if (!study.dependence.empty())
        sentences.push_back(study.dependence + " Until then they give no interval, and equal ones count once.");
    const auto lacksSpread = [](auto* scalar) {
        return std::ranges::any_of(scalar->estimates, &Estimate::lacksSpread);
    };
    if (std::ranges::any_of(shown, lacksSpread)) sentences.emplace_back(noSpreadRemark);
    const auto sharesStart = [](const StudySetting& setting) {
        const std::string& file = setting.runs.front()->restoredFrom;
        return setting.isIndependent && setting.runs.size() > 1 && !file.empty() &&
               file == setting.runs[1]->restoredFrom;
    };
    if (std::ranges::any_of(study.settings, sharesStart)) {
        sentences.emplace_back("The repetitions go on from one checkpoint, so the intervals hold for that start only.");
    }
    return sentences;
}

std::string describePrecision(const StudyResults& study) {
    if (!study.goals.hasTargets() || study.settings.empty()) return {};
    std::vector<std::string> targets;
    for (const ResultChoice& choice : study.goals.choices) {
        if (choice.tolerance) targets.push_back(fmt::format("{} within {}", choice.text, choice.tolerance->text));
    }
    std::size_t reached = 0;
    for (std::size_t i = 0; i < study.settings.size(); ++i) reached += Precision{study, i}.isReached() ? 1 : 0;
    return fmt::format("{}: reached in {} of {}, with {} repetitions.", fmt::join(targets, ", "), reached,
                       formatCount(study.settings.size(), "setting"), study.describeRepetitions());
}

}  // namespace tickwork::detail
