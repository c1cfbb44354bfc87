#include <tickwork/runner/report.h>

#include <algorithm>

#include "report/html.h"
#include "report/network_drawing.h"
#include "report/study_charts.h"
#include "results/pending_file.h"

namespace tickwork {
namespace detail {
namespace {

constexpr std::size_t mostChartedScalars = 150;
constexpr std::size_t mostTabledScalars = 1000;
constexpr std::size_t mostListedRuns = 1000;
constexpr double narrowChartWidth = 370;
constexpr double wideChartWidth = 575;

using TableRows = std::vector<std::vector<std::string>>;

std::string renderCard(std::string_view module, std::string_view name, std::string_view content) {
    return fmt::format("<figure><figcaption><b>{}</b><span>{}</span></figcaption>\n{}</figure>\n",
                       escapeHtml(name, 100), escapeHtml(module, 100), content);
}

/// The figures that every statistic records, and that people seldom look at first.
bool isMinorScalar(std::string_view name) {
    const auto endings = {":count", ":sum", ":stddev", ":min", ":max"};
    return std::any_of(endings.begin(), endings.end(), [&](const char* ending) { return name.ends_with(ending); });
}

bool isSweep(std::span<const RunSummary> runs) {
    return std::any_of(runs.begin(), runs.end(), [&](const auto& run) { return run.variables != runs[0].variables; });
}

bool areAllPartial(std::span<const RunSummary> runs) {
    return std::all_of(runs.begin(), runs.end(), [](const auto& run) { return run.results.partialReason.has_value(); });
}

class ReportPage {
public:
    explicit ReportPage(std::span<const RunSummary> runs)
        : runs_(runs),
          showsPartial_(areAllPartial(runs)),
          study_(runs, isSweep(runs) ? mostChartedScalars : mostTabledScalars, showsPartial_),
          first_(*study_.settings.front().runs.front()) {
        for (const StudySetting& setting : study_.settings) repetitions_ = std::max(repetitions_, setting.runs.size());
    }

    std::string render() {
        addNetwork();
        addLateness();
        study_.settings.size() > 1 ? addScalarCharts() : addScalarTable();
        addPlots("Histograms", "", plotHistograms(study_));
        addPlots("Vectors", "Long vectors are thinned so that their peaks survive. ", plotVectors(study_));
        addRuns();
        return renderHtmlPage(first_.configName + " – Tickwork report", renderHeader() + renderWarning() + sections_);
    }

private:
    void addSection(std::string_view title, std::string_view note, std::string_view content) {
        links_ += fmt::format("<a href='#{0}'>{0}</a>", title);
        sections_ +=
            fmt::format("<section id='{0}'><h2>{0}</h2><p>{1}</p>\n{2}</section>\n", title, escapeHtml(note), content);
    }

    std::string renderHeader() const {
        std::string facts;
        const auto addFact = [&](std::string_view name, const auto& value) {
            facts += fmt::format("<div><dt>{}</dt><dd>{}</dd></div>", name, value);
        };
        addFact("Runs", fmt::group_digits(runs_.size()));
        if (study_.settings.size() > 1) addFact("Settings", fmt::group_digits(study_.settings.size()));
        if (repetitions_ > 1) addFact("Repetitions", fmt::group_digits(repetitions_));
        const auto ends = [](const RunSummary& a, const RunSummary& b) { return a.endTime < b.endTime; };
        const auto [earliest, latest] = std::minmax_element(runs_.begin(), runs_.end(), ends);
        addFact(earliest->endTime == latest->endTime ? "End time" : "Latest end time",
                formatFigure(latest->endTime.toSeconds()) + " s");
        return fmt::format("<header><div><h1>{}</h1><p>{}</p><nav>{}</nav></div><dl>{}</dl></header>\n",
                           escapeHtml(first_.configName, 100), escapeHtml(first_.description), links_, facts);
    }

