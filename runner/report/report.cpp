#include <tickwork/extension/pending_file.h>
#include <tickwork/runner/report.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "html.h"
#include "module_families.h"
#include "network_drawing.h"
#include "precision.h"
#include "run_account.h"
#include "study_charts.h"
#include "study_tables.h"
#include "warmup_advice.h"

namespace tickwork {
namespace detail {
namespace {

constexpr std::size_t mostReportedScalars = 500;
/// These keep a page with very many settings quick to open.
constexpr std::size_t mostChartedEstimates = 60'000;
constexpr std::size_t mostTabledDifferences = 5000;
/// Further levels of the tree are folded away, so that the sections below can be reached.
constexpr std::size_t mostOpenCharts = 36;

constexpr std::string_view emptyChart = "<figure><div class='chart'></div></figure>";

/// The first that has any scalars is open, and the others are folded away under their titles.
enum class ScalarGroup { Leading, Other, Minor, Members };
constexpr std::array scalarGroupTitles{"", "Other results", "Counts, sums, deviations and extremes",
                                       "The first of the like modules, one by one"};

std::string inCards(std::string_view cards, std::string_view kind = {}) {
    return cards.empty() ? "" : fmt::format("<div class='cards {}'>{}</div>\n", kind, cards);
}

std::string noteLeftOut(std::size_t count, std::string_view noun) {
    return count == 0 ? "" : fmt::format("Not shown: {}; the result files have all. ", formatCount(count, noun));
}

class ReportPage {
public:
    /// With no complete run, partial figures are better than an empty page.
    explicit ReportPage(const RunCollection& runs)
        : runs_(runs), account_(runs), study_(runs, mostReportedScalars, account_.getFinished() == 0) {}

    std::string render() {
        addRanking();
        addScalars();
        addDifferences();
        addStudyCharts();
        addWarmup();
        addSection("Lateness", "How long after their time on the wall clock the events ran.", lateness_);
        addSection("Activities", "A Gantt chart of who held which unit. Drag across it to zoom in.",
                   inCards(renderGanttChart(study_, ranking_), "wide"));
        addPlots("Week", "resource", renderWeeks(study_),
                 "Each resource by hour of the week, after the warm-up. A wait counts in the hour of its request, if "
                 "that was served. ");
        addNetwork();
        addPlots("Histograms", "histogram", renderHistograms(study_), "");
        addPlots("Vectors", "vector", renderVectors(study_), "Drag across a chart to zoom in. ");
        addSection("Runs", "", account_.renderList());
        std::string warnings = account_.renderWarning(study_);
        for (const std::string& shortfall : describeShortfalls(study_)) warnings += renderWarning(shortfall);
        const std::string body = fmt::format("{}<noscript>{}</noscript>{}<main>{}</main>\n{}\n", renderHeader(),
                                             renderWarning("The charts need JavaScript."), warnings, sections_,
                                             renderData(describeStudy(study_, ranking_), "study"));
        return renderHtmlPage(fmt::format("{} – Tickwork report", runs_.getConfig().sectionName()), body);
    }

private:
    /// `views` tells the script how the section's charts divide the settings among them.
    void addSection(std::string_view title, std::string_view note, std::string_view content,
                    std::string_view views = {}) {
        if (content.empty()) return;
        links_ += fmt::format("<a href='#{0}'>{0}</a>", title);
        sections_ +=
            fmt::format("<section id='{0}'{1}><h2>{0}</h2><p>{2}</p>\n{3}</section>\n", title,
                        views.empty() ? "" : fmt::format(" data-views='{}'", views), escapeHtml(note, 1000), content);
    }

    std::string renderHeader() const {
        std::string facts;
        const auto addFact = [&](std::string_view name, const auto& value) {
            facts += fmt::format("<div><dt>{}</dt><dd>{}</dd></div>", name, value);
        };
        addFact("Runs finished", fmt::format("{} of {}", fmt::group_digits(account_.getFinished()),
                                             fmt::group_digits(account_.getPlanned())));
        const std::size_t settings = study_.settings.size() + study_.absentSettings.size();
        if (settings > 1) {
            const std::string some = fmt::format("{} of ", fmt::group_digits(study_.settings.size()));
            addFact("Settings",
                    fmt::format("{}{}", study_.absentSettings.empty() ? "" : some, fmt::group_digits(settings)));
        }
        if (study_.isRepeated()) addFact("Repetitions", study_.describeRepetitions());
        if (const std::span<const RunSummary> runs = runs_.getRuns(); !runs.empty()) {
            const auto ends = [](const RunSummary& a, const RunSummary& b) { return a.endTime < b.endTime; };
            const auto [earliest, latest] = std::minmax_element(runs.begin(), runs.end(), ends);
            addFact(earliest->endTime == latest->endTime ? "End time" : "Latest end time",
                    formatSpan(latest->endTime.sinceEpoch()));
        }
        const Config& config = runs_.getConfig();
        return fmt::format("<header><div><h1>{}</h1><p>{}</p></div><dl>{}</dl></header><nav>{}</nav>\n",
                           escapeHtml(config.sectionName(), 100),
                           escapeHtml(config.getString(options::description).value_or("")), facts, links_);
    }

