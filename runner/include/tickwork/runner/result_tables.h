#pragma once

#include <tickwork/runner/run_summary.h>

#include <span>
#include <string>

namespace tickwork {

// Tables for the console. Each ends with a newline, or is empty if there is nothing to show. A long one is cut, and
// says how much is left out.

/// The scalars of one run, a line for each statistic.
std::string formatStatistics(const ResultData& results);

/// Each scalar by iteration variable, as the mean and the 95% confidence interval over the repetitions. Partial runs
/// are counted and left out.
std::string formatStudyTable(std::span<const RunSummary> runs);

}  // namespace tickwork
