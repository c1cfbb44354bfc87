#include "study_results.h"

#include <fmt/ranges.h>
#include <tickwork/detail/accumulators.h>

#include <algorithm>
#include <array>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <map>
#include <set>
#include <tuple>
#include <unordered_map>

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

std::vector<ScalarSightings> uniteScalars(const std::vector<StudySetting>& settings) {
    std::vector<ScalarSightings> united;
    std::unordered_map<std::string, std::size_t> places;
    std::string key;
    for (std::size_t setting = 0; setting < settings.size(); ++setting) {
        for (std::size_t run = 0; run < settings[setting].runs.size(); ++run) {
            for (const SummaryScalar& scalar : settings[setting].runs[run]->scalars) {
                key.assign(scalar.module).append(1, '\0').append(scalar.name);
                const auto [place, isNew] = places.try_emplace(key, united.size());
                if (isNew) united.push_back({{scalar, scalar.records}});
                united[place->second].sightings.push_back({setting, run, scalar.value});
                StudyScalar& known = united[place->second].scalar;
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
    for (const std::vector<double>& values : scalar.values) scalar.estimates.push_back(Estimate::of(values));
    return std::move(scalar);
}

}  // namespace

Estimate Estimate::of(std::span<const double> values) {
    Moments moments;
    Extremes extremes;
    for (const double value : values) {
        if (!std::isnan(value)) moments.add(value);
        extremes.add(value);
    }
    const double count = moments.getWeight();
    const double t = count < 2 ? notANumber : quantile(boost::math::students_t{count - 1}, 0.975);
    return {static_cast<std::size_t>(count), extremes.confine(moments.getMean()),
            t * moments.getSampleStddev() / std::sqrt(count)};
}

std::string Estimate::str(std::size_t repetitions) const {
    if (count == 0) return "-";
    // The mean has at least the digits that its interval can tell apart.
    const double resolved = halfWidth > 0 && mean != 0 ? std::ceil(std::log10(std::abs(mean) / halfWidth)) + 1 : 0;
    std::string text = formatFigure(mean, static_cast<int>(std::clamp(resolved, 5.0, 12.0)));
    if (!std::isnan(halfWidth)) text += " ± " + formatFigure(halfWidth, 3);
    return count == repetitions ? text : fmt::format("{} (n={})", text, count);
}

std::string StudyScalar::describeFolding() const { return detail::describeFolding(*this, fewestRecords < records); }

StudyResults::StudyResults(const RunCollection& runs, std::size_t room, bool takesPartial) : goals(runs.getConfig()) {
    std::vector<const RunSummary*> ordered;
    for (const RunSummary& run : runs.getRuns()) ordered.push_back(&run);
    std::sort(ordered.begin(), ordered.end(), [](auto* a, auto* b) { return a->runNumber < b->runNumber; });

    std::map<std::vector<std::string>, std::size_t> settingOfValues;
    std::set<std::tuple<std::size_t, std::string_view, std::string_view>> taken;
    std::size_t cutRuns = 0;
    for (const RunSummary* run : ordered) {
        if (run->partialReason) ++partialRuns;
        if (run->partialReason && !takesPartial) continue;
        if (settings.empty()) {
            for (const Variable& variable : run->variables) variables.push_back(variable.name);
        }
        std::vector<std::string> values = listValues(run->variables);
        values.resize(variables.size());
        const auto [place, isNew] = settingOfValues.try_emplace(values, settings.size());
        if (isNew) settings.push_back({std::move(values), {}});
        // A value that is listed twice, with the same seed, gives no second repetition.
        if (!taken.emplace(place->second, run->repetition, run->seedSet).second) continue;
        settings[place->second].runs.push_back(run);
        scalarsLeftOut = std::max(scalarsLeftOut, run->scalarsLeftOut);
        cutRuns += run->scalarsLeftOut > 0 ? 1 : 0;
    }

    for (ScalarSightings& seen : uniteScalars(settings)) {
        const Standing standing = standingOf(seen.scalar);
        // Where a summary may have dropped it, its absence would pass for a run without that result.
        const auto inCutRuns = std::count_if(
            seen.sightings.begin(), seen.sightings.end(),
            [this](const auto& sighting) { return settings[sighting.setting].runs[sighting.run]->scalarsLeftOut > 0; });
        const bool isWhole = standing == Standing::Member ? seen.sightings.size() == taken.size()
                                                          : static_cast<std::size_t>(inCutRuns) == cutRuns;
        if (standing == Standing::Chosen || (standing != Standing::Redundant && isWhole && scalars.size() < room)) {
            scalars.push_back(estimateScalar(std::move(seen), settings));
        } else if (standing == Standing::Ordinary && isWhole) {
            ++scalarsLeftOut;
        }
    }
}

std::string StudyResults::describe(const StudySetting& setting, std::size_t skipped) const {
    std::vector<std::string> parts;
    for (std::size_t i = 0; i < variables.size(); ++i) {
        if (i != skipped) parts.push_back(fmt::format("{} = {}", variables[i], setting.values[i]));
    }
    return fmt::to_string(fmt::join(parts, ", "));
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
        if (variable.name != "repetition") values.emplace_back(withoutQuotes(variable.value));
    }
    return values;
}

std::string formatFigure(double value, int digits) {
    if (std::isnan(value)) return "nan";
    const bool isLongWhole = std::abs(value) >= std::pow(10, digits) - 0.5 && std::abs(value) < 1e12;
    return isLongWhole ? fmt::format("{:.0f}", value) : fmt::format("{:.{}g}", value, digits);
}

std::string formatCount(std::size_t count, std::string_view noun) {
    return fmt::format("{} {}{}", fmt::group_digits(count), noun, count == 1 ? "" : "s");
}

std::string formatSpan(Duration span, int digits) {
    struct Step {
        double from;
        double seconds;
        const char* unit;
    };
    constexpr std::array<Step, 6> steps{{{2 * 86400, 86400, "d"},
                                         {3 * 3600, 3600, "h"},
                                         {1, 1, "s"},
                                         {1e-3, 1e-3, "ms"},
                                         {1e-6, 1e-6, "us"},
                                         {1e-12, 1e-9, "ns"}}};
    const double seconds = span.toSeconds();
    const auto step = std::find_if(steps.begin(), steps.end(), [&](const Step& each) { return seconds >= each.from; });
    return step == steps.end() ? "0 s"
                               : fmt::format("{} {}", formatFigure(seconds / step->seconds, digits), step->unit);
}

std::string withUnit(std::string_view text, std::string_view unit) {
    return unit.empty() ? std::string{text} : fmt::format("{} ({})", text, unit);
}

}  // namespace tickwork::detail
