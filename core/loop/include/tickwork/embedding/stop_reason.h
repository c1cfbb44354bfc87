#pragma once

#include <iosfwd>

namespace tickwork {

/// Why a stepping call returned.
enum class StopReason {
    Reached,  ///< It did what was asked.
    Idle,     ///< No event is left.
    Halted,   ///< Somebody called halt(). The next stepping call resumes.
    Limit,    ///< The limit on simulated, CPU or wall time.
    Ended,    ///< A module called endSimulation().
};

std::ostream& operator<<(std::ostream& out, StopReason reason);

}  // namespace tickwork
