#pragma once

#include <tickwork/config/study.h>

#include <optional>
#include <string>

#include "batch_options.h"
#include "run.h"

namespace tickwork::detail {

/// What a batch has decided about one of its runs. It is plain data, so that it can go to another program.
struct RunOrder {
    std::size_t runNumber = 0;
    bool isOnlyRun = false;
    bool isFirstRun = false;
    bool isTwin = false;  ///< See FilePlan.
    bool resumes = false;
    bool hashesResults = false;
    std::optional<RunSummary::Detail> summaryDetail = {};
};

/// `environment` needs only what concerns the process. What goes wrong is in the outcome.
RunOutcome performOrder(const RunOrder& order, const Study& study, const BatchOptions& options,
                        RunEnvironment environment);
/// The outcome of a run that has failed with this error.
RunOutcome makeFailure(const Study& study, std::size_t runNumber, std::string error);

}  // namespace tickwork::detail
