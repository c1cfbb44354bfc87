#include "study_tables.h"

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <set>

#include "html.h"
#include "module_families.h"
#include "precision.h"
#include "study_charts.h"

namespace tickwork::detail {
namespace {

constexpr std::size_t mostNamesLeftOut = 20'000;

/// The numbers behind a table, as the page saves them.
class SavedEstimates {
public:
    SavedEstimates(const std::vector<std::string>& variables, const char* value, const char* count) {
        const std::array<std::string, 6> own{"module", "name", "unit", value, "halfwidth", count};
        nlohmann::json& headings = data_["rows"].emplace_back();
        for (const std::string& name : variables) {
            headings.push_back(std::find(own.begin(), own.end(), name) == own.end() ? name : name + ".var");
        }
        for (const std::string& name : own) headings.push_back(name);
    }

    void add(const std::vector<std::string>& values, const StudyScalar& scalar, const Estimate& estimate) {
        nlohmann::json& row = data_["rows"].emplace_back(values);
        row.insert(row.end(), {scalar.module, scalar.name, scalar.unit, encodeNumber(estimate.mean),
                               encodeNumber(estimate.halfWidth), estimate.count});
    }
    std::string render() const { return renderData(data_); }

private:
    nlohmann::json data_;
};

std::vector<std::string> listHeadings(const StudyResults& study) {
    std::vector<std::string> headings;
    for (std::size_t i = 0; i < study.variables.size(); ++i) headings.push_back(study.formatHeading(i));
    return headings;
}

}  // namespace

std::string renderScalarTables(const StudyResults& study, std::span<const StudyScalar* const> scalars) {
    const StudySetting& setting = study.settings.front();
    std::string cards;
    for (auto next = scalars.begin(); next != scalars.end();) {
        const std::string& module = (*next)->module;
        TableRows rows{{"result", "value"}};
        SavedEstimates saved{study.variables, "mean", "runs"};
        for (; next != scalars.end() && (*next)->module == module; ++next) {
            const StudyScalar& scalar = **next;
            const std::string folding = scalar.describeFolding();
            rows.push_back(
                {scalar.caption.str() + (folding.empty() ? "" : ", " + folding), study.formatEstimate(scalar, 0)});
            saved.add(setting.values, scalar, scalar.estimates.front());
        }
        cards += Card{module, ""}.render(renderHtmlTable(rows, 1) + saved.render());
    }
    return cards;
}

std::string renderDifferences(const StudyResults& study, const Comparison& comparison, const StudyScalar& scalar) {
    TableRows rows(1);
    std::vector<std::string> names;
    for (const std::size_t variable : comparison.variables) {
        names.push_back(study.variables[variable]);
        rows.front().push_back(study.formatHeading(variable));
    }
    rows.front().insert(rows.front().end(), {"pairs", withUnit("difference", scalar.caption.unit)});
    SavedEstimates saved{names, "difference", "pairs"};
    bool lacksSpread = false;
    for (const Contrast& contrast : comparison.contrasts) {
        const Estimate difference = contrast.estimate(scalar);
        std::vector<std::string>& row = rows.emplace_back(contrast.labels);
        row.insert(row.end(), {std::to_string(contrast.pairs.size()), contrast.format(scalar)});
        saved.add(contrast.labels, scalar, difference);
        lacksSpread = lacksSpread || difference.lacksSpread;
    }
    const Card card{scalar.module, scalar.name, scalar.describeFolding(), scalar.caption.title};
    return card.render(renderHtmlTable(rows, names.size()) + saved.render() +
                       (lacksSpread ? fmt::format("<p>{}</p>", noSpreadRemark) : ""));
}

std::string renderRanking(const StudyResults& study, const Ranking& ranking) {
    TableRows rows{listHeadings(study)};
    rows.front().insert(rows.front().begin(), "rank");
    rows.front().insert(rows.front().end(), {"outcome", "runs"});
    for (const StudyScalar* scalar : ranking.getScalars()) rows.front().push_back(scalar->caption.str());
    for (const std::size_t setting : ranking.getOrder()) {
        std::vector<std::string> row = study.settings[setting].values;
        row.insert(row.begin(), std::to_string(rows.size()));
        row.insert(row.end(), {ranking.describeStatus(setting), std::to_string(study.settings[setting].runs.size())});
        for (const StudyScalar* scalar : ranking.getScalars()) row.push_back(study.formatEstimate(*scalar, setting));
        rows.push_back(std::move(row));
    }
    return fmt::format("<figure>{}</figure>\n", renderHtmlTable(rows, study.variables.size() + 2));
}

std::string renderScalarsLeftOut(const StudyResults& study, std::span<const StudyScalar> shown) {
    std::set<std::string, NaturalOrder> paths;
    for (const StudySetting& setting : study.settings) {
        const RunSummary& run = setting.findPlottedRun() != nullptr ? *setting.findPlottedRun() : *setting.runs.front();
        paths.insert(run.namesLeftOut.begin(), run.namesLeftOut.end());
        for (const SummaryScalar& scalar : run.scalars) {
            if (standingOf(scalar) <= Standing::Ordinary) paths.insert(scalar.module + '.' + scalar.name);
        }
    }
    for (const StudyScalar& scalar : shown) paths.erase(scalar.getPath());
    TableRows rows{{"result"}};
    for (const std::string& path : paths) {
        if (rows.size() <= mostNamesLeftOut) rows.push_back({path});
    }
    return fmt::format(
        "<details><summary>The names of {}the scalars that are not shown</summary><figure class='list'><p>Name any of "
        "them "
        "in summary-results to bring it into the report.</p>{}</figure></details>\n",
        rows.size() <= paths.size() ? fmt::format("the first {} of ", fmt::group_digits(mostNamesLeftOut)) : "",
        renderHtmlTable(rows, 1));
}

std::string renderLateness(const StudyResults& study) {
    constexpr std::array<std::pair<std::string_view, std::string_view>, 6> columns{
        {{"lateness:count", "events"},
         {"lateness:tolerance", "tolerance (µs)"},
         {"lateness:late", "events past it"},
         {"lateness:median", "median (µs)"},
         {"lateness:p99", "p99 (µs)"},
         {"lateness:max", "most (µs)"}}};
    const auto findOfNetwork = [&](std::string_view name) {
        return std::find_if(study.scalars.begin(), study.scalars.end(),
                            [&](const StudyScalar& each) { return each.name == name && depthOf(each.module) == 0; });
    };
    // A model may have a statistic of that name too, but only the scheduler's has this figure.
    if (findOfNetwork("lateness:late") == study.scalars.end()) return {};
    TableRows rows{listHeadings(study)};
    for (const StudySetting& setting : study.settings) rows.push_back(setting.values);
    for (const auto& column : columns) {
        const auto scalar = findOfNetwork(column.first);
        if (scalar == study.scalars.end()) continue;
        rows.front().emplace_back(column.second);
        const double factor = scalar->unit == "s" ? 1e6 : 1;
        for (std::size_t i = 0; i < study.settings.size(); ++i) {
            rows[i + 1].push_back(scalar->estimates[i].scaled(factor).str(study.settings[i].runs.size()));
        }
    }
    return fmt::format("<figure>{}</figure>\n", renderHtmlTable(rows, study.variables.size()));
}

}  // namespace tickwork::detail
