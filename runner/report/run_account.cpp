#include "run_account.h"

#include <algorithm>
#include <array>
#include <map>

#include "html.h"

namespace tickwork::detail {
namespace {

constexpr std::size_t mostListedRuns = 1000;
constexpr std::size_t mostQuotedMishaps = 5;
constexpr std::size_t mostOpenSettings = 12;

std::string describeMishap(const RunMishap& mishap) {
    constexpr std::string_view subject = "the run ";
    if (mishap.reason.starts_with("the run crashed")) return mishap.reason.substr(subject.size());
    constexpr std::array kinds{"cut short", "failed", "crashed"};
    return fmt::format("{}: {}", kinds.at(static_cast<std::size_t>(mishap.kind)), mishap.reason);
}

/// Items of a list that name each setting that lacks runs.
std::string listShortSettings(const StudyResults& study) {
    if (study.variables.empty()) return {};
    std::string items;
    std::size_t count = 0;
    for (const auto* settings : {&study.settings, &study.absentSettings}) {
        for (const StudySetting& setting : *settings) {
            if (setting.missingRuns == 0) continue;
            ++count;
            items += fmt::format("<li>{}: {} of {}</li>", escapeHtml(study.describe(setting)), setting.runs.size(),
                                 formatCount(setting.runs.size() + setting.missingRuns, "run"));
        }
    }
    if (count <= mostOpenSettings) return items;
    return fmt::format("<li><details><summary>{} lack runs</summary><ul>{}</ul></details></li>",
                       formatCount(count, "setting"), items);
}

}  // namespace

RunAccount::RunAccount(const RunCollection& runs)
    : runs_(runs),
      finished_(static_cast<std::size_t>(
          std::count_if(runs.getRuns().begin(), runs.getRuns().end(),
                        [&](const RunSummary& run) { return !runs.getMishaps().contains(run.runNumber); }))),
      planned_(std::max(runs.getPlanned(), finished_ + runs.getMishaps().size())) {}

std::size_t RunAccount::count(RunMishap::Kind kind) const {
    const auto& mishaps = runs_.getMishaps();
    return static_cast<std::size_t>(
        std::count_if(mishaps.begin(), mishaps.end(), [&](const auto& mishap) { return mishap.second.kind == kind; }));
}

std::string RunAccount::renderWarning(const StudyResults& study) const {
    if (finished_ == planned_) return {};
    std::string examples;
    std::size_t quoted = 0;
    for (const auto& [number, mishap] : runs_.getMishaps()) {
        if (++quoted > mostQuotedMishaps) break;
        examples += fmt::format("<li>Run {} {}</li>", number, escapeHtml(describeMishap(mishap)));
    }
    examples += listShortSettings(study);
    const char* effect = finished_ > 0             ? "The figures are from the finished runs alone."
                         : runs_.getRuns().empty() ? "There are no figures."
                                                   : "All figures here are partial.";
    return fmt::format(
        "<div class='warning' id='account'><b>This is incomplete.</b> Runs: {} planned, {} finished, {} cut short, {} "
        "failed, "
        "{} crashed, {} never started. {}<ul>{}</ul></div>\n",
        planned_, finished_, count(RunMishap::Kind::CutShort), count(RunMishap::Kind::Failed),
        count(RunMishap::Kind::Crashed), planned_ - finished_ - runs_.getMishaps().size(), effect, examples);
}

std::string RunAccount::renderList() const {
    std::map<std::size_t, const RunSummary*> started;
    for (const auto& mishap : runs_.getMishaps()) started[mishap.first] = nullptr;
    for (const RunSummary& run : runs_.getRuns()) started[run.runNumber] = &run;

    TableRows rows{{"run", "status"}};
    for (const Variable& variable : runs_.getConfig().iterationVariables()) {
        if (variable.name != "repetition") rows.front().push_back(variable.name);
    }
    rows.front().insert(rows.front().end(), {"repetition", "seed set", "end time"});
    for (const auto& [number, run] : started) {
        const auto mishap = runs_.getMishaps().find(number);
        const bool isFinished = mishap == runs_.getMishaps().end();
        if (rows.size() > (isFinished ? 1 : 2) * mostListedRuns) continue;
        std::vector<std::string> row{std::to_string(number), isFinished ? "finished" : describeMishap(mishap->second)};
        if (run != nullptr) {
            for (const Variable& variable : run->variables) row.push_back(variable.value);
            row.insert(row.end(), {run->repetition, run->seedSet, formatSpan(run->endTime.sinceEpoch(), 9)});
        }
        row.resize(rows.front().size());
        rows.push_back(std::move(row));
    }
    const std::size_t listed = rows.size() - 1;
    return fmt::format("<details><summary>{}{}</summary><figure>{}</figure></details>\n",
                       listed < started.size() ? fmt::format("{} of ", fmt::group_digits(listed)) : "",
                       formatCount(started.size(), "run"), renderHtmlTable(rows, rows.front().size()));
}

}  // namespace tickwork::detail
