#pragma once

#include <optional>
#include <string>
#include <vector>

namespace tickwork::os {

/// Loads a shared library for good. Gives the reason if that fails.
std::optional<std::string> loadLibrary(const std::string& path);

/// Bytes that differ between builds of the libraries that hold these addresses, and of those that they are linked with,
/// apart from the system's. An address that no library holds stands for the program.
std::string findBuildIds(const std::vector<const void*>& addresses);

}  // namespace tickwork::os
