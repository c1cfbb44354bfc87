#include "study_tables.h"

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "html.h"
#include "module_families.h"
#include "study_charts.h"

namespace tickwork::detail {
namespace {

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
            rows.push_back({withUnit(scalar.name, scalar.unit) + (folding.empty() ? "" : ", " + folding),
                            scalar.estimates.front().str(setting.runs.size())});
            saved.add(setting.values, scalar, scalar.estimates.front());
        }
        cards += Card{module, ""}.render(renderHtmlTable(rows, 1) + saved.render());
    }
    return cards;
}

std::string renderDifferences(const Comparison& comparison, const StudyScalar& scalar) {
    TableRows rows{comparison.variables};
    rows.front().insert(rows.front().end(), {"pairs", withUnit("difference", scalar.unit)});
    SavedEstimates saved{comparison.variables, "difference", "pairs"};
    for (const Contrast& contrast : comparison.contrasts) {
        const Estimate difference = contrast.estimate(scalar);
        std::vector<std::string>& row = rows.emplace_back(contrast.labels);
        row.insert(row.end(), {std::to_string(contrast.pairs.size()), formatDifference(difference, contrast)});
        saved.add(contrast.labels, scalar, difference);
    }
    const Card card{scalar.module, scalar.name, scalar.describeFolding()};
    return card.render(renderHtmlTable(rows, comparison.variables.size()) + saved.render());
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
    TableRows rows{study.variables};
    for (const StudySetting& setting : study.settings) rows.push_back(setting.values);
    for (const auto& column : columns) {
        const auto scalar = findOfNetwork(column.first);
        if (scalar == study.scalars.end()) continue;
        rows.front().emplace_back(column.second);
        const double factor = scalar->unit == "s" ? 1e6 : 1;
        for (std::size_t i = 0; i < study.settings.size(); ++i) {
            const Estimate& estimate = scalar->estimates[i];
            const Estimate scaled{estimate.count, estimate.mean * factor, estimate.halfWidth * factor};
            rows[i + 1].push_back(scaled.str(study.settings[i].runs.size()));
        }
    }
    return fmt::format("<figure>{}</figure>\n", renderHtmlTable(rows, study.variables.size()));
}

}  // namespace tickwork::detail
