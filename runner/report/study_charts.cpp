#include "study_charts.h"

#include <tickwork/config/error.h>
#include <tickwork/config/value.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <nlohmann/json.hpp>
#include <numeric>
#include <optional>

#include "html.h"

namespace tickwork::detail {
namespace {

/// The most data rows of all histograms together, and likewise of all vectors. It keeps the page to about 10 MB.
constexpr std::size_t mostPlottedRows = 150'000;
constexpr std::size_t mostGanttCharts = 16;

/// The number that a variable's text stands for, in `unit`, which the first call chooses.
std::optional<double> readCoordinate(const std::string& text, std::optional<Unit>& unit) {
    try {
        const Value value = Value::parseNumber(text);
        if (!unit) unit = value.unit();
        const double number = value.toDouble(*unit);
        return std::abs(number) < 1e300 ? std::optional{number} : std::nullopt;
    } catch (const Error&) {
        return std::nullopt;  // a name, a label such as 4-3-2 or an expression, and so a category
    }
}

nlohmann::json describeVariable(const StudyResults& study, std::size_t variable) {
    std::optional<Unit> unit;
    std::vector<double> numbers;
    for (const auto* settings : {&study.settings, &study.absentSettings}) {
        for (const StudySetting& setting : *settings) {
            if (const auto x = readCoordinate(setting.values[variable], unit)) numbers.push_back(*x);
        }
    }
    const bool isNumeric = numbers.size() == study.settings.size() + study.absentSettings.size();
    const Caption& caption = study.variableCaptions[variable];
    return {{"name", study.variables[variable]},
            {"title", caption.title.empty() ? study.variables[variable] : caption.title},
            {"unit", isNumeric && !unit->isNone() ? unit->name() : caption.unit},
            {"suffix", caption.unit.empty() ? "" : " " + caption.unit},
            {"numbers", isNumeric ? nlohmann::json(numbers) : nlohmann::json()}};
}

/// Without a chosen unit, the page takes the one in which the values read best.
nlohmann::json describeChosenUnit(const Caption& caption) {
    return caption.isUnitChosen ? nlohmann::json{{"name", caption.unit}, {"factor", caption.factor}} : nlohmann::json();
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
        const RunSummary* plotted = study.settings[i].findPlottedRun();
        if (plotted == nullptr) continue;
        const RunSummary& run = *plotted;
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
        std::string_view unit;
        for (const auto& [setting, item] : curves) {
            nlohmann::json& curve = data["curves"].emplace_back(describeCurve(resultOf(*item)));
            curve.update({{"setting", setting}, {"run", study.settings[setting].findPlottedRun()->runNumber}});
            if (unit.empty()) unit = resultOf(*item).unit;
        }
        const Caption caption = study.titles.forResult(rank.module, rank.name, unit);
        data["quantity"] = caption.title == rank.name ? rank.name.substr(0, rank.name.rfind(':')) : caption.title;
        data["chosenUnit"] = describeChosenUnit(caption);
        cards.html += renderChart({rank.module, rank.name, {}, caption.title}, kind, unit, std::move(data));
    }
    return cards;
}

/// Curves share an axis of dates only if their runs start on the same one.
nlohmann::json describeStartDate(const StudyResults& study) {
    const auto dateOf = [](const StudySetting& setting) { return setting.runs.front()->startDate; };
    const std::optional<double> date = study.settings.empty() ? std::nullopt : dateOf(study.settings.front());
    const bool isShared = std::ranges::all_of(study.settings, [&](auto& each) { return dateOf(each) == date; });
    return date && isShared ? nlohmann::json(*date) : nlohmann::json();
}

}  // namespace