    std::string renderWarning() const {
        if (study_.partialRuns.empty()) return {};
        const RunSummary& example = *study_.partialRuns.front();
        return fmt::format("<p class='warning'><b>{} did not reach the end</b>, and {}. Run {}: {}</p>\n",
                           formatCount(study_.partialRuns.size(), "run"),
                           showsPartial_ ? "all figures here are partial" : "the figures here are from the others",
                           example.runNumber, escapeHtml(*example.results.partialReason));
    }

    void addNetwork() {
        const NetworkSketch& network = first_.network;
        if (network.nodes.empty()) return;
        std::string note = fmt::format("{} has {} and {}{}.", network.name, formatCount(network.modules, "module"),
                                       formatCount(network.connections, "connection"),
                                       runs_.size() > 1 ? fmt::format(" in run {}", first_.runNumber) : "");
        if (network.modulesLeftOut > 0)
            note += fmt::format(" Not drawn: {}.", formatCount(network.modulesLeftOut, "module"));
        addSection("Network", note, fmt::format("<figure>{}</figure>\n", drawNetwork(network)));
    }

    /// The start of a table with a row for each setting.
    TableRows listSettings() const {
        TableRows rows{study_.variables};
        for (const StudySetting& setting : study_.settings) rows.push_back(setting.values);
        return rows;
    }

    void addColumn(TableRows& rows, std::string heading, const StudyScalar& scalar, double factor = 1) const {
        rows.front().push_back(std::move(heading));
        for (std::size_t i = 0; i < study_.settings.size(); ++i) {
            const Estimate& estimate = scalar.estimates[i];
            const Estimate scaled{estimate.count, estimate.mean * factor, estimate.halfWidth * factor};
            rows[i + 1].push_back(scaled.str(study_.settings[i].runs.size()));
        }
    }

    void addLateness() {
        TableRows rows = listSettings();
        for (const StudyScalar& scalar : study_.scalars) {
            constexpr std::string_view prefix = "lateness:";
            if (scalar.module != first_.network.name || !scalar.name.starts_with(prefix)) continue;
            const std::string figure = scalar.name.substr(prefix.size());
            if (scalar.unit == "s") {
                addColumn(rows, figure + " (µs)", scalar, 1e6);
            } else {
                addColumn(rows, figure == "late" ? "events beyond the lag tolerance" : figure, scalar);
            }
        }
        if (rows.front().size() == study_.variables.size()) return;
        addSection("Lateness", "How long after their time on the wall clock the events ran.",
                   fmt::format("<figure>{}</figure>\n", renderHtmlTable(rows, study_.variables.size())));
    }

    std::string explainScalars() const {
        std::string note = repetitions_ > 1 ? "Mean and 95% confidence interval over the repetitions. " : "";
        note += study_.noteOnCombining;
        if (study_.scalarsLeftOut > 0) {
            note += fmt::format("Not shown: {}. ", formatCount(study_.scalarsLeftOut, "further scalar"));
        }
        return note;
    }

    void addScalarTable() {
        if (study_.scalars.empty()) return;
        std::string cards;
        for (std::size_t i = 0; i < study_.scalars.size();) {
            const std::string& module = study_.scalars[i].module;
            TableRows rows{{"result", "value", "unit"}};
            for (; i < study_.scalars.size() && study_.scalars[i].module == module; ++i) {
                const StudyScalar& scalar = study_.scalars[i];
                rows.push_back({scalar.name, scalar.estimates.front().str(repetitions_), scalar.unit});
            }
            cards += renderCard("", module, renderHtmlTable(rows, 1));
        }
        const std::string setting = describeSetting(study_, study_.settings.front());
        addSection("Results", (setting.empty() ? "" : "At " + setting + ". ") + explainScalars(),
                   fmt::format("<div class='cards'>{}</div>\n", cards));
    }

