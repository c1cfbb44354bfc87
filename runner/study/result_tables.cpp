#include <tickwork/runner/result_tables.h>

#include <fmt/ranges.h>

#include <algorithm>
#include <functional>
#include <numeric>
#include <set>
#include <vector>

#include "comparison.h"
#include "precision.h"
#include "ranking.h"
#include "result_selection.h"
#include "study_results.h"
#include "warmup_advice.h"

namespace tickwork {
namespace {

using detail::withoutControls;

constexpr std::size_t mostRankedSettings = 25;
constexpr std::size_t consoleWidth = 120;
constexpr std::size_t mostConsoleScalars = 120;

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
            column.add(scalars[taken]->caption.str());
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

/// A column for each of these variables, and one with that heading.
std::vector<TextColumn> startLabels(const detail::StudyResults& study, const std::vector<std::size_t>& variables,
                                    std::string heading) {
    std::vector<TextColumn> columns(variables.size() + 1);
    for (std::size_t i = 0; i < variables.size(); ++i) columns[i].add(study.formatHeading(variables[i], "$"));
    columns.back().add(std::move(heading));
    return columns;
}

void addLabels(std::vector<TextColumn>& columns, const std::vector<std::string>& values, std::size_t count) {
    for (std::size_t i = 0; i < values.size(); ++i) columns[i].add(values[i]);
    columns.back().add(std::to_string(count));
}

std::vector<std::size_t> countUpTo(std::size_t count) {
    std::vector<std::size_t> numbers(count);
    std::iota(numbers.begin(), numbers.end(), 0);
    return numbers;
}

std::string tabulateEstimates(const detail::StudyResults& study) {
    const ConsoleScalars scalars{study.scalars, study.scalarsLeftOut, study.goals};
    const std::optional<detail::Ranking> ranking = detail::Ranking::tryToMake(study);
    std::vector<std::size_t> rows = ranking ? ranking->getOrder() : countUpTo(study.settings.size());
    if (ranking) rows.resize(std::min(rows.size(), mostRankedSettings));

    std::vector<TextColumn> labels = startLabels(study, countUpTo(study.variables.size()), "runs");
    for (const std::size_t i : rows) addLabels(labels, study.settings[i].values, study.settings[i].runs.size());
    if (ranking) {
        labels.emplace(labels.begin())->add("rank");
        labels.emplace_back().add("outcome");
        for (std::size_t row = 0; row < rows.size(); ++row) {
            labels.front().add(std::to_string(row + 1));
            labels.back().add(ranking->describeStatus(rows[row]));
        }
    }
    const auto hasAnyInterval = [](auto* scalar) {
        return std::ranges::any_of(scalar->estimates, &detail::Estimate::hasInterval);
    };
    std::string text = std::ranges::any_of(scalars.shown, hasAnyInterval)
                           ? "Mean ± 95% confidence interval over the repetitions\n"
                       : study.isRepeated() || !study.dependence.empty()
                           ? "Mean over the repetitions\n"
                           : "One run of each setting; set repeat for confidence intervals\n";
    text += tabulateScalars(labels, scalars.shown, [&](const detail::StudyScalar& scalar, std::size_t row) {
        return study.formatEstimate(scalar, rows[row]);
    });
    if (rows.size() < study.settings.size()) {
        text += fmt::format("Not shown: {}; --report ranks them all.\n",
                            detail::formatCount(study.settings.size() - rows.size(), "further setting"));
    }
    if (study.partialRuns > 0)
        text += fmt::format("\nLeft out: {}.\n", detail::formatCount(study.partialRuns, "partial run"));
    for (const std::string& sentence : detail::explainMissingIntervals(study, scalars.shown)) {
        text += withoutControls(sentence) + '\n';
    }
    return text + scalars.note;
}

std::string tabulateDifferences(const detail::StudyResults& study) {
    const detail::Comparison comparison{study};
    if (comparison.contrasts.empty()) return {};
    std::vector<TextColumn> labels = startLabels(study, comparison.variables, "pairs");
    for (const detail::Contrast& contrast : comparison.contrasts)
        addLabels(labels, contrast.labels, contrast.pairs.size());
    const auto shown = std::span{comparison.scalars}.first(std::min(comparison.scalars.size(), mostConsoleScalars));
    bool lacksSpread = false;
    bool hasInterval = false;
    const std::string tables = tabulateScalars(labels, shown, [&](const detail::StudyScalar& scalar, std::size_t row) {
        const detail::Estimate difference = comparison.contrasts[row].estimate(scalar);
        lacksSpread = lacksSpread || difference.lacksSpread;
        hasInterval = hasInterval || difference.hasInterval();
        return comparison.contrasts[row].format(scalar);
    });
    const char* heading =
        hasInterval ? "Difference ± 95% confidence interval, paired by repetition; * where the interval leaves out 0"
                    : "Difference, paired by repetition";
    return fmt::format("\n{}\n{}{}", heading, tables, lacksSpread ? fmt::format("{}\n", detail::noSpreadRemark) : "");
}

/// One line for each distinct warning.
std::string listWarnings(const std::vector<detail::Caption>& captions) {
    std::set<std::string> lines;
    for (const detail::Caption& caption : captions) {
        if (!caption.warning.empty()) lines.insert(withoutControls(caption.warning) + '\n');
    }
    return fmt::to_string(fmt::join(lines, ""));
}

}  // namespace

std::string formatStatistics(const ResultData& results, const Config& config) {
    const detail::StudyGoals goals{config};
    const detail::ScalarSelection selection = detail::selectScalars(results, goals, 2 * mostConsoleScalars);
    const ConsoleScalars scalars{selection.scalars, selection.leftOut.size(), goals};
    const detail::Titles titles{config};
    const auto hasOwnCaption = [&](const SummaryScalar& scalar) {
        const detail::Caption caption = titles.forResult(scalar.module, scalar.name, scalar.unit);
        return caption.title != scalar.name || caption.isUnitChosen;
    };
    std::vector<TextColumn> columns(3);
    bool isAnyFolded = false;
    for (auto next = scalars.shown.begin(); next != scalars.shown.end();) {
        const SummaryScalar& first = **next;
        const std::string_view statistic = detail::statisticOf(first.name);
        const bool isFolded = !detail::describeFolding(first).empty();
        isAnyFolded = isAnyFolded || isFolded;
        columns[0].add(isFolded ? fmt::format("{} ×{}", first.module, first.records) : first.module);
        if (statistic.empty() || hasOwnCaption(first)) {
            const detail::Caption caption = titles.forResult(first.module, first.name, first.unit);
            columns[1].add(caption.str());
            columns[2].add(detail::formatFigure(first.value * caption.factor, 6));
            ++next;
            continue;
        }
        // A rate has a unit of its own, as has the sum of a Level, which is an integral.
        std::string_view unit;
        std::vector<std::string> figures;
        for (; next != scalars.shown.end(); ++next) {
            const SummaryScalar& scalar = **next;
            if (scalar.module != first.module || detail::statisticOf(scalar.name) != statistic || hasOwnCaption(scalar))
                break;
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
    std::vector<detail::Caption> captions;
    captions.reserve(selection.scalars.size());
    for (const SummaryScalar& each : selection.scalars)
        captions.push_back(titles.forResult(each.module, each.name, each.unit));
    return joinColumns(columns) + (isAnyFolded ? foldingNote : "") + scalars.note + listWarnings(captions);
}

std::string formatStudyTable(const RunCollection& runs) {
    const detail::StudyResults study{runs, mostConsoleScalars};
    if (study.scalars.empty()) return {};
    std::string text = tabulateEstimates(study) + tabulateDifferences(study);
    std::vector<detail::Caption> captions = study.variableCaptions;
    for (const detail::StudyScalar& scalar : study.scalars) captions.push_back(scalar.caption);
    text += listWarnings(captions);
    if (study.goals.hasTargets()) text += '\n' + withoutControls(detail::describePrecision(study)) + '\n';
    const std::vector<detail::WarmupAdvice> advice = detail::adviseWarmup(runs, study);
    if (!advice.empty()) text += "\nWarm-up, by MSER-5 over the repetitions\n";
    for (const detail::WarmupAdvice& each : advice) text += "  " + withoutControls(each.text) + '\n';
    return text;
}

}  // namespace tickwork
