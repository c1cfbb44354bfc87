#pragma once

#include <cstdio>
#include <fstream>
#include <optional>
#include <string_view>

#include "console.h"
#include "outcome.h"
#include "run_selection.h"

namespace tickwork::detail {

/// Tells the user how a batch goes: its progress, and each run's output, errors and files.
class BatchConsole {
public:
    BatchConsole(const BatchOptions& options, const RunSelection& selection);

    /// Passes on what a run has printed, below a line that names the run.
    void printOutput(std::size_t position, std::FILE* stream, std::string_view text);
    void printOutcome(std::size_t position, const RunOutcome& outcome);
    /// `underWay` is the sum of the fractions that the runs in progress have covered.
    void showProgress(std::size_t ended, double underWay, std::size_t failures);
    /// Warns of the keys that no run has used.
    void conclude() { warnings_.print(true); }
    Seconds getElapsed() const { return stopwatch_.read(); }

private:
    const BatchOptions& options_;
    const RunSelection& selection_;
    Stopwatch stopwatch_;
    bool showsProgress_ = false;
    std::optional<std::size_t> lastToPrint_;
    bool isLineOpen_ = false;
    UnusedKeyWarnings warnings_;
    std::ofstream fileList_;
};

}  // namespace tickwork::detail
