#include "run.h"

#include <tickwork/detail/handler.h>
#include <tickwork/embedding/results.h>
#include <tickwork/embedding/simulation.h>
#include <tickwork/extension/checkpoints.h>
#include <tickwork/extension/outside_input.h>
#include <tickwork/extension/pending_file.h>
#include <tickwork/extension/scheduler.h>
#include <tickwork/model/deadlock.h>
#include <tickwork/model/registry.h>
#include <tickwork/runner/result_files.h>
#include <tickwork/runner/result_tables.h>
#include <tickwork/schedulers/process_group.h>
#include <tickwork/schedulers/replay_scheduler.h>

#include <algorithm>
#include <filesystem>

#include "crash_handler.h"
#include "debug_aids.h"
#include "derived_results.h"
#include "interruption.h"
#include "memory_reserve.h"
#include "process.h"
#include "ranks.h"
#include "result_paths.h"
#include "resuming.h"
#include "run_monitor.h"
#include "session.h"
#include "sharing_check.h"
#include "study_results.h"
#include "unused_keys.h"

namespace tickwork::detail {
namespace {

class Run {
public:
    Run(const Config& config, const RunEnvironment& environment) : config_(config), environment_(environment) {}

    RunOutcome perform() &&;

private:
    /// Runs one step, whose failure must not keep the later ones from saving what they can.
    bool attempt(const std::function<void()>& step);
    void prepare();
    void simulate();
    void conclude();
    /// Saves the partial results when the process crashes or exits during the run.
    void commitAfterCrash();
    void closeOutput();
    /// Prints to the run's output and, if that is a file, later to the console too.
    void narrate(const std::string& text);
    std::string describeStart() const;
    std::string describeEnd() const;

