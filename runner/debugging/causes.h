#pragma once

#include <tickwork/config/config.h>

#include <cstdint>

namespace tickwork::detail {

/// Prints an event and its chain of causes. The cause of an event is the event in which it was scheduled.
void printCauses(const Config& config, std::uint64_t event);

}  // namespace tickwork::detail
