#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <optional>
#include <string>

#include "abnormal_exit.h"
#include "process.h"

namespace tickwork::detail {

class Batch;

/// What a run's process shows of itself. It lies in shared memory, and so can still be read after a crash.
struct SharedRunState {
    static constexpr std::size_t noPosition = -1;

    std::atomic<std::size_t> position = noPosition;
    std::atomic<double> progress = 0;
    std::atomic<bool> hasTurn = false;
    std::atomic<bool> stopsBatch = false;
    std::atomic<std::size_t> outcomeSize = 0;  ///< Zero until the outcome is whole.
    FixedText crashMessage;
};

/// Does runs, one at a time, each in a copy of the calling process. That process never runs the model, so every run
/// finds the model's globals as the program's start left them.
class FreshProcesses {
public:
    /// `console` is the descriptor for warnings that cannot wait for the run's turn to print.
    FreshProcesses(const Batch& batch, SharedRunState& state, int console)
        : batch_(batch), state_(state), console_(console) {}

    /// `takeRun` is called in the new process, and gives the position of a run or nothing. `endRun` is called there
    /// once the model's code is over, unless the run crashes. Gives the bytes of the RunOutcome, if a run was taken.
    std::optional<std::string> perform(const std::function<std::optional<std::size_t>()>& takeRun,
                                       const std::function<void()>& endRun = {});

private:
    void performHere(const std::function<std::optional<std::size_t>()>& takeRun, const std::function<void()>& endRun);

    const Batch& batch_;
    SharedRunState& state_;
    int console_;
    os::File outcome_ = os::File::createInMemory();
};

}  // namespace tickwork::detail
