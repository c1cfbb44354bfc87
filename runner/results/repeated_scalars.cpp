#include "results/repeated_scalars.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <unordered_map>
#include <vector>

namespace tickwork::detail {
namespace {

/// The values under each name of one path, in the order of recording.
class ScalarSeries {
public:
    explicit ScalarSeries(const std::vector<ScalarResult>& scalars) {
        for (const ScalarResult& scalar : scalars) {
            const auto [place, isNew] = places_.try_emplace(scalar.name, combined_.size());
            if (isNew) {
                combined_.push_back(scalar);
                values_.emplace_back();
            }
            if (!scalar.unit.empty()) combined_[place->second].unit = scalar.unit;
            values_[place->second].push_back(scalar.value);
        }
    }

    std::size_t countLongest() const { return std::ranges::max(values_, {}, &Values::size).size(); }

    std::vector<ScalarResult> combine() && {
        for (std::size_t i = 0; i < combined_.size(); ++i) {
            if (values_[i].size() > 1) combined_[i].value = static_cast<double>(combine(combined_[i].name, values_[i]));
        }
        return std::move(combined_);
    }

private:
    using Values = std::vector<double>;
    /// Its range keeps squares of doubles from overflowing.
    using Wide = long double;
    static constexpr Wide noValue = std::numeric_limits<Wide>::quiet_NaN();

    /// Another figure of the same statistic, if each module recorded it.
    const Values* findBeside(std::string_view statistic, std::string_view kind, const Values& values) const {
        const auto place = places_.find(fmt::format("{}:{}", statistic, kind));
        return place != places_.end() && values_[place->second].size() == values.size() ? &values_[place->second]
                                                                                        : nullptr;
    }

    static Wide average(const Values& values, const Values* weights) {
        Wide sum = 0;
        Wide total = 0;
        for (std::size_t i = 0; i < values.size(); ++i) {
            if (std::isnan(values[i])) continue;
            const Wide weight = weights != nullptr ? (*weights)[i] : 1;
            sum += weight * values[i];
            total += weight;
        }
        return total > 0 ? sum / total : noValue;
    }

    static Wide poolDeviations(const Values& deviations, const Values& means, const Values& counts) {
        const Wide mean = average(means, &counts);
        Wide squares = 0;
        Wide count = 0;
        for (std::size_t i = 0; i < counts.size(); ++i) {
            if (counts[i] > 0) squares += counts[i] * (means[i] - mean) * (means[i] - mean);
            if (counts[i] > 1) squares += (counts[i] - 1) * Wide{deviations[i]} * deviations[i];
            count += counts[i];
        }
        return count > 1 ? std::sqrt(squares / (count - 1)) : noValue;
    }

    Wide combine(std::string_view name, const Values& values) const {
        const std::size_t colon = name.rfind(':');
        if (colon == std::string_view::npos) return average(values, nullptr);
        const std::string_view statistic = name.substr(0, colon);
        const std::string_view kind = name.substr(colon + 1);
        if (kind == "count" || kind == "sum" || kind == "min" || kind == "max") {
            Wide result = kind == "min" || kind == "max" ? noValue : 0;
            for (const Wide value : values) {
                result = kind == "min"   ? std::fmin(result, value)
                         : kind == "max" ? std::fmax(result, value)
                                         : result + value;
            }
            return result;
        }
        if (kind == "last") return values.back();
        // The mean of a Level is weighted by time, which its count does not tell.
        const bool mayBeLevel = findBeside(statistic, "timeavg", values) != nullptr;
        const Values* counts = mayBeLevel ? nullptr : findBeside(statistic, "count", values);
        const Values* means = findBeside(statistic, "mean", values);
        if (kind == "stddev" && counts != nullptr && means != nullptr) return poolDeviations(values, *means, *counts);
        return average(values, kind == "mean" ? counts : nullptr);
    }

    std::unordered_map<std::string, std::size_t> places_;
    std::vector<ScalarResult> combined_;
    std::vector<Values> values_;
};

bool repeatsAName(const ModuleResults& results, std::vector<std::string_view>& names) {
    names.clear();
    for (const ScalarResult& scalar : results.scalars) names.push_back(scalar.name);
    std::sort(names.begin(), names.end());
    return std::adjacent_find(names.begin(), names.end()) != names.end();
}

}  // namespace

std::optional<ResultData> combineRepeatedScalars(const ResultData& data, RunSummary::RepeatedPaths& paths) {
    std::vector<std::string_view> names;
    if (std::ranges::none_of(data.modules, [&](const auto& module) { return repeatsAName(module.second, names); })) {
        return std::nullopt;
    }
    ResultData combined;
    for (const auto& [path, results] : data.modules) {
        if (results.scalars.empty()) continue;
        ScalarSeries series{results.scalars};
        if (const std::size_t count = series.countLongest(); count > 1) paths[path] = count;
        combined.modules.try_emplace(combined.modules.end(), path)->second.scalars = std::move(series).combine();
    }
    return combined;
}

std::string explainRepeatedPaths(const RunSummary::RepeatedPaths& paths) {
    if (paths.empty()) return {};
    constexpr std::size_t mostNamed = 3;
    std::vector<std::string> named;
    for (const auto& [path, count] : paths) {
        if (named.size() == mostNamed) break;
        named.push_back(fmt::format("{} (up to {} in a run)", path, count));
    }
    return fmt::format(
        "Combined over all modules that had one path in turn, or recorded a name again: {}{}.\n"
        "Counts and sums are added; min, max and last are of them all; so are a Statistic's mean and stddev if it has "
        "a count.\nAny other figure is the plain mean over the modules. The files hold each module's own.\n",
        fmt::join(named, ", "), paths.size() > mostNamed ? " and others" : "");
}

}  // namespace tickwork::detail
