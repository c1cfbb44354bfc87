#pragma once

#include <tickwork/config/config.h>
#include <tickwork/model/time.h>

#include <cstdint>

// Each prints the modules with their state, their waiting processes and their pending events.
namespace tickwork::detail {

/// After all events up to and at that time.
void printStateAt(const Config& config, SimTime time);
/// Just before that event's handler.
void printStateBefore(const Config& config, std::uint64_t event);

}  // namespace tickwork::detail
