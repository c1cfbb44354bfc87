#pragma once

#include <tickwork/embedding/results.h>

#include <optional>
#include <string>

namespace tickwork::detail {

/// True if that .sca file is the complete one of this very run. `settingsId` is what computeSettingsId gives.
bool isCompleteFileOf(const std::string& path, const Config& run, const std::string& settingsId);

/// These two record what a file of Tickwork's holds. A line that makes no sense is an Error that names it.
void readScalarFile(const std::string& path, Results& results);
/// Gives the time of the latest sample.
std::optional<SimTime> readVectorFile(const std::string& path, Results& results);

}  // namespace tickwork::detail
