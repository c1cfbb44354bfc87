#include <tickwork/runner/result_tables.h>

#include <fmt/ranges.h>

#include <algorithm>
#include <vector>

#include "results/repeated_scalars.h"
#include "results/result_selection.h"
#include "results/study_results.h"

namespace tickwork {
namespace {

constexpr std::size_t consoleWidth = 120;
constexpr std::size_t mostConsoleScalars = 120;

/// Its cells from the top down.
struct TextColumn {
    /// Control characters, which a terminal would obey, become question marks.
    void add(std::string cell) {
        std::replace_if(
            cell.begin(), cell.end(), [](unsigned char c) { return c < ' ' || c == 0x7f; }, '?');
        const auto characters = std::count_if(cell.begin(), cell.end(), [](char c) { return (c & 0xC0) != 0x80; });
        width = std::max(width, static_cast<std::size_t>(characters));
        cells.push_back(std::move(cell));
    }

    std::vector<std::string> cells;
    std::size_t width = 0;
};

std::size_t widthOfColumns(const std::vector<TextColumn>& columns) {
    std::size_t width = 0;
    for (const TextColumn& column : columns) width += column.width + 2;
    return width;
}

std::string joinColumns(const std::vector<TextColumn>& columns) {
    std::string text;
    for (std::size_t row = 0; row < columns.front().cells.size(); ++row) {
        for (const TextColumn& column : columns) text += fmt::format("  {:{}}", column.cells[row], column.width);
        text.erase(text.find_last_not_of(' ') + 1) += '\n';
    }
    return text;
}

std::string withUnit(std::string_view text, std::string_view unit) {
    return unit.empty() ? std::string{text} : fmt::format("{} ({})", text, unit);
}

std::string noteLeftOut(std::size_t scalars) {
    return scalars == 0 ? "" : fmt::format("Not shown: {}.\n", detail::formatCount(scalars, "further scalar"));
}

/// "delay" for "delay:mean", and nothing for a scalar that is no part of a statistic.
std::string_view statisticOf(std::string_view name) {
    const std::size_t colon = name.rfind(':');
    return name.substr(0, colon == std::string_view::npos ? 0 : colon);
}

std::vector<TextColumn> describeSettings(const detail::StudyResults& study) {
    std::vector<TextColumn> columns(study.variables.size() + 1);
    for (std::size_t i = 0; i < study.variables.size(); ++i) {
        columns[i].add('$' + study.variables[i]);
        for (const detail::StudySetting& setting : study.settings) columns[i].add(setting.values[i]);
    }
    columns.back().add("runs");
    for (const detail::StudySetting& setting : study.settings) columns.back().add(std::to_string(setting.runs.size()));
    return columns;
}

}  // namespace

std::string formatStatistics(const ResultData& results) {
    RunSummary::RepeatedPaths repeatedPaths;
    const std::optional<ResultData> combined = detail::combineRepeatedScalars(results, repeatedPaths);
    const detail::ModuleSelection selection =
        detail::selectModules(combined ? *combined : results, mostConsoleScalars, detail::countScalars);
    std::vector<TextColumn> columns(3);
    std::size_t leftOut = selection.leftOut;
    for (const auto* module : selection.modules) {
        const std::vector<ScalarResult>& scalars = module->second.scalars;
        std::size_t i = 0;
        while (i < std::min(scalars.size(), mostConsoleScalars)) {
            const std::string_view statistic = statisticOf(scalars[i].name);
            columns[0].add(module->first);
            if (statistic.empty()) {
                columns[1].add(withUnit(scalars[i].name, scalars[i].unit));
                columns[2].add(detail::formatFigure(scalars[i++].value, 6));
                continue;
            }
            // A Level's sum is an integral, whose unit is not that of the other figures.
            std::string_view unit;
            std::vector<std::string> figures;
            for (; i < scalars.size() && statisticOf(scalars[i].name) == statistic; ++i) {
                const std::string kind = scalars[i].name.substr(statistic.size() + 1);
                if (!scalars[i].unit.empty() && kind != "sum") unit = scalars[i].unit;
                figures.push_back(kind + ' ' + detail::formatFigure(scalars[i].value));
            }
            columns[1].add(withUnit(statistic, unit));
            columns[2].add(fmt::to_string(fmt::join(figures, "  ")));
        }
        leftOut += scalars.size() - i;
    }
    return joinColumns(columns) + detail::explainRepeatedPaths(repeatedPaths) + noteLeftOut(leftOut);
}

std::string formatStudyTable(std::span<const RunSummary> runs) {
    const detail::StudyResults study{runs, mostConsoleScalars};
    if (study.scalars.empty()) return {};
    const bool isRepeated = std::any_of(study.settings.begin(), study.settings.end(),
                                        [](const auto& setting) { return setting.runs.size() > 1; });
    std::string text = isRepeated ? "Mean ± 95% confidence interval over the repetitions\n"
                                  : "One run of each setting; set repeat for confidence intervals\n";

    const std::vector<TextColumn> settings = describeSettings(study);
    for (std::size_t i = 0; i < study.scalars.size();) {
        const std::string& module = study.scalars[i].module;
        std::vector<TextColumn> columns = settings;
        for (; i < study.scalars.size() && study.scalars[i].module == module; ++i) {
            const detail::StudyScalar& scalar = study.scalars[i];
            TextColumn column;
            column.add(withUnit(scalar.name, scalar.unit));
            for (std::size_t row = 0; row < study.settings.size(); ++row) {
                column.add(scalar.estimates[row].str(study.settings[row].runs.size()));
            }
            if (columns.size() > settings.size() && widthOfColumns(columns) + column.width + 2 > consoleWidth) break;
            columns.push_back(std::move(column));
        }
        TextColumn title;
        title.add(module);
        text += fmt::format("\n{}\n{}", title.cells.front(), joinColumns(columns));
    }
    if (!study.noteOnCombining.empty()) text += '\n' + study.noteOnCombining;
    if (!study.partialRuns.empty()) {
        text += fmt::format("\nLeft out: {}.\n", detail::formatCount(study.partialRuns.size(), "partial run"));
    }
    return text + noteLeftOut(study.scalarsLeftOut);
}

}  // namespace tickwork