    ScalarGroup groupOf(const StudyScalar& scalar) const {
        const Standing standing = standingOf(scalar);
        if (standing == Standing::Chosen) return ScalarGroup::Leading;
        if (standing == Standing::Member) return ScalarGroup::Members;
        if (study_.settings.size() > 1 && isMinor(scalar)) return ScalarGroup::Minor;
        const bool hasOwnSection =
            !lateness_.empty() && statisticOf(scalar.name) == "lateness" && depthOf(scalar.module) == 0;
        const bool isEmpty = std::ranges::all_of(scalar.estimates, [](const Estimate& e) { return e.count == 0; });
        const bool isBlankChart = isEmpty && study_.settings.size() > 1;
        return study_.goals.isSelective() || hasOwnSection || isBlankChart ? ScalarGroup::Other : ScalarGroup::Leading;
    }

    /// Keeps whole levels of the tree, and at least one.
    static void foldDeepCharts(std::vector<const StudyScalar*>& leading, std::vector<const StudyScalar*>& other) {
        if (leading.size() <= mostOpenCharts) return;
        const std::size_t depth = std::max(depthOf(leading[mostOpenCharts]->module), depthOf(leading[0]->module) + 1);
        const auto deep = std::ranges::find_if(leading, [&](auto* each) { return depthOf(each->module) >= depth; });
        other.insert(other.begin(), deep, leading.end());
        leading.erase(deep, leading.end());
    }

    void addScalars() {
        if (study_.scalars.empty()) return;
        const bool isSweep = study_.settings.size() > 1;
        const std::size_t shown =
            std::min(study_.scalars.size(), std::max<std::size_t>(mostChartedEstimates / study_.settings.size(), 10));
        std::array<std::vector<const StudyScalar*>, scalarGroupTitles.size()> groups;
        for (const StudyScalar& scalar : std::span{study_.scalars}.first(shown)) {
            groups.at(static_cast<std::size_t>(groupOf(scalar))).push_back(&scalar);
        }
        if (isSweep && !study_.goals.isSelective()) foldDeepCharts(groups[0], groups[1]);
        std::string content;
        for (std::size_t i = 0; i < groups.size(); ++i) {
            if (groups[i].empty()) continue;
            const std::string cards =
                inCards(isSweep ? renderCharts(groups[i]) : renderScalarTables(study_, groups[i]));
            content += content.empty()
                           ? cards
                           : fmt::format("<details><summary>{}</summary>{}</details>\n", scalarGroupTitles[i], cards);
        }
        const std::string place =
            isSweep || study_.variables.empty() ? "" : "At " + study_.describe(study_.settings.front()) + ". ";
        const std::size_t leftOut = study_.scalarsLeftOut + study_.scalars.size() - shown;
        if (leftOut > 0) content += renderScalarsLeftOut(study_, std::span{study_.scalars}.first(shown));
        std::string note =
            place + (study_.isRepeated() ? "Mean and 95% confidence interval over the repetitions. " : "");
        for (const std::string& sentence : explainMissingIntervals(study_, groups.front())) note += sentence + ' ';
        addSection("Results", note + noteLeftOut(leftOut, "further scalar") + describePrecision(study_), content,
                   isSweep ? "sweep" : "");
    }

    void addRanking() {
        if (!ranking_) return;
        std::vector<std::string> sentences = ranking_->describeOutcome();
        std::string verdict = fmt::format("<b>{}</b><br>", escapeHtml(sentences.back(), 1000));
        sentences.pop_back();
        for (const std::string& sentence : sentences) verdict += escapeHtml(sentence, 1000) + ' ';
        const std::string chart = study_.settings.size() > 1 ? std::string{emptyChart} : "";
        addSection("Ranking", "",
                   fmt::format("<p class='verdict'>{}</p>{}", verdict,
                               inCards(chart + renderRanking(study_, *ranking_), "wide")));
    }

