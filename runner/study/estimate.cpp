#include "estimate.h"

#include <fmt/format.h>
#include <tickwork/detail/accumulators.h>

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>

#include "figures.h"

namespace tickwork::detail {

Estimate Estimate::of(std::span<const double> values, bool areIndependent) {
    Moments moments;
    Extremes extremes;
    for (const double value : values) {
        if (!std::isnan(value)) moments.add(value);
        extremes.add(value);
    }
    const double count = moments.getWeight();
    Estimate estimate{static_cast<std::size_t>(count), extremes.confine(moments.getMean()), notANumber};
    if (count < 2 || !areIndependent) return estimate;
    estimate.lacksSpread = findUsualValue(values).has_value();
    if (estimate.lacksSpread) return estimate;
    const double t = quantile(boost::math::students_t{count - 1}, 0.975);
    estimate.halfWidth = t * moments.getSampleStddev() / std::sqrt(count);
    return estimate;
}

std::string Estimate::str(std::size_t repetitions) const {
    if (count == 0) return "-";
    // The mean has at least the digits that its interval can tell apart.
    const double resolved = halfWidth > 0 && mean != 0 ? std::ceil(std::log10(std::abs(mean) / halfWidth)) + 1 : 0;
    std::string text = formatFigure(mean, static_cast<int>(std::clamp(resolved, 5.0, 12.0)));
    if (hasInterval()) text += " ± " + formatFigure(halfWidth, 3);
    return count == repetitions ? text : fmt::format("{} (n={})", text, count);
}

std::optional<double> findUsualValue(std::span<const double> values) {
    constexpr std::size_t fewestOthers = 5;
    // Boyer and Moore's vote finds the only value that can have a majority.
    double candidate = notANumber;
    std::size_t lead = 0;
    std::size_t count = 0;
    for (const double value : values) {
        if (std::isnan(value)) continue;
        ++count;
        if (lead == 0) candidate = value;
        lead = subtractResults(value, candidate) == 0 ? lead + 1 : lead - 1;
    }
    const auto isUsual = [&](double value) { return subtractResults(value, candidate) == 0; };
    const std::size_t others = count - static_cast<std::size_t>(std::ranges::count_if(values, isUsual));
    return count >= 2 && others < fewestOthers && 3 * others < count ? std::optional{candidate} : std::nullopt;
}

double subtractResults(double a, double b) {
    constexpr double rounding = 1e-14;
    return a == b || std::abs(a - b) < rounding * std::min(std::abs(a), std::abs(b)) ? 0 : a - b;
}

}  // namespace tickwork::detail
