#include "comparison.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <unordered_map>

namespace tickwork::detail {
namespace {

constexpr std::size_t mostValuesInAllPairs = 4;

/// True if the variable changes, but only ever with its leader, as in ${b=... ! a}.
bool followsVariable(const StudyResults& study, std::size_t variable, std::size_t leader) {
    std::map<std::string_view, std::string_view> valueOfLeader;
    std::set<std::string_view> values;
    for (const StudySetting& setting : study.settings) {
        const std::string& value = setting.values[variable];
        if (valueOfLeader.try_emplace(setting.values[leader], value).first->second != value) return false;
        values.insert(value);
    }
    return values.size() > 1;
}

void pairRepetitions(const StudyResults& study, Contrast& contrast) {
    const std::vector<const RunSummary*>& runs = study.settings[contrast.setting].runs;
    const std::vector<const RunSummary*>& baselineRuns = study.settings[contrast.baseline].runs;
    contrast.isIndependent =
        study.settings[contrast.setting].isIndependent && study.settings[contrast.baseline].isIndependent;
    std::unordered_map<std::string_view, std::size_t> unpaired;
    for (std::size_t i = 0; i < baselineRuns.size(); ++i) unpaired.try_emplace(baselineRuns[i]->repetition, i);
    for (std::size_t i = 0; i < runs.size(); ++i) {
        if (const auto partner = unpaired.extract(runs[i]->repetition))
            contrast.pairs.emplace_back(i, partner.mapped());
    }
}

}  // namespace

Estimate Contrast::estimate(const StudyScalar& scalar) const {
    std::vector<double> differences;
    differences.reserve(pairs.size());
    for (const auto& [run, baselineRun] : pairs) {
        differences.push_back(subtractResults(scalar.values[setting][run], scalar.values[baseline][baselineRun]));
    }
    return Estimate::of(differences, isIndependent);
}

Comparison::Comparison(const StudyResults& study) {
    const auto found = std::find(study.variables.begin(), study.variables.end(), study.goals.comparedVariable);
    if (found == study.variables.end()) return;
    const auto compared = static_cast<std::size_t>(found - study.variables.begin());
    std::vector<std::size_t> others;
    // A constraint or a choice of runs can make any variable follow, so the labels tell all that differs.
    std::vector<std::size_t> differing;
    for (std::size_t i = 0; i < study.variables.size(); ++i) {
        if (i != compared) (followsVariable(study, i, compared) ? differing : others).push_back(i);
    }
    differing.push_back(compared);
    variables = others;
    variables.insert(variables.end(), differing.begin(), differing.end());

    std::map<std::vector<std::string>, std::size_t> groupOfValues;
    std::vector<std::pair<std::vector<std::string>, std::vector<std::size_t>>> groups;
    for (std::size_t i = 0; i < study.settings.size(); ++i) {
        std::vector<std::string> values;
        values.reserve(others.size());
        for (const std::size_t other : others) values.push_back(study.settings[i].values[other]);
        const auto [group, isNew] = groupOfValues.try_emplace(values, groups.size());
        if (isNew) groups.emplace_back(std::move(values), std::vector<std::size_t>{});
        groups[group->second].second.push_back(i);
    }
    for (const auto& [values, settings] : groups) {
        const std::size_t baselines = settings.size() > mostValuesInAllPairs ? 1 : settings.size();
        for (std::size_t a = 0; a < baselines; ++a) {
            for (std::size_t b = a + 1; b < settings.size(); ++b) {
                Contrast& contrast = contrasts.emplace_back(Contrast{values, settings[b], settings[a]});
                for (const std::size_t i : differing) {
                    contrast.labels.push_back(fmt::format("{} - {}", study.settings[settings[b]].values[i],
                                                          study.settings[settings[a]].values[i]));
                }
                pairRepetitions(study, contrast);
            }
        }
    }
    for (const StudyScalar& scalar : study.scalars) {
        const Standing standing = standingOf(scalar);
        const bool leads = standing == Standing::Ordinary && !study.goals.isSelective() && !isMinor(scalar);
        if (standing == Standing::Chosen || leads) scalars.push_back(&scalar);
    }
}

std::string Contrast::format(const StudyScalar& scalar) const {
    const Estimate difference = estimate(scalar).scaled(scalar.caption.factor);
    return difference.str(pairs.size()) + (std::abs(difference.mean) > difference.halfWidth ? " *" : "");
}

}  // namespace tickwork::detail