    std::size_t countVariedVariables() const {
        std::size_t count = 0;
        for (std::size_t i = 0; i < study_.variables.size(); ++i) {
            const auto differs = [&](const StudySetting& each) {
                return each.values[i] != study_.settings[0].values[i];
            };
            count += std::ranges::any_of(study_.settings, differs) ? 1 : 0;
        }
        return count;
    }

    /// The page's script makes these from the charts under Results.
    void addStudyCharts() {
        if (study_.scalars.empty()) return;
        if (study_.settings.size() >= (ranking_ ? 2 : 3)) {
            addSection("Trade-offs", "Any two results, with a dot for each setting.", inCards(emptyChart, "wide"));
        }
        if (study_.settings.size() >= 4 && countVariedVariables() >= 2) {
            addSection("Effects", "Which variables matter most.", inCards(emptyChart, "wide"));
        }
    }

    static std::string renderCharts(std::span<const StudyScalar* const> scalars) {
        std::string cards;
        for (const StudyScalar* scalar : scalars) cards += renderScalarChart(*scalar);
        return cards;
    }

    void addDifferences() {
        const Comparison comparison{study_};
        if (comparison.contrasts.empty()) return;
        const std::size_t shown =
            std::min(comparison.scalars.size(), mostTabledDifferences / comparison.contrasts.size() + 1);
        std::string cards;
        for (const StudyScalar* scalar : std::span{comparison.scalars}.first(shown))
            cards += renderDifferences(study_, comparison, *scalar);
        addSection("Differences",
                   "Paired by repetition, each with its own 95% confidence interval. A star marks an interval that "
                   "leaves out 0. " +
                       noteLeftOut(comparison.scalars.size() - shown, "further scalar"),
                   inCards(cards));
    }

    void addWarmup() {
        std::string content;
        for (const WarmupAdvice& advice : adviseWarmup(runs_, study_)) {
            content +=
                advice.isWarning ? renderWarning(advice.text) : fmt::format("<p>{}</p>\n", escapeHtml(advice.text));
        }
        addSection("Warm-up", "By MSER-5 over the repetitions, at the setting that needs the longest.", content);
    }

    void addNetwork() {
        const NetworkSketch& network = runs_.getNetwork();
        if (network.whole.nodes.empty()) return;
        // The count is of what the drawing shows, which is without the modules that only hold others.
        const std::size_t modules = network.whole.nodes.size() + network.whole.modulesLeftOut;
        addSection(
            "Network",
            fmt::format("{} has {} and {}{}.{}", network.name, formatCount(modules, "module"),
                        formatCount(network.connections, "connection"),
                        network.modules > modules + 1 ? ", not counting the modules that only hold others" : "",
                        study_.settings.size() > 1
                            ? fmt::format(" This is run {}, and no other has more modules.", runs_.getNetworkRun())
                            : ""),
            drawNetwork(network));
    }

    void addPlots(std::string_view title, std::string_view noun, const PlotCards& cards, std::string note) {
        if (cards.html.empty()) return;
        if (study_.isRepeated())
            note += fmt::format("Each curve is the {} repetition of its setting. ",
                                study_.goals.selectsBest() ? "last" : "first");
        const auto settings = static_cast<std::size_t>(
            std::ranges::count_if(study_.settings, [](auto& each) { return each.findPlottedRun() != nullptr; }));
        if (settings < study_.settings.size()) {
            note += fmt::format("Only {} of the {} settings have curves here. ", settings, study_.settings.size());
        }
        addSection(title, note + noteLeftOut(cards.leftOut, fmt::format("further {}", noun)),
                   inCards(cards.html, "wide"), "plots");
    }

    const RunCollection& runs_;
    RunAccount account_;
    StudyResults study_;
    std::optional<Ranking> ranking_ = Ranking::tryToMake(study_);
    std::string lateness_ = renderLateness(study_);
    std::string links_;
    std::string sections_;
};

}  // namespace
}  // namespace detail

std::string renderReport(const RunCollection& runs) { return detail::ReportPage{runs}.render(); }

ReportFile::ReportFile(const std::string& path) : file_(std::make_unique<os::PendingFile>(path)) {}

ReportFile::~ReportFile() = default;

void ReportFile::write(const RunCollection& runs) {
    file_->append(renderReport(runs));
    file_->publish();
}

}  // namespace tickwork
