#pragma once

#include <tickwork/config/study.h>
#include <tickwork/runner/report.h>

#include <cstdio>
#include <fstream>
#include <optional>
#include <string>
#include <vector>

#include "batch_options.h"
#include "file_plan.h"
#include "repetition_plan.h"
#include "result_set.h"
#include "run.h"
#include "unused_keys.h"

namespace tickwork::detail {

/// Does the runs that the command line selects, and tells how they went.
ExitStatus runBatch(const BatchOptions& arguments, const IniDocument& document);

/// Throws unless the command line selects exactly one.
Config selectOneRun(const BatchOptions& arguments, const IniDocument& document);

/// The selected runs and the account of them. It leaves to others where a run is done: they call perform() in any
/// process, and bring the outcomes back in order. A position is a place in the selection. With `repeat-until` the
/// selection grows, round by round.
class Batch {
public:
    /// Throws if two runs would write the same file.
    Batch(const BatchOptions& arguments, const IniDocument& document);

    std::size_t size() const { return runNumbers_.size(); }
    /// The first position of the latest round.
    std::size_t getRoundStart() const { return roundStart_; }
    /// False if there are no runs in it.
    bool addRound(const std::vector<std::size_t>& runNumbers);
    bool repeatsARun() const { return repeatsARun_; }
    std::optional<Config> findConfig(std::size_t position) const { return findRun(study_, runNumbers_[position]); }

    /// Both give lines, all of which are the same in two programs exactly if they would do the same runs.
    std::vector<std::string> describeWork() const;
    std::vector<std::string> listChecksums() const;
    /// Call it before the first run, in each program that does some. Throws if another program is writing the section's
    /// files with other settings.
    void claimFiles();

    /// `environment` needs only what concerns the process: the members up to its group.
    RunOutcome perform(std::size_t position, RunEnvironment environment) const;
    RunOutcome makeFailure(std::size_t position, std::string error) const;
    RunOutcome makeCrash(std::size_t position, std::string error) const;

    // For the one process that has the console.

    void begin();
    /// Passes on what a run has printed, below a line that names the run.
    void printOutput(std::size_t position, std::FILE* stream, std::string_view text);
    void accept(std::size_t position, RunOutcome outcome);
    /// `underWay` is the sum of the fractions that the runs in progress have covered.
    void showProgress(std::size_t ended, double underWay, std::size_t failures);
    /// The runs that `repeat-until` still needs, once all outcomes so far have been accepted.
    std::vector<std::size_t> planRound();
    /// For a batch that an error keeps from concluding.
    void writeReport();
    ExitStatus conclude();

private:
    std::string describePosition(std::size_t position) const;
    std::optional<ResultPaths> findPaths(std::size_t position) const;
    void collect(std::size_t number, RunOutcome outcome);
    void printTally() const;

    const BatchOptions& arguments_;
    std::string section_;
    Study study_;
    std::vector<std::size_t> runNumbers_;
    bool repeatsARun_;
    FilePlan filePlan_;
    std::optional<ResultSet> resultSet_;
    std::optional<RepetitionPlan> repetitions_;
    std::size_t roundStart_ = 0;
    bool isStopped_ = false;

    Stopwatch stopwatch_;
    bool showsProgress_ = false;
    std::optional<ReportFile> report_;
    std::optional<std::size_t> lastToPrint_;
    bool isLineOpen_ = false;
    RunCollection summaries_;
    std::vector<bool> isSummarised_;
    UnusedKeyWarnings warnings_;
    std::size_t succeeded_ = 0;
    std::size_t interrupted_ = 0;
    std::size_t skipped_ = 0;
    std::vector<std::size_t> failedRuns_;
    std::vector<std::size_t> runsCutShort_;
    std::uint64_t events_ = 0;
    std::size_t fileCount_ = 0;
    std::string commonFolder_;
    std::ofstream fileList_;
};

}  // namespace tickwork::detail
