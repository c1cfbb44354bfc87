#pragma once

#include <optional>
#include <string>

namespace tickwork::os {

/// Loads a shared library for good. Gives the reason if that fails.
std::optional<std::string> loadLibrary(const std::string& path);

/// Bytes that differ between builds of the library that holds this address, or else of the program.
std::string findBuildId(const void* address);

}  // namespace tickwork::os
