#include "batch.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <tickwork/config/blame.h>
#include <tickwork/config/error.h>
#include <tickwork/config/input_cache.h>
#include <tickwork/runner/result_tables.h>
#include <tickwork/schedulers/process_group.h>

#include <algorithm>
#include <array>
#include <unordered_set>

#include "abnormal_exit.h"
#include "interruption.h"
#include "memory_reserve.h"
#include "precision.h"
#include "process.h"
#include "ranks.h"
#include "settings_id.h"
#include "study_results.h"
#include "workers.h"

namespace tickwork::detail {
namespace {

const Option configNameOption{{.name = "cmdenv-config-name",
                               .type = OptionType::String,
                               .doc = "The section to run if -c names none. Only in General."}};
const Option runsToExecuteOption{{.name = "cmdenv-runs-to-execute",
                                  .type = OptionType::String,
                                  .doc = "The runs to take if -r selects none. Only in General."}};
const Option stopBatchOption{{.name = "cmdenv-stop-batch-on-error",
                              .type = OptionType::Bool,
                              .defaultValue = "true",
                              .doc = "Whether a run that fails or crashes keeps further runs from starting."}};

/// Gives `use` the flag's value, or else that of the option which stands in for it.
auto useFlagOrOption(const std::optional<std::string>& flag, const IniDocument& document, const Option& option,
                     const auto& use) {
    if (flag) return use(*flag);
    const Config startup = Study::startupConfig(document);
    const std::string text = startup.getString(option).value_or("");
    return blameOption(startup, option, [&] { return use(text); });
}

std::string chooseSection(const BatchOptions& arguments, const IniDocument& document) {
    return useFlagOrOption(arguments.section, document, configNameOption, [&](const std::string& name) {
        if (name.empty()) return std::string{"General"};
        document.chain(name);  // Throws for an unknown name.
        return name;
    });
}

std::vector<std::size_t> chooseRuns(const BatchOptions& arguments, const IniDocument& document, const Study& study) {
    return useFlagOrOption(arguments.runFilter, document, runsToExecuteOption,
                           [&](const std::string& filter) { return study.select(filter); });
}

/// The longest folder that holds both, with its final slash.
std::string findCommonFolder(std::string_view a, std::string_view b) {
    const std::string_view common{a.begin(), std::mismatch(a.begin(), a.end(), b.begin(), b.end()).first};
    return std::string{common.substr(0, common.rfind('/') + 1)};
}

void runRounds(Batch& batch, std::size_t jobs) try {
    do {
        // A run that is listed twice must not meet itself at its files.
        runOnWorkers(batch, std::min(batch.repeatsARun() ? 1 : jobs, batch.size() - batch.getRoundStart()));
    } while (batch.addRound(batch.planRound()));
} catch (const Error&) {
    // An earlier report would pass for this study's.
    batch.writeReport();
    throw;
}

}  // namespace

Config selectOneRun(const BatchOptions& arguments, const IniDocument& document) {
    const Study study{document, chooseSection(arguments, document)};
    const std::vector<std::size_t> runs = chooseRuns(arguments, document, study);
    if (runs.size() == 1) return study.run(runs.front());
    throw Error(fmt::format("this needs one run, and {} are selected; choose one with -r", runs.size()));
}

ExitStatus runBatch(const BatchOptions& arguments, const IniDocument& document) {
    Batch batch{arguments, document};
    catchInterruptions();
    catchCrashes();
    keepMemoryReserve();
    if (ProcessGroup::isLaunched()) {
        if (arguments.usesMpi && ProcessGroup::get().getSize() > 1) return runOnRanks(batch, ProcessGroup::get());
        if (!arguments.usesMpi && batch.size() > 0 && isForAllRanks(batch, 0)) {
            throw Error("this run spans the MPI ranks, so it cannot do without MPI; set parsim-transport = threads");
        }
    }

    batch.claimFiles();
    batch.begin();
    if (batch.size() == 1) {
        // In this process, where a debugger or a profiler expects it.
        MonitorThread monitorThread;
        batch.accept(0, batch.perform(0, {.monitorThread = monitorThread}));
    } else if (batch.size() > 1) {
        runRounds(batch, arguments.jobs);
    }
    return batch.conclude();
}

Batch::Batch(const BatchOptions& arguments, const IniDocument& document)
    : arguments_(arguments),
      section_(chooseSection(arguments, document)),
      study_(document, section_),
      runNumbers_(chooseRuns(arguments, document, study_)),
      repeatsARun_(std::unordered_set<std::size_t>(runNumbers_.begin(), runNumbers_.end()).size() < size()),
      filePlan_(study_, runNumbers_),
      summaries_((size() > 0 ? findConfig(0) : std::nullopt).value_or(Config{})),
      isSummarised_(study_.runCount()) {
    if (StudyGoals{summaries_.getConfig()}.hasTargets())
        runNumbers_ = repetitions_.emplace(study_, runNumbers_).takeFirstRound();
    summaries_.plan(std::unordered_set<std::size_t>(runNumbers_.begin(), runNumbers_.end()).size());
}

std::vector<std::size_t> Batch::planRound() {
    return repetitions_ && !isStopped_ && !isInterrupted() ? repetitions_->takeNextRound(summaries_)
                                                           : std::vector<std::size_t>{};
}

bool Batch::addRound(const std::vector<std::size_t>& runNumbers) {
    roundStart_ = size();
    runNumbers_.insert(runNumbers_.end(), runNumbers.begin(), runNumbers.end());
    summaries_.plan(runNumbers.size());
    return !runNumbers.empty();
}

std::vector<std::string> Batch::describeWork() const {
    std::vector<std::string> lines{"the section " + section_, fmt::format("-r {}", fmt::join(runNumbers_, ",")),
                                   arguments_.report ? "--report" : "no --report", arguments_.isSilent ? "-s" : "no -s",
                                   arguments_.resumes ? "--resume" : "no --resume"};
    const std::optional<Config> first = size() > 0 ? findConfig(0) : std::nullopt;
    if (!first) return lines;
    for (const Entry& entry : first->entries()) {
        // These may differ from rank to rank: for a debugger, say, or a folder of the machine's own.
        const auto isOwn = [&](std::string_view start) { return entry.key.starts_with(start); };
        if (std::ranges::any_of(std::array{"cmdenv-", "debug-", "load-libs", "result-dir"}, isOwn)) continue;
        lines.push_back(fmt::format("{} = {}", entry.key, first->getCommonValue(entry)));
    }
    return lines;
}

std::vector<std::string> Batch::listChecksums() const {
    const std::optional<Config> first = size() > 0 ? findConfig(0) : std::nullopt;
    if (!first) return {};
    std::string values;
    for (std::size_t position = 0; position < size(); ++position) values += describePosition(position);
    return {"iteration values with the checksum " + formatChecksum(values),
            "settings, data and code with the checksum " + computeSettingsId(*first)};
}

std::optional<ResultPaths> Batch::findPaths(std::size_t position) const try {
    return ResultPaths{study_.run(runNumbers_[position]), filePlan_.getSuffix(runNumbers_[position])};
} catch (const Error&) {
    return std::nullopt;  // The run itself will report it.
}

/// A lone run claims them itself, as does one whose result-dir is not that of the first.
void Batch::claimFiles() {
    const std::optional<ResultPaths> first = size() > 1 ? findPaths(0) : std::nullopt;
    if (!first || !first->setFolder) return;
    resultSet_.emplace(*findConfig(0), *first, [this] {
        std::vector<ResultPaths> all;
        for (std::size_t position = 0; position < size(); ++position) {
            if (std::optional<ResultPaths> paths = findPaths(position)) all.push_back(std::move(*paths));
        }
        return all;
    });
}

RunOutcome Batch::perform(std::size_t position, RunEnvironment environment) const try {
    const bool isLeader = environment.group == nullptr || environment.group->getRank() == 0;
    environment.isAlone = size() == 1 && isLeader;
    environment.fileSuffix = filePlan_.getSuffix(runNumbers_[position]);
    environment.resultSet = resultSet_ ? &*resultSet_ : nullptr;
    environment.command = arguments_.commandOfOneRun;
    environment.resumes = arguments_.resumes;
    environment.isSilent = arguments_.isSilent;
    environment.warnsEarly = position == 0 && isLeader;
    if (size() > 1 && (!arguments_.isSilent || repetitions_)) environment.summaryDetail = RunSummary::Detail::Table;
    if (arguments_.report) environment.summaryDetail = RunSummary::Detail::Report;

    const Config config = study_.run(runNumbers_[position]);
    const bool stopsOnError = *config.getBool(stopBatchOption);
    RunOutcome outcome = performRun(config, environment);
    outcome.stopsBatch = outcome.status == ExitStatus::Failure
                             ? stopsOnError
                             : outcome.status != ExitStatus::Success && !outcome.limitReached;
    return outcome;
} catch (const std::exception& error) {
    return makeFailure(position, describeError(error));
}

RunOutcome Batch::makeFailure(std::size_t position, std::string error) const {
    RunOutcome outcome;
    outcome.status = ExitStatus::Failure;
    outcome.errors.push_back(std::move(error));
    try {
        outcome.stopsBatch = *study_.run(runNumbers_[position]).getBool(stopBatchOption);
    } catch (const Error&) {
        outcome.stopsBatch = true;
    }
    return outcome;
}

RunOutcome Batch::makeCrash(std::size_t position, std::string error) const {
    RunOutcome outcome = makeFailure(position, std::move(error));
    outcome.hasCrashed = true;
    return outcome;
}

void Batch::begin() {
    if (arguments_.fileList) fileList_.open(*arguments_.fileList);
    if (!fileList_) os::failTo(fmt::format("write '{}'", *arguments_.fileList), errno);
    if (arguments_.report) {
        // Only the report reads it, and a mistake that came to light then would cost the page.
        summaries_.getConfig().getString(options::description);
        report_.emplace(*arguments_.report);
    }
    if (arguments_.isSilent || size() == 1) return;
    showsProgress_ = canShowStatusLine();
    printText(size() == 0 ? fmt::format("No run of [{}] is selected\n", section_)
                          : fmt::format("Running {} of [{}]{}\n", formatCount(size(), "run"), section_,
                                        repetitions_ ? ", and more as repeat-until needs" : ""));
}

std::string Batch::describePosition(std::size_t position) const {
    const std::optional<Config> config = findConfig(position);
    return config ? describeRun(*config) : fmt::format("[{}] run {}", section_, runNumbers_[position]);
}

void Batch::printOutput(std::size_t position, std::FILE* stream, std::string_view text) {
    if (text.empty()) return;
    if (std::exchange(lastToPrint_, position) != position && !arguments_.isSilent) {
        printText(fmt::format("\n--- {}\n", describePosition(position)));
    }
    stream == stdout ? printText(text) : printAside(text);
    if (stream == stdout) isLineOpen_ = !text.ends_with('\n');
}

void Batch::accept(std::size_t position, RunOutcome outcome) {
    if (std::exchange(isLineOpen_, false)) printText("\n");
    const std::size_t number = runNumbers_[position];
    for (const std::string& path : outcome.paths) {
        if (fileList_.is_open() && !(fileList_ << path << '\0' << std::flush)) os::failTo("write the file list", errno);
        commonFolder_ = findCommonFolder(fileCount_++ == 0 ? path : commonFolder_, path);
        if (size() > 1 || arguments_.isSilent) continue;
        printText(fmt::format("Wrote {}{}\n", path, outcome.status == ExitStatus::Success ? "" : " (partial)"));
    }
    for (const std::string& error : outcome.errors) {
        printError(size() == 1 ? error : fmt::format("{}: {}", describePosition(position), error));
    }
    if (outcome.status == ExitStatus::Failure) {
        failedRuns_.push_back(number);
        if (size() > 1) printAside(fmt::format("  To repeat it alone: {} -r {}\n", arguments_.commandOfOneRun, number));
    } else if (outcome.limitReached) {
        runsCutShort_.push_back(number);
        printWarning(fmt::format("{} was cut short, so its results are partial: {}", describePosition(position),
                                 *outcome.limitReached));
    }
    succeeded_ += outcome.status == ExitStatus::Success ? 1 : 0;
    interrupted_ += outcome.status == ExitStatus::Interrupted && !outcome.limitReached ? 1 : 0;
    events_ += outcome.events;
    skipped_ += outcome.wasSkipped ? 1 : 0;
    if (outcome.wasSkipped && size() == 1 && !arguments_.isSilent)
        printText(describePosition(position) + " is complete already\n");
    warnings_.skip(outcome.warnedPlaces);
    if (outcome.status == ExitStatus::Success) warnings_.addRun(outcome.unusedKeys);
    isStopped_ = isStopped_ || outcome.stopsBatch;
    // The same run twice would pass for two repetitions, and narrow the confidence interval.
    if (!isSummarised_[number]) collect(number, std::move(outcome));
}

void Batch::collect(std::size_t number, RunOutcome outcome) {
    isSummarised_[number] = true;
    if (outcome.status == ExitStatus::Failure) {
        const auto kind = outcome.hasCrashed ? RunMishap::Kind::Crashed : RunMishap::Kind::Failed;
        summaries_.addMishap(number, {kind, outcome.errors.front()});
    }
    if (outcome.summary) summaries_.add(std::move(*outcome.summary));
}

void Batch::showProgress(std::size_t ended, double underWay, std::size_t failures) {
    os::flushOutput();
    const Seconds elapsed = stopwatch_.read();
    if (isLineOpen_) return;
    if (elapsed >= earlyWarningDelay) warnings_.print(false);
    if (!showsProgress_) return;
    const double fraction = (static_cast<double>(ended) + underWay) / static_cast<double>(size());
    showStatusLine(fmt::format("{}, {} of {}{}", formatProgress(fraction, elapsed), fmt::group_digits(ended),
                               formatCount(size(), "run"), failures > 0 ? fmt::format(", {} failed", failures) : ""));
}

void Batch::printTally() const {
    if (const std::string table = formatStudyTable(summaries_); !table.empty()) printText('\n' + table);
    const Seconds elapsed = stopwatch_.read();
    printText(fmt::format("\n{} of {} finished in {}: {}, {}\n", fmt::group_digits(succeeded_),
                          formatCount(size(), "run"), formatWallTime(elapsed), formatCount(events_, "event"),
                          formatEventRate(events_, elapsed)));
    if (skipped_ > 0) printText(fmt::format("Complete already: {}\n", formatCount(skipped_, "run")));
    if (!failedRuns_.empty()) printText(fmt::format("Failed: -r {}\n", fmt::join(failedRuns_, ",")));
    if (!runsCutShort_.empty()) printText(fmt::format("Cut short by a limit: -r {}\n", fmt::join(runsCutShort_, ",")));
    if (interrupted_ > 0) printText(fmt::format("Interrupted: {}\n", formatCount(interrupted_, "run")));
    if (const std::size_t rest = size() - succeeded_ - interrupted_ - failedRuns_.size() - runsCutShort_.size();
        rest > 0) {
        const bool isForError = !failedRuns_.empty() && !isInterrupted();
        printText(fmt::format("Not started: {}{}\n", formatCount(rest, "run"),
                              isForError ? "; --cmdenv-stop-batch-on-error=false goes on after a failure" : ""));
    }
    if (fileCount_ == 0) return;
    printText(fmt::format("Wrote {}{}{}\n", formatCount(fileCount_, "file"), commonFolder_.empty() ? "" : " in ",
                          commonFolder_));
}

void Batch::writeReport() {
    // If no run got as far as its first event, an earlier report stays.
    const auto isCrash = [](const auto& mishap) { return mishap.second.kind == RunMishap::Kind::Crashed; };
    if (report_ && (succeeded_ > 0 || events_ > 0 || std::ranges::any_of(summaries_.getMishaps(), isCrash))) {
        report_->write(summaries_);
        if (!arguments_.isSilent) printText(fmt::format("Wrote the report {}\n", *arguments_.report));
    }
}

ExitStatus Batch::conclude() {
    eraseStatusLine();
    resultSet_.reset();
    if (size() > 1 && !arguments_.isSilent) printTally();
    warnings_.print(true);
    if (size() > 1) {
        for (const std::string& shortfall : describeShortfalls(StudyResults{summaries_, 0})) printWarning(shortfall);
    }
    writeReport();
    if (succeeded_ == size()) return ExitStatus::Success;
    const bool isOnlyCutShort = failedRuns_.empty() && (interrupted_ > 0 || !runsCutShort_.empty());
    return isInterrupted() || isOnlyCutShort ? ExitStatus::Interrupted : ExitStatus::Failure;
}

}  // namespace tickwork::detail
