#include "results/study_results.h"

#include <tickwork/detail/accumulators.h>

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <map>

#include "results/repeated_scalars.h"
#include "results/result_paths.h"
#include "results/result_selection.h"

namespace tickwork::detail {
namespace {

const ScalarResult* findLastScalar(const RunSummary& run, const std::string& module, const std::string& name) {
    const auto results = run.results.modules.find(module);
    if (results == run.results.modules.end()) return nullptr;
    const auto& scalars = results->second.scalars;
    const auto found = std::find_if(scalars.rbegin(), scalars.rend(), [&](const auto& s) { return s.name == name; });
    return found == scalars.rend() ? nullptr : &*found;
}

Estimate estimateScalar(const StudySetting& setting, const std::string& module, const std::string& name) {
    Moments moments;
    Extremes extremes;
    for (const RunSummary* run : setting.runs) {
        const ScalarResult* scalar = findLastScalar(*run, module, name);
        if (scalar == nullptr || std::isnan(scalar->value)) continue;
        moments.add(scalar->value);
        extremes.add(scalar->value);
    }
    const double count = moments.getWeight();
    const double t = count < 2 ? notANumber : quantile(boost::math::students_t{count - 1}, 0.975);
    return {static_cast<std::size_t>(count), extremes.confine(moments.getMean()),
            t * moments.getSampleStddev() / std::sqrt(count)};
}

/// Every scalar that any run has, once.
ResultData uniteScalars(const std::vector<StudySetting>& settings) {
    ResultData united;
    std::map<std::pair<std::string_view, std::string_view>, std::size_t> places;
    for (const StudySetting& setting : settings) {
        for (const RunSummary* run : setting.runs) {
            for (const auto& [path, results] : run->results.modules) {
                std::vector<ScalarResult>& known = united.modules[path].scalars;
                for (const ScalarResult& scalar : results.scalars) {
                    const auto [place, isNew] = places.try_emplace({path, scalar.name}, known.size());
                    if (isNew) known.push_back(scalar);
                    // A statistic learns its unit from its first Duration, and some run may have had none.
                    if (known[place->second].unit.empty()) known[place->second].unit = scalar.unit;
                }
            }
        }
    }
    return united;
}

}  // namespace

std::string formatFigure(double value, int digits) {
    if (std::isnan(value)) return "nan";
    const bool isLongWhole = std::abs(value) >= std::pow(10, digits) - 0.5 && std::abs(value) < 1e12;
    return isLongWhole ? fmt::format("{:.0f}", value) : fmt::format("{:.{}g}", value, digits);
}

std::string formatCount(std::size_t count, std::string_view noun) {
    return fmt::format("{} {}{}", fmt::group_digits(count), noun, count == 1 ? "" : "s");
}

std::string Estimate::str(std::size_t repetitions) const {
    if (count == 0) return "-";
    // The mean has at least the digits that its interval can tell apart.
    const double resolved = halfWidth > 0 && mean != 0 ? std::ceil(std::log10(std::abs(mean) / halfWidth)) + 1 : 0;
    std::string text = formatFigure(mean, static_cast<int>(std::clamp(resolved, 5.0, 12.0)));
    if (!std::isnan(halfWidth)) text += " ± " + formatFigure(halfWidth, 3);
    return count == repetitions ? text : fmt::format("{} (n={})", text, count);
}

StudyResults::StudyResults(std::span<const RunSummary> runs, std::size_t room, bool takesPartial) {
    std::vector<const RunSummary*> ordered;
    for (const RunSummary& run : runs) ordered.push_back(&run);
    std::sort(ordered.begin(), ordered.end(), [](auto* a, auto* b) { return a->runNumber < b->runNumber; });
    // A run that was asked for twice is no second repetition.
    ordered.erase(
        std::unique(ordered.begin(), ordered.end(), [](auto* a, auto* b) { return a->runNumber == b->runNumber; }),
        ordered.end());

    std::map<std::vector<std::string>, std::size_t> settingOfValues;
    RunSummary::RepeatedPaths repeatedPaths;
    for (const RunSummary* run : ordered) {
        if (run->results.partialReason) partialRuns.push_back(run);
        if (run->results.partialReason && !takesPartial) continue;
        if (settings.empty()) {
            for (const Variable& variable : run->variables) variables.push_back(variable.name);
        }
        std::vector<std::string> values;
        for (const Variable& variable : run->variables) values.emplace_back(withoutQuotes(variable.value));
        values.resize(variables.size());
        const auto [place, isNew] = settingOfValues.try_emplace(values, settings.size());
        if (isNew) settings.push_back({std::move(values), {}});
        settings[place->second].runs.push_back(run);
        scalarsLeftOut = std::max(scalarsLeftOut, run->scalarsLeftOut);
        for (const auto& [path, count] : run->repeatedPaths) repeatedPaths[path] = std::max(repeatedPaths[path], count);
    }
    noteOnCombining = explainRepeatedPaths(repeatedPaths);

    const ResultData united = uniteScalars(settings);
    const ModuleSelection selection = selectModules(united, room, countScalars);
    scalarsLeftOut += selection.leftOut;
    for (const auto* module : selection.modules) {
        for (const ScalarResult& scalar : module->second.scalars) {
            StudyScalar& result = scalars.emplace_back(StudyScalar{module->first, scalar.name, scalar.unit, {}});
            for (const StudySetting& setting : settings) {
                result.estimates.push_back(estimateScalar(setting, module->first, scalar.name));
            }
        }
    }
}

}  // namespace tickwork::detail
