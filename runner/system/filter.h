#pragma once

#include <chrono>
#include <string>
#include <string_view>
#include <vector>

namespace tickwork::os {

/// Turns this process into a program from PATH, with no shell. Throws if that cannot be started. The program is the
/// first word of the command, unless one is given.
[[noreturn]] void replaceProcess(std::vector<std::string> command, const char* program = nullptr);

/// Runs a program from PATH, with no shell, and gives what it writes to standard output. Throws if it cannot be
/// started, fails or exceeds the timeout. The error quotes what it wrote to standard error.
std::string runFilter(std::vector<std::string> command, std::string_view input, std::chrono::seconds timeout);

}  // namespace tickwork::os
