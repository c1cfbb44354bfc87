#pragma once

#include <tickwork/config/config.h>

#include <string>

namespace tickwork::detail {

/// A checksum of whatever can change a section's results: its parameters, the options that do more than log, debug or
/// select runs and files, the data files that they draw from, and the build of the network's code. All runs of a
/// section have the same one, whatever the values of the iteration variables.
std::string computeSettingsId(const Config& run);

}  // namespace tickwork::detail