    const Config& config_;
    const RunEnvironment& environment_;
    bool isNarrated_ = false;
    RunOutcome outcome_;
    Seconds wallTime_{};
    std::optional<os::PendingFile> outputFile_;
    std::optional<std::string> deadlock_;
    std::optional<std::string> activityLog_;
    std::string narration_;
    std::optional<os::Redirection> redirection_;
    std::optional<Simulation> simulation_;
    std::optional<DerivedResults> derived_;
    std::optional<RunSummarizer> summarizer_;
    std::optional<ResultHasher> hasher_;
    std::optional<ResultFiles> files_;
    std::optional<DebugAids> aids_;
    std::unique_ptr<control::Session> session_;
};

RunOutcome Run::perform() && {
    const auto prepareEverywhere = [this] {
        failTogether(environment_.group, [this] { simulation_.emplace(config_); });
        if (prepareToResume(*simulation_, environment_)) {
            outcome_ = recallRun(*simulation_, environment_);
        } else {
            failTogether(environment_.group, [this] { prepare(); });
        }
    };
    if (attempt(prepareEverywhere) && !outcome_.wasSkipped) {
        attempt([this] { simulate(); });
        attempt([this] { conclude(); });
    }
    if (session_) attempt([this] { session_->conclude(outcome_.errors, outcome_.paths); });
    session_.reset();
    aids_.reset();
    files_.reset();
    hasher_.reset();
    summarizer_.reset();
    {
        const DestructionWatch watch{config_, environment_};
        simulation_.reset();
    }
    if (redirection_) closeOutput();
    return std::move(outcome_);
}

void Run::closeOutput() {
    for (const std::string& error : outcome_.errors) printText(fmt::format("Error: {}\n", error));
    attempt(checkOutput);
    redirection_.reset();
    // If the run could not start, its output gets its final name only where no earlier run's file would be lost.
    if (::access(outputFile_->getTarget().c_str(), F_OK) != 0) attempt([this] { outputFile_->publish(); });
    if (outputFile_->isPublished()) outcome_.paths.push_back(outputFile_->getPath());
    if (environment_.isAlone && !environment_.isSilent) printText(narration_);
}

bool Run::attempt(const std::function<void()>& step) try {
    step();
    return true;
} catch (const std::exception& error) {
    releaseMemoryReserve();
    const char* message = describeError(error);
    // A write error is thrown during the run and again by the commit. Report it once.
    const auto isSame = [&](const std::string& known) { return known.find(message) != std::string::npos; };
    if (std::none_of(outcome_.errors.begin(), outcome_.errors.end(), isSame)) outcome_.errors.emplace_back(message);
    outcome_.status = ExitStatus::Failure;
    if (simulation_) simulation_->getResults().markPartial(message);
    return false;
}

void Run::prepare() {
    Simulation& simulation = *simulation_;
    aids_.emplace(simulation, environment_.group, environment_.isAlone);
    session_ = control::Session::openIfAsked(simulation, environment_.isAlone && environment_.group == nullptr);
    if (!session_) simulation.getCheckpoints().forgoSaving();
    if (!environment_.isLeader()) return;
    const std::string suffix = findFileSuffix(simulation, environment_);
    const ResultPaths paths{config_, suffix};
    if (environment_.group != nullptr && environment_.group->getSize() > 1 && (paths.trace || paths.activities)) {
        throw Error(
            fmt::format("{} would miss the events of the other MPI ranks; use parsim-transport = threads for it",
                        paths.trace ? "record-trace" : "record-activities"));
    }
    activityLog_ = paths.activities;
    derived_.emplace(config_);
    if (environment_.summaryDetail) summarizer_.emplace(simulation, *environment_.summaryDetail);
    if (environment_.hashesResults) hasher_.emplace(simulation);
    files_.emplace(simulation, suffix, environment_.resultSet);
    if (paths.output) {
        redirection_.emplace(stdout, outputFile_.emplace(*paths.output).getDescriptor());
        printText(fmt::format("Run {} of {}, with seed set {}\n", files_->getRunId(), config_.variable("datetime"),
                              config_.variable("seedset")));
    }
    isNarrated_ = outputFile_ || (environment_.isAlone && !environment_.isSilent);
}

void Run::simulate() {
    Simulation& simulation = *simulation_;
    CrashHandler crashHandler{simulation, environment_, [this] { commitAfterCrash(); }};
    const HaltOnInterruption haltOnInterruption{simulation};
    // One of several processes cannot tell whether a module of another has used a key, so it only warns.
    std::optional<CommandLineKeyCheck> keyCheck;
    if (environment_.group == nullptr) keyCheck.emplace(simulation);

    simulation.build();
    if (isNarrated_) narrate(describeStart());
    if (const auto limit = simulation.getTimeLimit();
        environment_.isLeader() && limit && simulation.getWarmupEnd() > *limit) {
        printWarning("warmup-period is longer than sim-time-limit, so the statistics will be empty");
    }
    crashHandler.enter(CrashHandler::Stage::Initialising);
    if (session_) session_->serveUntilStart();
    simulation.initialize();
    if (const auto& source = simulation.getCheckpoints().getSource(); source && isNarrated_) {
        narrate(fmt::format("Going on from {} at t={}\n", *source, simulation.getTime()));
    }
    // The output file gets its final name now, so that the user can follow it while it grows.
    if (outputFile_) outputFile_->publish();
    aids_->start();
    crashHandler.enter(CrashHandler::Stage::Running);
    const RunMonitor monitor{simulation, environment_, outcome_.warnedPlaces};
    const Stopwatch stopwatch;
    const StopReason reason = [&] {
        const Finally measure{[&] { wallTime_ = stopwatch.read(); }};
        return session_ ? session_->run() : simulation.run();
    }();
    eraseStatusLine();
    if (const auto cause = HaltOnInterruption::findReason(); cause && reason == StopReason::Halted) {
        simulation.getResults().markPartial(std::string{*cause});
    }
    Checkpoints& checkpoints = simulation.getCheckpoints();
    if (reason == StopReason::Halted && checkpoints.areOn() && (!session_ || isInterrupted()))
        attempt([&] { checkpoints.saveLatest(); });
    if (checkpoints.hasSavedAtStop() && isNarrated_)
        narrate(fmt::format("Saved {}; --resume goes on from there\n", checkpoints.getLatestFile()));
    if (reason == StopReason::Idle || reason == StopReason::Limit) deadlock_ = findDeadlock(*simulation.getNetwork());
    crashHandler.enter(CrashHandler::Stage::Finishing);
    simulation.finish();
    if (simulation.getResults().isPartial()) {
        if (outcome_.status == ExitStatus::Success) outcome_.status = ExitStatus::Interrupted;
        const bool isLimit = reason == StopReason::Limit || (HaltOnInterruption::findReason() && !isInterrupted());
        if (isLimit) outcome_.limitReached = simulation.getResults().getData().partialReason;
    } else {
        outcome_.unusedKeys = listUnusedKeys(simulation);
    }
}

void Run::commitAfterCrash() {
    if (!environment_.isLeader()) return;
    files_->commit();
    if (environment_.isSilent) return;
    for (const std::string& path : files_->getPaths()) printAside(fmt::format("Wrote {} (partial)\n", path));
}

void Run::conclude() {
    if (!environment_.isLeader()) return;
    Simulation& simulation = *simulation_;
    // Modules record their statistics in finish(), which has not run if an error was thrown outside the simulation.
    attempt([&] { simulation.finish(); });
    outcome_.events = simulation.getEventNumber();
    const bool hasBegun = outcome_.events > 0 || !simulation.getResults().getData().modules.empty();
    if (outcome_.status == ExitStatus::Failure && !hasBegun) return;

    if (!simulation.getResults().isPartial()) {
        attempt([&] { derived_->record(simulation.getResults(), simulation.getNetwork()->getFullPath()); });
    }
    attempt([this] { files_->commit(); });
    outcome_.paths = files_->getPaths();
    if (const auto recording = findRecordingPath(config_); recording && !simulation.getOutsideInput().isReplaced()) {
        if (std::filesystem::is_regular_file(*recording)) outcome_.paths.push_back(*recording);
    }
    if (hasher_) outcome_.resultHash = hasher_->computeHash();
    // A partial run may have written its log under a ".partial" name. The usual name then holds an earlier run's log.
    if (summarizer_ && activityLog_ && std::ranges::count(outcome_.paths, *activityLog_) > 0)
        summarizer_->setActivityLog(*activityLog_);
    if (summarizer_) outcome_.summary = summarizer_->summarize();
    if (isNarrated_) narrate(describeEnd());
    if (deadlock_ && !isNarrated_ && !environment_.isSilent)
        narrate(fmt::format("{}: {}\n", describeRun(config_), *deadlock_));
    if (const std::string summary = simulation.getScheduler()->getSummary(); !summary.empty()) {
        if (isNarrated_ || !environment_.isSilent) narrate(summary.ends_with('\n') ? summary : summary + '\n');
    }
    narrate(aids_->conclude());
    if (outcome_.status == ExitStatus::Failure && outcome_.events == 0) return;
    if (const auto fingerprint = simulation.getFingerprint()) narrate(fmt::format("Fingerprint: {}\n", *fingerprint));
}

void Run::narrate(const std::string& text) {
    printText(text);
    os::flushOutput();
    if (redirection_) narration_ += text;
}

std::string Run::describeStart() const {
    const Scheduler& scheduler = *simulation_->getScheduler();
    const std::string name = scheduler.getClassName();
    const std::string settings = scheduler.str();
    return fmt::format("Running {} on network {}\nScheduler: {}{}\n", describeRun(config_),
                       simulation_->getNetwork()->getName(), getLastNamePart(name),
                       settings.empty() ? "" : fmt::format(" ({})", settings));
}

std::string Run::describeEnd() const {
    const std::string_view reason = outcome_.status == ExitStatus::Success   ? simulation_->describeStop()
                                    : outcome_.status == ExitStatus::Failure ? std::string_view{"error"}
                                    : outcome_.limitReached                  ? std::string_view{*outcome_.limitReached}
                                                                             : "interrupted";
    std::string text = fmt::format(
        "Stopped at t={}: {}\n{} in {}, {}\n", config_.formatTime(simulation_->getTime().ticks()), reason,
        formatCount(outcome_.events, "event"), formatWallTime(wallTime_), formatEventRate(outcome_.events, wallTime_));
    if (deadlock_) text += *deadlock_ + '\n';
    const std::string statistics = formatStatistics(simulation_->getResults().getData(), config_);
    return statistics.empty() ? text : fmt::format("{}\n{}\n", text, statistics);
}

}  // namespace

RunOutcome performRun(const Config& config, const RunEnvironment& environment) {
    return Run{config, environment}.perform();
}

}  // namespace tickwork::detail
