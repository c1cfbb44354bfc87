#pragma once

#include <tickwork/runner/run_summary.h>

#include <optional>
#include <string>

// Modules that have one path in turn leave several scalars of one name under it. The files hold each; a table has
// room for one.

namespace tickwork::detail {

/// The scalars of a run, with those of one path and name made into one, and how many there were at most under each
/// such path. Nothing if no name is repeated.
std::optional<ResultData> combineRepeatedScalars(const ResultData& data, RunSummary::RepeatedPaths& paths);

/// Says which paths were combined, and how. Empty if none was.
std::string explainRepeatedPaths(const RunSummary::RepeatedPaths& paths);

}  // namespace tickwork::detail
