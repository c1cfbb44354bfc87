#include <tickwork/runner/result_tables.h>

#include <fmt/ranges.h>

#include <algorithm>
#include <functional>
#include <vector>

#include "comparison.h"
#include "precision.h"
#include "result_selection.h"
#include "study_results.h"
#include "warmup_advice.h"

namespace tickwork {
namespace {

constexpr std::size_t consoleWidth = 120;
constexpr std::size_t mostConsoleScalars = 120;

/// Control characters, which a terminal would obey, become question marks.
std::string withoutControls(std::string text) {
    std::replace_if(
        text.begin(), text.end(), [](unsigned char c) { return c < ' ' || c == 0x7f; }, '?');
    return text;
}

/// Its cells from the top down.
struct TextColumn {
    void add(std::string text) {
        std::string cell = withoutControls(std::move(text));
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

/// The scalars that the console has room for, and a note on the others.
template <class Scalar>
struct ConsoleScalars {
    ConsoleScalars(const std::vector<Scalar>& all, std::size_t leftOut, const detail::StudyGoals& goals) {
        // If nothing matches, the usual results are better than none.
        const bool isSelective = goals.isSelective() && !all.empty() && all.front().choice != SummaryScalar::unchosen;
        for (const Scalar& scalar : all) {
            const detail::Standing standing = detail::standingOf(scalar);
            if (standing > detail::Standing::Ordinary) continue;
            const bool isWanted = standing == detail::Standing::Chosen || !isSelective;
            if (isWanted && shown.size() < mostConsoleScalars) {
                shown.push_back(&scalar);
            } else {
                ++leftOut;
            }
        }
        if (goals.isSelective() && !isSelective) note = "summary-results matches none of the scalars.\n";
        if (leftOut > 0) note += fmt::format("Not shown: {}.\n", detail::formatCount(leftOut, "further scalar"));
    }

    std::vector<const Scalar*> shown;
    std::string note;
};

/// Says how the scalars of one path were folded, if any was: "count: total of 9 modules; mean, p99: mean of 9 modules".
std::string describeFoldings(std::span<const detail::StudyScalar* const> scalars) {
    std::vector<std::pair<std::string, std::vector<std::string_view>>> ways;
    for (const detail::StudyScalar* scalar : scalars) {
        const std::string way = scalar->describeFolding();
        if (way.empty()) continue;
        auto known = std::find_if(ways.begin(), ways.end(), [&](const auto& each) { return each.first == way; });
        if (known == ways.end()) known = ways.insert(known, {way, {}});
        known->second.emplace_back(scalar->name);
    }
    std::string text;
    for (const auto& [way, names] : ways) {
        text += withoutControls(fmt::format("  ({}: {})", fmt::join(names, ", "), way)) + '\n';
    }
    return text;
}

/// A table for each module, or several if one would be too wide. Each starts with `labels`, and has a column for each
/// scalar.
std::string tabulateScalars(const std::vector<TextColumn>& labels, std::span<const detail::StudyScalar* const> scalars,
                            const std::function<std::string(const detail::StudyScalar&, std::size_t row)>& cellOf) {
    std::string text;
    while (!scalars.empty()) {
        const std::string& module = scalars.front()->module;
        std::vector<TextColumn> columns = labels;
        std::size_t taken = 0;
        for (; taken < scalars.size() && scalars[taken]->module == module; ++taken) {
            TextColumn column;
            column.add(detail::withUnit(scalars[taken]->name, scalars[taken]->unit));
            for (std::size_t row = 0; row + 1 < labels.front().cells.size(); ++row)
                column.add(cellOf(*scalars[taken], row));
            if (taken > 0 && widthOfColumns(columns) + column.width + 2 > consoleWidth) break;
            columns.push_back(std::move(column));
        }
        text += fmt::format("\n{}\n{}{}", withoutControls(module), joinColumns(columns),
                            describeFoldings(scalars.first(taken)));
        scalars = scalars.subspan(taken);
    }
    return text;
}

/// A column for each variable, and one with that heading.
std::vector<TextColumn> startLabels(const std::vector<std::string>& variables, std::string heading) {
    std::vector<TextColumn> columns(variables.size() + 1);
    for (std::size_t i = 0; i < variables.size(); ++i) columns[i].add('$' + variables[i]);
    columns.back().add(std::move(heading));
    return columns;
}

void addLabels(std::vector<TextColumn>& columns, const std::vector<std::string>& values, std::size_t count) {
    for (std::size_t i = 0; i < values.size(); ++i) columns[i].add(values[i]);
    columns.back().add(std::to_string(count));
}

std::string tabulateEstimates(const detail::StudyResults& study) {
    const ConsoleScalars scalars{study.scalars, study.scalarsLeftOut, study.goals};
    std::vector<TextColumn> labels = startLabels(study.variables, "runs");
    for (const detail::StudySetting& setting : study.settings) addLabels(labels, setting.values, setting.runs.size());
    std::string text = study.isRepeated() ? "Mean ± 95% confidence interval over the repetitions\n"
                                          : "One run of each setting; set repeat for confidence intervals\n";
    text += tabulateScalars(labels, scalars.shown, [&](const detail::StudyScalar& scalar, std::size_t row) {
        return scalar.estimates[row].str(study.settings[row].runs.size());
    });
    if (study.partialRuns > 0)
        text += fmt::format("\nLeft out: {}.\n", detail::formatCount(study.partialRuns, "partial run"));
    return text + scalars.note;
}

std::string tabulateDifferences(const detail::StudyResults& study) {
    const detail::Comparison comparison{study};
    if (comparison.contrasts.empty()) return {};
    std::vector<TextColumn> labels = startLabels(comparison.variables, "pairs");
    for (const detail::Contrast& contrast : comparison.contrasts)
        addLabels(labels, contrast.labels, contrast.pairs.size());
    const auto shown = std::span{comparison.scalars}.first(std::min(comparison.scalars.size(), mostConsoleScalars));
    return "\nDifference ± 95% confidence interval, paired by repetition; * where the interval leaves out 0\n" +
           tabulateScalars(labels, shown, [&](const detail::StudyScalar& scalar, std::size_t row) {
               const detail::Contrast& contrast = comparison.contrasts[row];
               return detail::formatDifference(contrast.estimate(scalar), contrast);
           });
}

}  // namespace

std::string formatStatistics(const ResultData& results, const Config& config) {
    const detail::StudyGoals goals{config};
    const detail::ScalarSelection selection = detail::selectScalars(results, goals, 2 * mostConsoleScalars);
    const ConsoleScalars scalars{selection.scalars, selection.leftOut, goals};
    std::vector<TextColumn> columns(3);
    bool isAnyFolded = false;
    for (auto next = scalars.shown.begin(); next != scalars.shown.end();) {
        const SummaryScalar& first = **next;
        const std::string_view statistic = detail::statisticOf(first.name);
        const bool isFolded = !detail::describeFolding(first).empty();
        isAnyFolded = isAnyFolded || isFolded;
        columns[0].add(isFolded ? fmt::format("{} ×{}", first.module, first.records) : first.module);
        if (statistic.empty()) {
            columns[1].add(detail::withUnit(first.name, first.unit));
            columns[2].add(detail::formatFigure(first.value, 6));
            ++next;
            continue;
        }
        // A rate has a unit of its own, as has the sum of a Level, which is an integral.
        std::string_view unit;
        std::vector<std::string> figures;
        for (; next != scalars.shown.end(); ++next) {
            const SummaryScalar& scalar = **next;
            if (scalar.module != first.module || detail::statisticOf(scalar.name) != statistic) break;
            const std::string kind = scalar.name.substr(statistic.size() + 1);
            if (!scalar.unit.empty() && kind != "sum" && kind != "rate") unit = scalar.unit;
            figures.push_back(kind + ' ' + detail::formatFigure(scalar.value) + (kind == "rate" ? "/s" : ""));
        }
        columns[1].add(detail::withUnit(statistic, unit));
        columns[2].add(fmt::to_string(fmt::join(figures, "  ")));
    }
    constexpr const char* foldingNote =
        "×N folds N modules that are alike, or had the path in turn. Counts and sums are added. Extremes, and a\n"
        "Statistic's mean and stddev, are of all samples. Other figures are the mean over the modules.\n";
    return joinColumns(columns) + (isAnyFolded ? foldingNote : "") + scalars.note;
}

std::string formatStudyTable(const RunCollection& runs) {
    const detail::StudyResults study{runs, mostConsoleScalars};
    if (study.scalars.empty()) return {};
    std::string text = tabulateEstimates(study) + tabulateDifferences(study);
    if (study.goals.hasTargets()) text += '\n' + withoutControls(detail::describePrecision(study)) + '\n';
    const std::vector<detail::WarmupAdvice> advice = detail::adviseWarmup(runs, study);
    if (!advice.empty()) text += "\nWarm-up, by MSER-5 over the repetitions\n";
    for (const detail::WarmupAdvice& each : advice) text += "  " + withoutControls(each.text) + '\n';
    return text;
}

}  // namespace tickwork
