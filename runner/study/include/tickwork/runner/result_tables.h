#pragma once

#include <tickwork/runner/run_collection.h>

#include <string>

namespace tickwork {

// Tables for the console. Each ends with a newline, or is empty if there is nothing to show. A long one is cut, and
// says how much is left out.

/// The scalars of one run, a line for each statistic. The configuration's `summary-results` chooses among them.
std::string formatStatistics(const ResultData& results, const Config& config = {});

/// Each scalar by iteration variable, as the mean and the 95% confidence interval over the repetitions, in the
/// order of their ranks under `select-best`; then the
/// differences that `compare` asks for, and advice on the warm-up. Partial runs are counted and left out.
std::string formatStudyTable(const RunCollection& runs);

}  // namespace tickwork
