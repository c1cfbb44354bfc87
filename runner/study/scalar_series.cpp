#include "scalar_series.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <span>
#include <utility>

#include "goals.h"

namespace tickwork::detail {
namespace {

/// Its range keeps squares of doubles from overflowing.
using Wide = long double;
constexpr Wide noWideValue = std::numeric_limits<Wide>::quiet_NaN();

Wide averageValues(std::span<const double> values, std::span<const double> weights = {}) {
    Wide sum = 0;
    Wide total = 0;
    for (std::size_t i = 0; i < values.size(); ++i) {
        if (std::isnan(values[i])) continue;
        const Wide weight = weights.empty() ? 1 : weights[i];
        sum += weight * values[i];
        total += weight;
    }
    return total > 0 ? sum / total : noWideValue;
}

Wide poolDeviations(std::span<const double> deviations, std::span<const double> means, std::span<const double> counts) {
    const Wide mean = averageValues(means, counts);
    Wide squares = 0;
    Wide count = 0;
    for (std::size_t i = 0; i < counts.size(); ++i) {
        if (counts[i] > 0) squares += counts[i] * (means[i] - mean) * (means[i] - mean);
        if (counts[i] > 1) squares += (counts[i] - 1) * Wide{deviations[i]} * deviations[i];
        count += counts[i];
    }
    return count > 1 ? std::sqrt(squares / (count - 1)) : noWideValue;
}

}  // namespace

void ScalarSeries::add(const ModuleResults& module, const std::vector<std::size_t>& choices) {
    if (series_.empty()) series_.reserve(module.scalars.size());
    for (std::size_t i = 0; i < module.scalars.size(); ++i) {
        const ScalarResult& scalar = module.scalars[i];
        // Like modules record the same names in the same order, which saves looking them up.
        const bool isInStep = i < series_.size() && series_[i].name == scalar.name;
        const std::size_t place = isInStep ? i : findPlace(scalar.name);
        if (place == series_.size()) addSeries(scalar.name);
        Series& series = series_[place];
        if (!scalar.unit.empty()) series.unit = scalar.unit;
        series.values.push_back(scalar.value);
        if (std::exchange(series.lastModule, &module) != &module) ++series.paths;
        series.choice = std::max(series.choice, choices[i]);
    }
}

void ScalarSeries::addSeries(std::string_view name) {
    series_.push_back({name});
    constexpr std::size_t mostToSearch = 48;
    if (series_.size() <= mostToSearch) return;
    while (places_.size() < series_.size()) places_.emplace(series_[places_.size()].name, places_.size());
}

std::size_t ScalarSeries::findPlace(std::string_view name) const {
    if (places_.empty()) {
        // Names of one length mostly differ in their last letter, as "min" and "max" do.
        const auto hasName = [name](const Series& series) {
            return series.name.size() == name.size() && (name.empty() || series.name.back() == name.back()) &&
                   series.name == name;
        };
        return static_cast<std::size_t>(std::ranges::find_if(series_, hasName) - series_.begin());
    }
    const auto place = places_.find(name);
    return place == places_.end() ? series_.size() : place->second;
}

void ScalarSeries::fold(const std::string& module, bool isFamily, std::vector<SummaryScalar>& scalars) const {
    for (const Series& series : series_) {
        const Folding folding = chooseFolding(series, isFamily);
        const double value = series.values.size() == 1 ? series.values.front() : combine(series, folding);
        scalars.push_back({module, std::string{series.name}, std::string{series.unit}, value, series.values.size(),
                           folding, isFamily, series.paths, series.choice});
    }
}

const ScalarSeries::Values* ScalarSeries::findBeside(const Series& series, std::string_view kind) const {
    const std::size_t place = findPlace((nameBeside_.assign(statisticOf(series.name)) += ':') += kind);
    const Values* values = place == series_.size() ? nullptr : &series_[place].values;
    return values != nullptr && values->size() == series.values.size() ? values : nullptr;
}

Folding ScalarSeries::chooseFolding(const Series& series, bool isFamily) const {
    const std::string_view name = series.name;
    if (name.ends_with(":count") || name.ends_with(":sum")) return Folding::Total;
    if (name.ends_with(":min")) return Folding::Lowest;
    if (name.ends_with(":max")) return Folding::Highest;
    if (name.ends_with(":last") && !isFamily) return Folding::Last;
    // The mean of a Level is weighted by time, which its count does not tell.
    const bool canPool = (name.ends_with(":mean") || name.ends_with(":stddev")) &&
                         findBeside(series, "count") != nullptr && findBeside(series, "mean") != nullptr &&
                         findBeside(series, "timeavg") == nullptr;
    return canPool ? Folding::AllSamples : Folding::Mean;
}

double ScalarSeries::combine(const Series& series, Folding folding) const {
    const auto view = [](const Values& list) { return std::span{list.data(), list.size()}; };
    const std::span values = view(series.values);
    const auto reduce = [&](Wide start, auto step) {
        return static_cast<double>(std::accumulate(values.begin(), values.end(), start, step));
    };
    if (folding == Folding::Total) return reduce(0, std::plus<>{});
    if (folding == Folding::Lowest) return reduce(noWideValue, [](Wide a, Wide b) { return std::fmin(a, b); });
    if (folding == Folding::Highest) return reduce(noWideValue, [](Wide a, Wide b) { return std::fmax(a, b); });
    if (folding == Folding::Last) return values.back();
    if (folding == Folding::Mean) return static_cast<double>(averageValues(values));
    const std::span counts = view(*findBeside(series, "count"));
    return static_cast<double>(series.name.ends_with(":mean")
                                   ? averageValues(values, counts)
                                   : poolDeviations(values, view(*findBeside(series, "mean")), counts));
}

}  // namespace tickwork::detail
