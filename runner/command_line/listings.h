#pragma once

#include <string_view>

namespace tickwork::detail {

/// Answers `--list`: the classes and options that the program and its libraries have registered.
void printListing(std::string_view topic);

}  // namespace tickwork::detail
