#include "report/study_charts.h"

#include <tickwork/config/error.h>
#include <tickwork/config/expression.h>

#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <optional>
#include <set>

namespace tickwork::detail {
namespace {

constexpr std::size_t mostOverlaidSettings = 4;

/// The number that a variable's text stands for, in `unit`, which the first call chooses.
std::optional<double> readCoordinate(const std::string& text, std::optional<Unit>& unit) {
    try {
        const Value value = Expression::parse(text).evaluate();
        if (!value.isNumber()) return std::nullopt;
        if (!unit) unit = value.unit();
        const double number = value.toDouble(*unit);
        return std::isfinite(number) ? std::optional{number} : std::nullopt;
    } catch (const Error&) {
        return std::nullopt;  // a name or a random expression, and so a category
    }
}

/// Calls `addCurve(plot, result, run, curve)` for each result in `list` of the runs to show, with one plot per name.
template <class Result>
std::vector<ResultPlot> overlaySettings(const StudyResults& study, std::vector<Result> ModuleResults::*list,
                                        const auto& addCurve) {
    std::vector<const StudySetting*> candidates;
    for (const StudySetting& setting : study.settings) {
        const auto& modules = setting.runs.front()->results.modules;
        if (std::any_of(modules.begin(), modules.end(), [&](auto& module) { return !(module.second.*list).empty(); })) {
            candidates.push_back(&setting);
        }
    }
    std::map<std::string, std::vector<ResultPlot>, NaturalOrder> plotsOfModule;
    const std::size_t shown = std::min(candidates.size(), mostOverlaidSettings);
    for (std::size_t i = 0; i < shown; ++i) {
        const StudySetting& setting = *candidates[shown == 1 ? 0 : i * (candidates.size() - 1) / (shown - 1)];
        for (const auto& [path, results] : setting.runs.front()->results.modules) {
            std::vector<ResultPlot>& plots = plotsOfModule[path];
            for (const Result& result : results.*list) {
                auto plot = std::find_if(plots.begin(), plots.end(), [&](auto& p) { return p.name == result.name; });
                if (plot == plots.end()) plot = plots.insert(plot, {path, result.name, {}});
                plot->chart.curves.push_back({describeSetting(study, setting), {}, i});
                addCurve(*plot, result, *setting.runs.front(), plot->chart.curves.back().points);
            }
        }
    }
    std::vector<ResultPlot> all;
    for (auto& module : plotsOfModule) std::move(module.second.begin(), module.second.end(), std::back_inserter(all));
    return all;
}

}  // namespace

std::string describeSetting(const StudyResults& study, const StudySetting& setting, std::size_t skipped) {
    std::vector<std::string> parts;
    for (std::size_t i = 0; i < study.variables.size(); ++i) {
        if (i != skipped) parts.push_back(fmt::format("{} = {}", study.variables[i], setting.values[i]));
    }
    return fmt::to_string(fmt::join(parts, ", "));
}

SweepLayout::SweepLayout(const StudyResults& study) : study_(study) {
    std::size_t along = 0;
    std::size_t mostValues = 0;
    for (std::size_t i = 0; i < study.variables.size(); ++i) {
        std::set<std::string_view> values;
        for (const StudySetting& setting : study.settings) values.insert(setting.values[i]);
        if (values.size() > mostValues) along = i;
        mostValues = std::max(mostValues, values.size());
    }
    placeAlong(along);

    std::map<std::string, std::size_t> curveOfLabel;
    for (std::size_t i = 0; i < study.settings.size(); ++i) {
        const std::string label = describeSetting(study, study.settings[i], along);
        const auto [curve, isNew] = curveOfLabel.try_emplace(label, curves_.size());
        if (isNew) curves_.push_back({label, {}});
        curves_[curve->second].settings.push_back(i);
    }
    // Variables that move in step, as with ${b=... ! a}, make one curve and not a lone point each.
    if (curves_.size() == study.settings.size() && curves_.size() == mostValues) {
        curves_ = {{}};
        for (std::size_t i = 0; i < study.settings.size(); ++i) curves_.front().settings.push_back(i);
    }
    for (Curve& curve : curves_) {
        std::stable_sort(curve.settings.begin(), curve.settings.end(),
                         [this](std::size_t a, std::size_t b) { return xOfSetting_[a] < xOfSetting_[b]; });
    }
}

void SweepLayout::placeAlong(std::size_t variable) {
    axis_.label = study_.variables[variable];
    axis_.mayBeLogarithmic = true;
    std::optional<Unit> unit;
    for (const StudySetting& setting : study_.settings) {
        if (const auto x = readCoordinate(setting.values[variable], unit)) xOfSetting_.push_back(*x);
    }
    if (xOfSetting_.size() == study_.settings.size()) {
        axis_.unit = unit->name();
        return;
    }
    xOfSetting_.clear();
    std::map<std::string_view, std::size_t> places;
    for (const StudySetting& setting : study_.settings) {
        const auto [place, isNew] = places.try_emplace(setting.values[variable], places.size());
        if (isNew) axis_.categories.push_back(setting.values[variable]);
        xOfSetting_.push_back(static_cast<double>(place->second));
    }
}

Chart SweepLayout::plot(const StudyScalar& scalar) const {
    Chart chart{Chart::Style::Estimates, axis_, {.label = "", .unit = scalar.unit, .mayBeLogarithmic = true}};
    for (std::size_t i = 0; i < curves_.size() - countCurvesLeftOut(); ++i) {
        ChartCurve& curve = chart.curves.emplace_back(ChartCurve{curves_[i].label, {}, i});
        for (const std::size_t index : curves_[i].settings) {
            const StudySetting& setting = study_.settings[index];
            const Estimate& estimate = scalar.estimates[index];
            curve.points.push_back({xOfSetting_[index], estimate.mean, estimate.halfWidth,
                                    fmt::format("{}: {} {}", describeSetting(study_, setting),
                                                estimate.str(setting.runs.size()), scalar.unit)});
        }
    }
    return chart;
}

std::vector<ResultPlot> plotHistograms(const StudyResults& study) {
    const auto addCurve = [](ResultPlot& plot, const HistogramResult& histogram, const RunSummary& /*run*/,
                             std::vector<ChartPoint>& points) {
        // Densities, because the settings' bins differ in width.
        plot.chart.style = Chart::Style::Bins;
        plot.chart.x = {.label = plot.name.substr(0, plot.name.rfind(':')), .unit = histogram.unit};
        plot.chart.y = {.label = fmt::format("density{}{}", histogram.isWeighted ? " of time" : "",
                                             histogram.unit.empty() ? "" : ", per " + histogram.unit),
                        .includesZero = true};
        if (histogram.edges.empty() || histogram.weight <= 0) return;
        points.push_back({histogram.edges.front(), 0});
        for (std::size_t i = 0; i < histogram.bins.size(); ++i) {
            const double width = histogram.edges[i + 1] - histogram.edges[i];
            points.push_back({histogram.edges[i], histogram.bins[i] / histogram.weight / width});
        }
        points.push_back({histogram.edges.back(), 0});
        if (const double outside = histogram.underflow + histogram.overflow; outside > 0) {
            const std::string& label = plot.chart.curves.back().label;
            plot.note += fmt::format("{}% lie outside the bins{}. ", formatFigure(100 * outside / histogram.weight, 3),
                                     label.empty() ? "" : " at " + label);
        }
    };
    return overlaySettings(study, &ModuleResults::histograms, addCurve);
}

std::vector<ResultPlot> plotVectors(const StudyResults& study) {
    const auto addCurve = [](ResultPlot& plot, const VectorResult& vector, const RunSummary& run,
                             std::vector<ChartPoint>& points) {
        plot.chart.style = vector.holdsValue ? Chart::Style::Steps : Chart::Style::Line;
        plot.chart.x = {.label = "simulated time", .unit = "s"};
        plot.chart.y = {.label = "", .unit = vector.unit};
        for (const VectorSample& sample : vector.samples) points.push_back({sample.time.toSeconds(), sample.value});
        if (points.size() == 1 && vector.holdsValue) points.push_back({run.endTime.toSeconds(), points.back().y});
    };
    std::vector<ResultPlot> plots = overlaySettings(study, &ModuleResults::vectors, addCurve);
    // The curve that reaches highest goes behind the others, which it would hide.
    const auto peakOf = [](const ChartCurve& curve) {
        double peak = std::numeric_limits<double>::lowest();
        for (const ChartPoint& point : curve.points) peak = std::max(peak, point.y);
        return peak;
    };
    for (ResultPlot& plot : plots) {
        std::stable_sort(plot.chart.curves.begin(), plot.chart.curves.end(),
                         [&](const ChartCurve& a, const ChartCurve& b) { return peakOf(a) > peakOf(b); });
    }
    return plots;
}

}  // namespace tickwork::detail
