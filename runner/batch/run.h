#pragma once

#include <tickwork/config/config.h>
#include <unistd.h>

#include <atomic>
#include <optional>
#include <string>

#include "console.h"
#include "monitor_thread.h"
#include "outcome.h"

namespace tickwork {
class ProcessGroup;
}

namespace tickwork::detail {

class FixedText;
class ResultSet;

/// Work that has gone on for this long is worth a warning about keys that may yet turn out to be used.
inline constexpr Seconds earlyWarningDelay{1};

/// The circumstances of a run.
struct RunEnvironment {
    MonitorThread& monitorThread;
    /// Where the run keeps the fraction of its time limit that it has covered.
    std::atomic<double>* progress = nullptr;
    /// Takes the error of a run whose process ends under it, for another process to print.
    FixedText* crashMessage = nullptr;
    /// The descriptor for what cannot wait for the run's turn to print.
    int console = STDERR_FILENO;
    /// The processes that all do this run together. Only the first prints and writes files.
    ProcessGroup* group = nullptr;
    /// No other run shares the console, so it shows its progress and its statistics.
    bool isAlone = false;
    bool isSilent = false;
    bool warnsEarly = false;
    bool resumes = false;
    bool hashesResults = false;
    const ResultSet* resultSet = nullptr;
    std::string_view command = {};  ///< With `-r`, it repeats the run alone.
    std::string fileSuffix = {};
    std::optional<RunSummary::Detail> summaryDetail = {};
};

/// Builds, runs and finishes a simulation, and writes its result files. What goes wrong is in the outcome.
RunOutcome performRun(const Config& config, const RunEnvironment& environment);

}  // namespace tickwork::detail
