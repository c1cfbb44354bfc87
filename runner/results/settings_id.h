#pragma once

#include <tickwork/config/config.h>
#include <tickwork/config/input_cache.h>

#include <string>
#include <vector>

namespace tickwork {
class Simulation;
}

namespace tickwork::detail {

/// A checksum of whatever can change a section's results: its parameters, the options that do more than log, debug or
/// select runs and files, the data files that they draw from, and the build of the model and of Tickwork. All runs of a
/// section have the same one, whatever the values of the iteration variables.
std::string computeSettingsId(const Config& run);

/// The files that shape this run's results and that its options name, such as the checkpoint of `restore-from`.
std::vector<InputFile> listFilesOfOptions(Simulation& simulation);

}  // namespace tickwork::detail
