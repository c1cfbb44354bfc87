#include "batch.h"

#include <dlfcn.h>
#include <tickwork/config/error.h>
#include <tickwork/config/input_cache.h>
#include <tickwork/runner/result_tables.h>
#include <tickwork/schedulers/process_group.h>

#include <algorithm>
#include <ctime>

#include "abnormal_exit.h"
#include "interruption.h"
#include "memory_reserve.h"
#include "precision.h"
#include "ranks.h"
#include "run_process.h"
#include "study_results.h"
#include "workers.h"

namespace tickwork::detail {
namespace {

const Option freshProcessOption{
    {.name = "fresh-process",
     .type = OptionType::Bool,
     .defaultValue = "true",
     .doc =
         "Whether each run of a study gets a process of its own. If not, some runs are repeated in one as a check."}};

void runRounds(Batch& batch) try {
    // A run that is listed twice would write the same files from two processes at once, so such a batch has one job.
    const std::size_t jobs = batch.getSelection().repeatsARun() ? 1 : batch.getOptions().jobs;
    const auto runRound = [&] { runOnWorkers(batch, std::min(jobs, batch.size() - batch.getRoundStart())); };
    runRound();
    while (batch.addRound(batch.planRound())) runRound();
    if (batch.addRepeats()) runRound();
} catch (const Error&) {
    // Write the report even so, or the user would take one from an earlier study for this study's.
    batch.writeReport();
    throw;
}

}  // namespace

ExitStatus runBatch(const BatchOptions& options, const IniDocument& document) {
    performOrderIfRestarted(options, document);
    Batch batch{options, document};
    catchInterruptions();
    catchCrashes();
    keepMemoryReserve();
    if (ProcessGroup::isLaunched()) {
        if (options.usesMpi && ProcessGroup::get().getSize() > 1) return runOnRanks(batch, ProcessGroup::get());
        if (!options.usesMpi && batch.size() > 0 && isForAllRanks(batch.getSelection(), 0)) {
            throw Error("this run spans the MPI ranks, so it cannot do without MPI; set parsim-transport = threads");
        }
    }

    batch.lockFiles();
    batch.begin();
    if (batch.size() == 1) {
        // A single run stays in this process, where a debugger or a profiler expects it.
        MonitorThread monitorThread;
        batch.accept(0, batch.perform(batch.makeOrder(0), {.monitorThread = monitorThread}));
    } else if (batch.size() > 1) {
        runRounds(batch);
    }
    return batch.conclude();
}

Batch::Batch(const BatchOptions& options, const IniDocument& document)
    : options_(options), selection_(options, document), filePlan_(selection_) {
    if (size() <= 1) return;
    // Work that is done here is not done again in each run's process.
    selection_.getStudy().parseCommonValues();
    ::tzset();
    survey_ = os::ForkSurvey::take();
    // A rank can initialise MPI only once, so a program that does so itself cannot be started again.
    const bool hasOwnMpi = ProcessGroup::isLaunched() && ::dlsym(RTLD_DEFAULT, "MPI_Init") != nullptr;
    restartsProgram_ = !survey_.canBeCopied() && !hasOwnMpi;
    const std::optional<Config>& first = selection_.getFirst();
    if (first && !*first->getBool(freshProcessOption) && !restartsProgram_) sharingCheck_.emplace(selection_);
}

bool Batch::addRound(const std::vector<std::size_t>& runNumbers) {
    roundStart_ = size();
    selection_.add(runNumbers);
    if (results_) results_->plan(selection_.getStudy(), runNumbers);
    return !runNumbers.empty();
}

bool Batch::addRepeats() {
    roundStart_ = size();
    if (sharingCheck_ && !isInterrupted()) repeatCount_ = sharingCheck_->chooseRepeats();
    return repeatCount_ > 0;
}

RunOrder Batch::makeOrder(std::size_t position) const {
    const bool isRepeat = position >= selection_.size();
    const std::size_t number =
        selection_.getRunNumbers()[isRepeat ? sharingCheck_->getPosition(position - selection_.size()) : position];
    RunOrder order{.runNumber = number,
                   .isOnlyRun = size() == 1,
                   .isFirstRun = position == 0,
                   .isTwin = filePlan_.isTwin(number),
                   .resumes = options_.resumes && !isRepeat,
                   .hashesResults = sharingCheck_.has_value()};
    if (size() > 1 && (!options_.isSilent || selection_.getPlanner() != nullptr)) {
        order.summaryDetail = RunSummary::Detail::Table;
    }
    if (options_.report) order.summaryDetail = RunSummary::Detail::Report;
    return order;
}

RunOutcome Batch::perform(const RunOrder& order, RunEnvironment environment) const {
    environment.resultSet = filePlan_.getResultSet();
    return performOrder(order, selection_.getStudy(), options_, std::move(environment));
}

RunOutcome Batch::makeCrash(std::size_t position, std::string error) const {
    RunOutcome outcome = makeFailure(selection_.getStudy(), makeOrder(position).runNumber, std::move(error));
    outcome.hasCrashed = true;
    return outcome;
}

void Batch::begin() {
    results_.emplace(options_, selection_);
    console_.emplace(options_, selection_);
}

void Batch::printOutput(std::size_t position, std::FILE* stream, std::string_view text) {
    if (position < selection_.size()) console_->printOutput(position, stream, text);
}

void Batch::showProgress(std::size_t ended, double underWay, std::size_t failures) {
    console_->showProgress(std::min(ended, selection_.size()), underWay, failures);
}

void Batch::accept(std::size_t position, RunOutcome outcome) {
    if (position >= selection_.size()) return sharingCheck_->addRepeat(position - selection_.size(), outcome);
    const std::size_t number = selection_.getRunNumbers()[position];
    console_->printOutcome(position, outcome);
    tally_.add(number, outcome);
    if (sharingCheck_) sharingCheck_->addRun(position, outcome);
    // The workers of later rounds are forked from this process, so they inherit the input files that it has read.
    if (selection_.getPlanner() != nullptr || sharingCheck_) InputCache::preload(outcome.cacheMisses);
    isStopped_ |= outcome.stopsBatch;
    results_->add(number, std::move(outcome));
}

std::vector<std::size_t> Batch::planRound() {
    RunPlanner* planner = selection_.getPlanner();
    if (planner == nullptr || isStopped_ || isInterrupted()) return {};
    return planner->takeNextRound(results_->getRuns());
}

ExitStatus Batch::conclude() {
    eraseStatusLine();
    filePlan_.unlock();
    if (sharingCheck_) sharingCheck_->conclude();
    const RunCollection& runs = results_->getRuns();
    if (size() > 1 && !options_.isSilent) {
        if (const std::string table = formatStudyTable(runs); !table.empty()) printText('\n' + table);
        printText('\n' + tally_.format(selection_.size(), console_->getElapsed()));
    }
    console_->conclude();
    if (size() > 1) {
        for (const std::string& shortfall : describeShortfalls(StudyResults{runs, 0})) printWarning(shortfall);
    }
    writeReport();
    if (RunPlanner* planner = selection_.getPlanner()) printText(planner->conclude(runs));
    return tally_.getStatus(selection_.size());
}

}  // namespace tickwork::detail
