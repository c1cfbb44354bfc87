#pragma once

#include <tickwork/extension/event.h>

namespace tickwork {

/// Both give the next state of a running hash, which is the same in every version. That of an event covers its time,
/// priority, port and, if it can be encoded, message.
std::uint64_t hashText(std::uint64_t state, std::string_view text);
std::uint64_t hashEvent(std::uint64_t state, Event& event);

}  // namespace tickwork
