#pragma once

#include <tickwork/config/config.h>

#include <string>
#include <vector>

#include "exit_status.h"

namespace tickwork::detail {

/// Prints a line that names the run, a line for each event with its whole message, and one that says how it ended.
ExitStatus listEvents(const Config& config);

/// Runs two commands that list their events side by side, and prints the first event that differs. Succeeds if none
/// does, and neither run fails.
ExitStatus diffEventLists(const std::vector<std::string>& first, const std::vector<std::string>& second);

}  // namespace tickwork::detail