nlohmann::json describeStudy(const StudyResults& study, const std::optional<Ranking>& ranking) {
    const auto none = nlohmann::json::array();
    nlohmann::json data{{"variables", none}, {"settings", none}, {"compared", study.goals.comparedVariable},
                        {"aims", none},      {"best", nullptr},  {"date", describeStartDate(study)}};
    for (std::size_t i = 0; i < study.variables.size(); ++i) data["variables"].push_back(describeVariable(study, i));
    for (const auto* settings : {&study.settings, &study.absentSettings}) {
        for (const StudySetting& setting : *settings) {
            data["settings"].push_back({{"values", setting.values},
                                        {"runs", setting.runs.size()},
                                        {"planned", setting.runs.size() + setting.missingRuns},
                                        {"hasPlots", setting.findPlottedRun() != nullptr}});
        }
    }
    if (!ranking) return data;
    for (std::size_t i = 0; i < ranking->getScalars().size(); ++i) {
        data["aims"].push_back(
            {{"path", ranking->getScalars()[i]->getPath()}, {"isMaximised", study.goals.choices[i].isHigherBetter}});
    }
    for (std::size_t rank = 0; const std::size_t setting : ranking->getOrder()) {
        data["settings"][setting].update({{"rank", rank++}, {"isFeasible", ranking->seemsFeasible(setting)}});
    }
    if (ranking->getBest()) data["best"] = *ranking->getBest();
    return data;
}

nlohmann::json encodeNumber(double value) {
    if (std::isinf(value)) return value > 0 ? "inf" : "-inf";
    return value;
}

std::string renderScalarChart(const StudyScalar& scalar) {
    nlohmann::json data{{"title", scalar.caption.title}, {"chosenUnit", describeChosenUnit(scalar.caption)}};
    for (const Estimate& estimate : scalar.estimates) {
        data["estimates"].push_back({encodeNumber(estimate.mean), encodeNumber(estimate.halfWidth), estimate.count});
    }
    const Card card{scalar.module, scalar.name, scalar.describeFolding(), scalar.caption.title};
    return renderChart(card, "estimates", scalar.unit, std::move(data));
}

PlotCards renderHistograms(const StudyResults& study) {
    return renderPlots(study, "histogram", &RunSummary::histograms, &RunSummary::histogramsLeftOut);
}

PlotCards renderVectors(const StudyResults& study) {
    return renderPlots(study, "vector", &RunSummary::vectors, &RunSummary::vectorsLeftOut);
}

PlotCards renderWeeks(const StudyResults& study) {
    PlotCards cards;
    std::map<std::string_view, std::pair<nlohmann::json, nlohmann::json>> curves;
    for (std::size_t i = 0; i < study.settings.size(); ++i) {
        const RunSummary* run = study.settings[i].findPlottedRun();
        if (run == nullptr) continue;
        for (const ResourceWeek& week : run->activities.weeks) {
            auto& [loads, waits] = curves[week.resource];
            loads.push_back({{"setting", i}, {"run", run->runNumber}, {"hours", week.unitsInUse}});
            waits.push_back({{"setting", i}, {"run", run->runNumber}, {"hours", week.waits}});
        }
        cards.leftOut = std::max(cards.leftOut, run->activities.resourcesLeftOut);
    }
    for (const auto& [resource, both] : curves) {
        cards.html +=
            renderChart({resource, "load"}, "week", "", {{"quantity", "mean units in use"}, {"curves", both.first}});
        cards.html +=
            renderChart({resource, "wait"}, "week", "s", {{"quantity", "mean wait"}, {"curves", both.second}});
    }
    return cards;
}

std::string renderGanttChart(const StudyResults& study, const std::optional<Ranking>& ranking) {
    std::vector<std::size_t> order(study.settings.size());
    std::iota(order.begin(), order.end(), 0);
    if (ranking) order.assign(ranking->getOrder().begin(), ranking->getOrder().end());
    nlohmann::json logs;
    for (const std::size_t setting : order) {
        const RunSummary* run = setting < study.settings.size() ? study.settings[setting].findPlottedRun() : nullptr;
        if (run == nullptr || run->activities.spans.empty() || logs.size() == mostGanttCharts) continue;
        nlohmann::json spans;
        for (const ActivitySpan& s : run->activities.spans)
            spans.push_back({s.caseName, s.resource, s.unit, s.requested, s.started, s.ended, s.outcome});
        logs.push_back({{"setting", setting},
                        {"run", run->runNumber},
                        {"date", run->startDate ? nlohmann::json(*run->startDate) : nlohmann::json()},
                        {"from", std::max(run->startTime, run->warmupEnd).sinceEpoch().toSeconds()},
                        {"until", run->activities.until},
                        {"leftOut", run->activities.spansLeftOut},
                        {"spans", std::move(spans)}});
    }
    if (logs.empty()) return {};
    return fmt::format("<figure data-heading='Who held which unit'><div class='chart'></div>{}</figure>",
                       renderData(logs));
}

}  // namespace tickwork::detail
