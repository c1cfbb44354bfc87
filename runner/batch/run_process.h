#pragma once

#include <atomic>
#include <functional>
#include <optional>
#include <string>

#include "abnormal_exit.h"
#include "batch.h"
#include "child.h"
#include "process.h"

namespace tickwork::detail {

/// The state of a run's process, for its parent to read. It lies in shared memory, and so survives a crash.
struct SharedRunState {
    static constexpr std::size_t noPosition = -1;

    std::atomic<std::size_t> position = noPosition;
    std::atomic<double> progress = 0;
    std::atomic<bool> hasTurn = false;
    std::atomic<bool> stopsBatch = false;
    std::atomic<bool> hasCacheMisses = false;
    std::atomic<std::size_t> outcomeSize = 0;  ///< Zero until the outcome is whole.
    FixedText crashMessage;
};

/// Where a run's process gets its work. All of these functions are called in that process.
struct RunSource {
    /// Gives the position of a run, or nothing if none is left.
    std::function<std::optional<std::size_t>()> takeFirst;
    /// With these two, the process may do further runs. `send` takes the outcome of each run but its last.
    std::function<std::optional<std::size_t>()> takeNext = {};
    std::function<void(const std::string&)> send = {};
    /// Called once the model's code is over, unless the run crashes.
    std::function<void()> endTurn = {};
};

/// Does runs in copies of the calling process, one copy at a time. The calling process never runs the model, so each
/// copy finds the model's globals as the program's start left them.
class RunProcesses {
public:
    /// `console` is the descriptor for warnings that cannot wait for the run's turn to print.
    RunProcesses(const Batch& batch, SharedRunState& state, int console)
        : batch_(batch), state_(state), console_(console) {}

    /// Makes a copy and waits for its end. Gives the bytes of its last RunOutcome, if it has taken a run.
    std::optional<std::string> perform(const RunSource& source);

private:
    void performInCopy(const RunSource& source);
    /// Starts the program anew for one run, and waits for it.
    RunOutcome performInNewProgram(std::size_t position, MonitorThread& monitorThread);

    const Batch& batch_;
    SharedRunState& state_;
    int console_;
    os::File outcome_ = os::File::createInMemory();
};

/// In a program that RunProcesses has started anew, does the run and ends the process. Elsewhere it does nothing.
void performOrderIfRestarted(const BatchOptions& options, const IniDocument& document);

}  // namespace tickwork::detail
