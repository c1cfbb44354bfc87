#pragma once

#include <tickwork/embedding/results.h>

#include <optional>
#include <string>

namespace tickwork::detail {

struct ResultPaths;

enum class StoredRun {
    Complete,  ///< Every file that is asked for is whole, and comes from this very run.
    Outdated,  ///< The run has read a file that has changed since.
    Incomplete,
};

/// `settingsId` is what computeSettingsId gives.
StoredRun judgeStoredRun(const ResultPaths& paths, const Config& run, const std::string& settingsId);

/// These two record what a file of Tickwork's holds. A line that makes no sense is an Error that names it.
void readScalarFile(const std::string& path, Results& results);
/// Gives the time of the latest sample.
std::optional<SimTime> readVectorFile(const std::string& path, Results& results);

}  // namespace tickwork::detail