    void addScalarCharts() {
        if (study_.scalars.empty()) return;
        const SweepLayout layout{study_};
        std::string major;
        std::string minor;
        for (const StudyScalar& scalar : study_.scalars) {
            TableRows rows = listSettings();
            addColumn(rows, scalar.unit.empty() ? "value" : fmt::format("value ({})", scalar.unit), scalar);
            (isMinorScalar(scalar.name) ? minor : major) +=
                renderCard(scalar.module, scalar.name,
                           fmt::format("{}<details><summary>Figures</summary>{}</details>",
                                       layout.plot(scalar).render(narrowChartWidth),
                                       renderHtmlTable(rows, study_.variables.size())));
        }
        if (major.empty()) major.swap(minor);
        std::string content = fmt::format("<div class='cards'>{}</div>\n", major);
        if (!minor.empty()) {
            content += fmt::format(
                "<details><summary>Counts, sums, deviations and extremes</summary><div "
                "class='cards'>{}</div></details>\n",
                minor);
        }
        std::string note = explainScalars();
        if (const std::size_t curves = layout.countCurvesLeftOut(); curves > 0) {
            note += fmt::format("Only under Figures: {}.", formatCount(curves, "further curve"));
        }
        addSection("Results", note, content);
    }

    void addPlots(std::string_view title, std::string note, const std::vector<ResultPlot>& plots) {
        if (plots.empty()) return;
        std::string cards;
        for (const ResultPlot& plot : plots) {
            const std::string remark = plot.note.empty() ? "" : fmt::format("<p>{}</p>", escapeHtml(plot.note));
            cards += renderCard(plot.module, plot.name, plot.chart.render(wideChartWidth) + remark);
        }
        if (runs_.size() > 1) note += "Each curve is the first repetition of its setting. ";
        if (first_.plotsLeftOut > 0) {
            note += fmt::format("Histograms and vectors not shown: {}.", fmt::group_digits(first_.plotsLeftOut));
        }
        addSection(title, note, fmt::format("<div class='cards wide'>{}</div>\n", cards));
    }

    void addRuns() {
        std::vector<const RunSummary*> listed;
        for (const RunSummary& run : runs_) listed.push_back(&run);
        std::sort(listed.begin(), listed.end(), [](auto* a, auto* b) { return a->runNumber < b->runNumber; });
        listed.resize(std::min(listed.size(), mostListedRuns));

        TableRows rows{{"run"}};
        for (const std::string& variable : study_.variables) rows.front().push_back(variable);
        rows.front().insert(rows.front().end(), {"seed set", "end time", "status"});
        for (const RunSummary* run : listed) {
            std::vector<std::string>& row = rows.emplace_back(1, std::to_string(run->runNumber));
            for (const Variable& variable : run->variables) row.push_back(variable.value);
            const auto& reason = run->results.partialReason;
            row.insert(row.end(), {run->seedSet, run->endTime.str(), reason ? "partial: " + *reason : "complete"});
        }
        addSection("Runs", "",
                   fmt::format("<details><summary>{}{}</summary><figure>{}</figure></details>\n",
                               listed.size() < runs_.size() ? "The first " : "", formatCount(listed.size(), "run"),
                               renderHtmlTable(rows, rows.front().size())));
    }

    std::span<const RunSummary> runs_;
    bool showsPartial_;  ///< With no complete run, partial figures are better than an empty page.
    StudyResults study_;
    const RunSummary& first_;
    std::size_t repetitions_ = 0;
    std::string links_;
    std::string sections_;
};

}  // namespace
}  // namespace detail

std::string renderReport(std::span<const RunSummary> runs) {
    if (runs.empty()) return detail::renderHtmlPage("Tickwork report", "<h1>No runs</h1>\n");
    return detail::ReportPage{runs}.render();
}

ReportFile::ReportFile(const std::string& path) : file_(std::make_unique<detail::PendingFile>(path)) {}

ReportFile::~ReportFile() = default;

void ReportFile::write(std::span<const RunSummary> runs) {
    file_->append(renderReport(runs));
    file_->publish();
}

}  // namespace tickwork
