#pragma once

namespace tickwork {
class Simulation;
}

namespace tickwork::detail {

/// From now on SIGINT, SIGTERM, SIGHUP and SIGPIPE interrupt the process where they would have ended it. A second
/// SIGINT or SIGTERM ends it at once with status 2, for a handler that never returns.
void catchInterruptions();

/// For a worker, which gets each Ctrl-C from the terminal and again from its parent, and ends when the parent does.
void ignoreRepeatedInterruptions();

bool isInterrupted();

/// While it exists, an interruption halts the simulation, also one that came before. One may exist at a time.
class HaltOnInterruption {
public:
    explicit HaltOnInterruption(Simulation& simulation);
    HaltOnInterruption(const HaltOnInterruption&) = delete;
    HaltOnInterruption& operator=(const HaltOnInterruption&) = delete;
    ~HaltOnInterruption();
};

}  // namespace tickwork::detail
