#pragma once

#include <tickwork/extension/event.h>

namespace tickwork {

/// Both functions give the next state of a running hash, which is the same in every version of Tickwork. The hash of an
/// event covers its time, its priority, its port and, if that can be encoded, its message.
std::uint64_t hashText(std::uint64_t state, std::string_view text);
std::uint64_t hashEvent(std::uint64_t state, Event& event);

}  // namespace tickwork
