#include "study_charts.h"

#include <tickwork/config/error.h>
#include <tickwork/config/expression.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <nlohmann/json.hpp>
#include <optional>
#include <set>

#include "html.h"

namespace tickwork::detail {
namespace {

/// Of all histograms, and of all vectors. It keeps the page to about 10 MB.
constexpr std::size_t mostPlottedRows = 150'000;

/// The number that a variable's text stands for, in `unit`, which the first call chooses.
std::optional<double> readCoordinate(const std::string& text, std::optional<Unit>& unit) {
    try {
        const Value value = Expression::parse(text).evaluate();
        if (!value.isNumber()) return std::nullopt;
        if (!unit) unit = value.unit();
        const double number = value.toDouble(*unit);
        return std::abs(number) < 1e300 ? std::optional{number} : std::nullopt;
    } catch (const Error&) {
        return std::nullopt;  // a name or a random expression, and so a category
    }
}

nlohmann::json describeVariable(const StudyResults& study, std::size_t variable) {
    std::optional<Unit> unit;
    std::vector<double> numbers;
    for (const StudySetting& setting : study.settings) {
        if (const auto x = readCoordinate(setting.values[variable], unit)) numbers.push_back(*x);
    }
    const bool isNumeric = numbers.size() == study.settings.size();
    return {{"name", study.variables[variable]},
            {"title", study.variables[variable]},
            {"unit", isNumeric ? unit->name() : ""},
            {"suffix", ""},
            {"numbers", isNumeric ? nlohmann::json(numbers) : nlohmann::json()}};
}

// A histogram and a vector, each as a plot's result, its data for all curves, its size and its curve.

const HistogramResult& resultOf(const SummaryHistogram& summary) { return summary.histogram; }
const VectorOutline& resultOf(const VectorOutline& outline) { return outline; }

nlohmann::json describePlot(const HistogramResult& histogram) { return {{"isWeighted", histogram.isWeighted}}; }
nlohmann::json describePlot(const VectorOutline& outline) { return {{"holdsValue", outline.holdsValue}}; }

std::size_t countRows(const HistogramResult& histogram) { return histogram.bins.size(); }
std::size_t countRows(const VectorOutline& outline) { return outline.stretches.size(); }

nlohmann::json describeCurve(const HistogramResult& histogram) {
    return {{"edges", histogram.edges},
            {"bins", histogram.bins},
            {"weight", histogram.weight},
            {"underflow", histogram.underflow},
            {"overflow", histogram.overflow}};
}

nlohmann::json describeCurve(const VectorOutline& outline) {
    const bool isExact = outline.width == Duration{};
    nlohmann::json stretches = nlohmann::json::array();
    for (const VectorStretch& stretch : outline.stretches) {
        if (stretch.followsGap && !stretches.empty()) stretches.emplace_back();
        // Times are text, because a double cannot hold them exactly.
        nlohmann::json row{stretch.begin.sinceEpoch().toDecimal(), stretch.end.sinceEpoch().toDecimal(),
                           encodeNumber(stretch.mean)};
        if (!isExact) row.insert(row.end(), {encodeNumber(stretch.min), encodeNumber(stretch.max)});
        stretches.push_back(std::move(row));
    }
    return {{"stretches", std::move(stretches)}, {"width", isExact ? "" : formatSpan(outline.width, 3)}};
}

template <class Item>
PlotCards renderPlots(const StudyResults& study, std::string_view kind, std::vector<Item> RunSummary::*list,
                      std::size_t RunSummary::*leftOut) {
    PlotCards cards;
    std::map<PlotRank, std::vector<std::pair<std::size_t, const Item*>>> plots;
    for (std::size_t i = 0; i < study.settings.size(); ++i) {
        const RunSummary& run = *study.settings[i].runs.front();
        for (const Item& item : run.*list)
            plots[{study.goals, item.module, resultOf(item).name}].emplace_back(i, &item);
        cards.leftOut = std::max(cards.leftOut, run.*leftOut);
    }
    std::size_t rows = 0;
    for (const auto& [rank, curves] : plots) {
        for (const auto& curve : curves) rows += countRows(resultOf(*curve.second));
        if (rows > mostPlottedRows && !cards.html.empty()) {
            ++cards.leftOut;
            continue;
        }
        nlohmann::json data = describePlot(resultOf(*curves.front().second));
        data["quantity"] = rank.name.substr(0, rank.name.rfind(':'));
        std::string_view unit;
        for (const auto& [setting, item] : curves) {
            nlohmann::json& curve = data["curves"].emplace_back(describeCurve(resultOf(*item)));
            curve.update({{"setting", setting}, {"run", study.settings[setting].runs.front()->runNumber}});
            if (unit.empty()) unit = resultOf(*item).unit;
        }
        cards.html += renderChart({rank.module, rank.name}, kind, unit, std::move(data));
    }
    return cards;
}

}  // namespace

nlohmann::json describeSweep(const StudyResults& study) {
    nlohmann::json settings = nlohmann::json::array();
    for (const StudySetting& setting : study.settings) {
        settings.push_back({{"values", setting.values},
                            {"runs", setting.runs.size()},
                            {"planned", setting.runs.size()},
                            {"hasPlots", hasPlots(setting)}});
    }
    nlohmann::json variables = nlohmann::json::array();
    for (std::size_t i = 0; i < study.variables.size(); ++i) variables.push_back(describeVariable(study, i));
    return {{"variables", std::move(variables)},
            {"settings", std::move(settings)},
            {"compared", study.goals.comparedVariable},
            {"aims", nlohmann::json::array()},
            {"best", nullptr}};
}

nlohmann::json encodeNumber(double value) {
    if (std::isinf(value)) return value > 0 ? "inf" : "-inf";
    return value;
}

std::string renderScalarChart(const StudyResults& study, const StudyScalar& scalar) {
    nlohmann::json data{{"title", scalar.name}};
    for (std::size_t i = 0; i < study.settings.size(); ++i) {
        const Estimate& estimate = scalar.estimates[i];
        data["estimates"].push_back({encodeNumber(estimate.mean), encodeNumber(estimate.halfWidth), estimate.count});
    }
    return renderChart({scalar.module, scalar.name, scalar.describeFolding()}, "estimates", scalar.unit,
                       std::move(data));
}

PlotCards renderHistograms(const StudyResults& study) {
    return renderPlots(study, "histogram", &RunSummary::histograms, &RunSummary::histogramsLeftOut);
}

PlotCards renderVectors(const StudyResults& study) {
    return renderPlots(study, "vector", &RunSummary::vectors, &RunSummary::vectorsLeftOut);
}

bool hasPlots(const StudySetting& setting) {
    return !setting.runs.front()->histograms.empty() || !setting.runs.front()->vectors.empty();
}

}  // namespace tickwork::detail
