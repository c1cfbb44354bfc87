#pragma once

#include <atomic>
#include <ctime>
#include <optional>
#include <string_view>

namespace tickwork {
class Simulation;
}

namespace tickwork::detail {

/// How soon the runs have been asked to end.
enum class Urgency { None, AfterEvent, AtOnce };

/// From now on, the signals that ask a process to end interrupt it instead, and with it all that are forked from it.
/// A second SIGINT or SIGTERM is for a handler that never returns: the runs in progress save what they can, and their
/// processes end with status 2. One more, some seconds later, waits for nothing.
/// The processes keep their common state in `shared`, or else in memory that this function allocates.
void catchInterruptions(std::atomic<Urgency>* shared = nullptr);

/// Makes this process treat every Ctrl-C as the first. A worker gets the same signals from the terminal as its parent,
/// and only the parent counts them.
void ignoreRepeatedInterruptions();

Urgency getUrgency();
inline bool isInterrupted() { return getUrgency() != Urgency::None; }

/// Halts the simulation if any process of the batch has been interrupted. After a second interruption, it saves the
/// results and exits. Call it at intervals, on a thread that does not run the model.
void followInterruptions();

/// While it exists, an interruption halts the simulation, also one that came before. So does the process's limit on
/// CPU time, as of `ulimit -t`, shortly before that would kill it. One may exist at a time.
class HaltOnInterruption {
public:
    explicit HaltOnInterruption(Simulation& simulation);
    HaltOnInterruption(const HaltOnInterruption&) = delete;
    HaltOnInterruption& operator=(const HaltOnInterruption&) = delete;
    ~HaltOnInterruption();

    /// Why it has halted the simulation, if it has.
    static std::optional<std::string_view> findReason();

private:
    std::optional<timer_t> cpuTimer_;
};

}  // namespace tickwork::detail
