#pragma once

#include <tickwork/runner/report.h>

#include <optional>
#include <vector>

#include "outcome.h"
#include "run_selection.h"

namespace tickwork::detail {

/// Gathers the runs' summaries for the planner, the table and the report.
class BatchResults {
public:
    /// Opens the report, if one is asked for, so that a path that cannot be written fails before any run.
    BatchResults(const BatchOptions& options, const RunSelection& selection);

    void plan(const Study& study, const std::vector<std::size_t>& runNumbers) { runs_.plan(study, runNumbers); }
    void add(std::size_t runNumber, RunOutcome outcome);
    const RunCollection& getRuns() const { return runs_; }
    /// If no run got as far as its first event, an earlier report stays.
    void writeReport();

private:
    const BatchOptions& options_;
    RunCollection runs_;
    std::vector<bool> isAdded_;  ///< By run number.
    bool hasAnyRunBegun_ = false;
    std::optional<ReportFile> report_;
};

}  // namespace tickwork::detail
