#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "exit_status.h"
#include "repeats.h"

// Both serve the page of docs/view.md until the program is interrupted, and give its exit status. Port 0 is any.
namespace tickwork::view {

/// Reads the ini files with these entries on top. Gives the function that then does the run, as if there were no view,
/// and that returns its exit status.
using RunLoader = std::function<std::function<detail::ExitStatus()>(const std::vector<CommandLineEntry>&)>;

detail::ExitStatus viewRun(const ConfigLoader& loadConfig, const RunLoader& loadRun, std::uint16_t port);
detail::ExitStatus viewAttachedRun(const std::string& socketPath, std::uint16_t port);

}  // namespace tickwork::view
