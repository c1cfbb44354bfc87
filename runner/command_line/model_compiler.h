#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace tickwork::detail {

/// True for a name that ends in .cpp, .cc or .cxx.
bool isModelSource(std::string_view file);

enum class BuildFor : std::uint8_t { Speed, Debugger };

/// Gives the path of a library made of these sources, and compiles only what has changed since an earlier call. The
/// variables CXX, CXXFLAGS and LDFLAGS mean what they do for make. The compiler writes its messages to standard error.
std::string compileModel(const std::vector<std::string>& sources, BuildFor purpose);

}  // namespace tickwork::detail
