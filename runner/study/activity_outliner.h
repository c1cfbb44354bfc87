#pragma once

#include <tickwork/runner/run_summary.h>

namespace tickwork::detail {

/// Reads the activity log of a run, which must have its times. The file serves a run that --resume skips as well as one
/// that has just ended.
ActivityOutline outlineActivities(const std::string& path, std::optional<Picoseconds> startDate, const RunSummary& run);

}  // namespace tickwork::detail
