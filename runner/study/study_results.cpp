#include "study_results.h"

#include <fmt/ranges.h>
#include <tickwork/detail/accumulators.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <map>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "derived_results.h"
#include "module_families.h"
#include "result_paths.h"

namespace tickwork::detail {
namespace {

/// One scalar, wherever the runs have it.
struct ScalarSightings {
    struct Sighting {
        std::size_t setting;
        std::size_t run;
        double value;
    };

    StudyScalar scalar;
    std::vector<Sighting> sightings = {};
};

std::vector<ScalarSightings> uniteScalars(const std::vector<StudySetting>& settings, bool takesUnchosen) {
    std::vector<ScalarSightings> united;
    std::unordered_map<std::string, std::size_t> places;
    std::string key;
    for (std::size_t setting = 0; setting < settings.size(); ++setting) {
        for (std::size_t run = 0; run < settings[setting].runs.size(); ++run) {
            std::size_t place = 0;
            for (const SummaryScalar& scalar : settings[setting].runs[run]->scalars) {
                if (!takesUnchosen && scalar.choice == SummaryScalar::unchosen) continue;
                // Most runs have the same scalars in the same order, which saves looking them up.
                if (place == united.size() || united[place].scalar.name != scalar.name ||
                    united[place].scalar.module != scalar.module) {
                    key.assign(scalar.module).append(1, '\0').append(scalar.name);
                    place = places.try_emplace(key, united.size()).first->second;
                }
                if (place == united.size()) united.push_back({{scalar, scalar.records}});
                united[place].sightings.push_back({setting, run, scalar.value});
                StudyScalar& known = united[place++].scalar;
                // A statistic learns its unit from its first Duration, and some run may have had none.
                if (known.unit.empty()) known.unit = scalar.unit;
                known.records = std::max(known.records, scalar.records);
                known.fewestRecords = std::min(known.fewestRecords, scalar.records);
                if (scalar.familySize > known.familySize) {
                    known.familySize = scalar.familySize;
                    known.choice = scalar.choice;
                }
            }
        }
    }
    std::stable_sort(united.begin(), united.end(), [](auto& a, auto& b) { return isShownBefore(a.scalar, b.scalar); });
    return united;
}

StudyScalar estimateScalar(ScalarSightings seen, const std::vector<StudySetting>& settings) {
    StudyScalar& scalar = seen.scalar;
    for (const StudySetting& setting : settings) scalar.values.emplace_back(setting.runs.size(), notANumber);
    for (const auto& [setting, run, value] : seen.sightings) scalar.values[setting][run] = value;
    for (std::size_t i = 0; i < settings.size(); ++i) {
        scalar.estimates.push_back(Estimate::of(scalar.values[i], settings[i].isIndependent && !scalar.isExact));
    }
    return std::move(scalar);
}

bool haveEqualScalars(const RunSummary& a, const RunSummary& b) {
    return std::ranges::equal(a.scalars, b.scalars, [](const SummaryScalar& x, const SummaryScalar& y) {
        return x.value == y.value || (std::isnan(x.value) && std::isnan(y.value));
    });
}

}  // namespace

const RunSummary* StudySetting::findPlottedRun() const {
    const auto found = std::ranges::find_if(runs, [](auto* run) {
        return !run->histograms.empty() || !run->vectors.empty() || !run->activities.spans.empty();
    });
    return found == runs.end() ? nullptr : *found;
}

std::string StudyScalar::describeFolding() const { return detail::describeFolding(*this, fewestRecords < records); }

StudyResults::StudyResults(const RunCollection& runs, std::size_t room, bool takesPartial)
    : config(runs.getConfig()), goals(config), titles(config) {
    groupRuns(runs, takesPartial);
    countMissingRuns(runs);
    for (StudySetting& setting : settings) checkIndependence(setting);
    for (std::size_t i = 0; i < variables.size(); ++i) {
        const auto endsInDigit = [i](const StudySetting& setting) {
            return !setting.values[i].empty() &&
                   std::isdigit(static_cast<unsigned char>(setting.values[i].back())) != 0;
        };
        variableCaptions.push_back(titles.forVariable(variables[i]));
        if (!std::ranges::all_of(settings, endsInDigit)) variableCaptions.back().unit.clear();
    }
    estimateScalars(room);
}

void StudyResults::groupRuns(const RunCollection& runs, bool takesPartial) {
    std::vector<const RunSummary*> ordered;
    for (const RunSummary& run : runs.getRuns()) ordered.push_back(&run);
    std::ranges::sort(ordered, {}, &RunSummary::runNumber);

    std::map<std::vector<std::string>, std::size_t> settingOfValues;
    for (const RunSummary* run : ordered) {
        if (run->partialReason) ++partialRuns;
        if (run->partialReason && !takesPartial) continue;
        if (settings.empty()) {
            for (const Variable& variable : run->variables) variables.push_back(variable.name);
        }
        std::vector<std::string> values = listValues(run->variables);
        values.resize(variables.size());
        const auto [place, isNew] = settingOfValues.try_emplace(values, settings.size());
        if (isNew) settings.push_back({std::move(values)});
        settings[place->second].runs.push_back(run);
    }
}

void StudyResults::countMissingRuns(const RunCollection& runs) {
    std::unordered_set<std::size_t> present;
    for (const StudySetting& setting : settings) {
        for (const RunSummary* run : setting.runs) present.insert(run->runNumber);
    }
    std::map<std::vector<std::string>, std::size_t> places;  // Those of the absent settings follow the others'.
    for (const StudySetting& setting : settings) places.emplace(setting.values, places.size());
    for (const std::size_t number : runs.getPlannedNumbers()) {
        if (present.contains(number)) continue;
        const std::vector<Variable> itsVariables = runs.getStudy()->variablesOf(number);
        if (places.empty()) {
            for (const Variable& variable : itsVariables) variables.push_back(variable.name);
            std::erase(variables, "repetition");
        }
        const auto [place, isNew] = places.try_emplace(listValues(itsVariables), places.size());
        if (isNew) absentSettings.push_back({place->first});
        StudySetting& setting =
            place->second < settings.size() ? settings[place->second] : absentSettings[place->second - settings.size()];
        const auto mishap = runs.getMishaps().find(number);
        ++setting.missingRuns;
        if (mishap != runs.getMishaps().end() && mishap->second.kind != RunMishap::Kind::CutShort) ++setting.failedRuns;
    }
}

/// A run that only repeats another is dropped, and runs that share less than everything give no interval.
void StudyResults::checkIndependence(StudySetting& setting) {
    std::unordered_map<std::string_view, const RunSummary*> firstOfSeedSet;
    std::set<std::string_view> checkpoints;
    std::vector<const RunSummary*> distinct;
    for (const RunSummary* run : setting.runs) {
        const auto [first, isNew] =
            firstOfSeedSet.try_emplace(run->seedSet.empty() ? run->repetition : run->seedSet, run);
        if (!isNew) {
            // One repetition comes twice if a value is listed twice.
            if (run->repetition == first->second->repetition) continue;
            dependence = fmt::format(
                "Several repetitions have the seed set {}, so they are not independent. Leave seed-set out, or let it "
                "depend on ${{repetition}}.",
                run->seedSet);
            if (haveEqualScalars(*run, *first->second)) continue;
            setting.isIndependent = false;
        }
        distinct.push_back(run);
        if (!run->hasRestoredSamples || checkpoints.insert(run->restoredFrom).second) continue;
        setting.isIndependent = false;
        dependence = fmt::format(
            "The repetitions share the samples that '{}' holds, so they are not independent. Save it with a "
            "warmup-period that lasts at least until the checkpoint.",
            run->restoredFrom);
    }
    setting.runs = std::move(distinct);
}

void StudyResults::estimateScalars(std::size_t room) {
    std::size_t allRuns = 0;
    std::size_t cutRuns = 0;
    for (const StudySetting& setting : settings) {
        allRuns += setting.runs.size();
        for (const RunSummary* run : setting.runs) {
            scalarsLeftOut = std::max(scalarsLeftOut, run->scalarsLeftOut);
            cutRuns += run->scalarsLeftOut > 0 ? 1 : 0;
        }
    }
    const DerivedResults derived{config};
    for (ScalarSightings& seen : uniteScalars(settings, room > 0)) {
        const Standing standing = standingOf(seen.scalar);
        // Where a summary may have dropped it, its absence would pass for a run without that result.
        const auto inCutRuns = std::ranges::count_if(seen.sightings, [this](const auto& sighting) {
            return settings[sighting.setting].runs[sighting.run]->scalarsLeftOut > 0;
        });
        const bool isWhole = standing == Standing::Member ? seen.sightings.size() == allRuns
                                                          : static_cast<std::size_t>(inCutRuns) == cutRuns;
        if (standing == Standing::Chosen || (standing != Standing::Redundant && isWhole && scalars.size() < room)) {
            seen.scalar.isExact = depthOf(seen.scalar.module) == 0 && derived.dependsOnSettingAlone(seen.scalar.name);
            StudyScalar& scalar = scalars.emplace_back(estimateScalar(std::move(seen), settings));
            scalar.caption = titles.forResult(scalar.module, scalar.name, scalar.unit);
        } else if (standing == Standing::Ordinary && isWhole) {
            ++scalarsLeftOut;
        }
    }
}

std::string StudyResults::describe(const StudySetting& setting) const {
    std::vector<std::string> parts;
    for (std::size_t i = 0; i < variables.size(); ++i) {
        const std::string& unit = variableCaptions[i].unit;
        parts.push_back(fmt::format("{} = {}{}{}", variables[i], setting.values[i], unit.empty() ? "" : " ", unit));
    }
    return fmt::to_string(fmt::join(parts, ", "));
}

std::string StudyResults::formatEstimate(const StudyScalar& scalar, std::size_t setting) const {
    return scalar.estimates[setting].scaled(scalar.caption.factor).str(settings[setting].runs.size());
}

std::string StudyResults::formatHeading(std::size_t variable, std::string_view beforeName) const {
    const Caption& caption = variableCaptions[variable];
    return withUnit(caption.title.empty() ? std::string{beforeName} + variables[variable] : caption.title,
                    caption.unit);
}

std::string StudyResults::describePlace(const StudySetting& setting) const {
    return variables.empty() ? "" : " at " + describe(setting);
}

bool StudyResults::isRepeated() const {
    return std::any_of(settings.begin(), settings.end(), [](const auto& setting) { return setting.runs.size() > 1; });
}

std::string StudyResults::describeRepetitions() const {
    const auto [fewest, most] = std::minmax_element(settings.begin(), settings.end(),
                                                    [](auto& a, auto& b) { return a.runs.size() < b.runs.size(); });
    return (fewest->runs.size() < most->runs.size() ? fmt::format("{} to ", fewest->runs.size()) : "") +
           std::to_string(most->runs.size());
}

std::vector<std::string> listValues(std::span<const Variable> variables) {
    std::vector<std::string> values;
    for (const Variable& variable : variables) {
        if (variable.name != "repetition") values.push_back(toVariableText(variable.value));
    }
    return values;
}

}  // namespace tickwork::detail
