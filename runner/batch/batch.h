#pragma once

#include "batch_console.h"
#include "batch_results.h"
#include "file_plan.h"
#include "fork_survey.h"
#include "run_order.h"
#include "run_tally.h"
#include "sharing_check.h"

namespace tickwork::detail {

/// Does the runs that the command line selects, and tells how they went.
ExitStatus runBatch(const BatchOptions& options, const IniDocument& document);

/// The runs of one command line, with their files, console output and results. The caller chooses which process does a
/// run: it calls perform() there, and passes the outcomes to accept() in the order of their positions. The positions
/// after those of the RunSelection are the repeats of the SharingCheck.
class Batch {
public:
    Batch(const BatchOptions& options, const IniDocument& document);

    const BatchOptions& getOptions() const { return options_; }
    const RunSelection& getSelection() const { return selection_; }
    const os::ForkSurvey& getForkSurvey() const { return survey_; }
    /// Whether each run needs a new start of the program, as a forked copy would not do.
    bool restartsProgram() const { return restartsProgram_; }
    /// Whether a process may go on to another run of this round.
    bool sharesProcesses() const { return sharingCheck_ && repeatCount_ == 0; }

    std::size_t size() const { return selection_.size() + repeatCount_; }
    /// The first position of the latest round.
    std::size_t getRoundStart() const { return roundStart_; }
    /// Appends these runs as a new round. Gives false if there are none.
    bool addRound(const std::vector<std::size_t>& runNumbers);
    /// Adds the round of the SharingCheck. False if there is nothing to check.
    bool addRepeats();

    void lockFiles() { filePlan_.lock(); }
    RunOrder makeOrder(std::size_t position) const;
    RunOutcome perform(const RunOrder& order, RunEnvironment environment) const;
    RunOutcome makeCrash(std::size_t position, std::string error) const;

    // The functions from here on are called only in the process that prints to the console.
    void begin();
    void printOutput(std::size_t position, std::FILE* stream, std::string_view text);
    void showProgress(std::size_t ended, double underWay, std::size_t failures);
    void accept(std::size_t position, RunOutcome outcome);
    /// The runs that the planner still needs, once all outcomes so far have been accepted.
    std::vector<std::size_t> planRound();
    /// Writes the report alone, when an error keeps the batch from reaching conclude().
    void writeReport() { results_->writeReport(); }
    ExitStatus conclude();

private:
    const BatchOptions& options_;
    RunSelection selection_;
    FilePlan filePlan_;
    os::ForkSurvey survey_;
    bool restartsProgram_ = false;
    std::optional<SharingCheck> sharingCheck_;
    std::size_t repeatCount_ = 0;
    std::size_t roundStart_ = 0;
    bool isStopped_ = false;
    RunTally tally_;
    std::optional<BatchResults> results_;  ///< This and `console_` are empty until begin().
    std::optional<BatchConsole> console_;
};

}  // namespace tickwork::detail
