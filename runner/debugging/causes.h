#pragma once

#include <tickwork/config/config.h>

#include <cstdint>

namespace tickwork::detail {

/// Prints an event, the one in which it was scheduled, the one in which that was, and so on.
void printCauses(const Config& config, std::uint64_t event);

}  // namespace tickwork::detail
