#pragma once

#include <tickwork/config/config.h>
#include <tickwork/schedulers/process_group.h>
#include <unistd.h>

#include <atomic>
#include <optional>
#include <string>

#include "console.h"
#include "monitor_thread.h"
#include "outcome.h"

namespace tickwork::detail {

class FixedText;
class ResultSet;

/// After this much wall time, the user is warned of keys that are unused so far, though the run may still use them.
inline constexpr Seconds earlyWarningDelay{1};

/// The circumstances of a run.
struct RunEnvironment {
    /// True in the process that prints and writes the files: the only one, or rank 0 of the group.
    bool isLeader() const { return group == nullptr || group->getRank() == 0; }

    MonitorThread& monitorThread;
    /// Where the run keeps the fraction of its time limit that it has covered.
    std::atomic<double>* progress = nullptr;
    /// If the process crashes during the run, the message goes here, for the parent process to print.
    FixedText* crashMessage = nullptr;
    /// The file descriptor for warnings that must show at once, even while the run's other output is held back.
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
    std::string_view command = {};  ///< The shell command that, with `-r`, repeats this run alone.
    std::string fileSuffix = {};
    std::optional<RunSummary::Detail> summaryDetail = {};
};

/// Builds, runs and finishes a simulation, and writes its result files. What goes wrong is in the outcome.
RunOutcome performRun(const Config& config, const RunEnvironment& environment);

}  // namespace tickwork::detail
