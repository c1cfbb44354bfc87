#pragma once

#include <tickwork/config/config.h>

#include <atomic>
#include <optional>
#include <string>

#include "runs/console.h"
#include "runs/outcome.h"
#include "runs/pulse.h"

namespace tickwork {
class ProcessGroup;
}

namespace tickwork::detail {

/// Work that has gone on for this long is worth a warning about keys that may yet turn out to be used.
inline constexpr Seconds earlyWarningDelay{1};

/// The circumstances of a run.
struct RunSetting {
    Pulse& pulse;
    /// Where the run keeps the fraction of its time limit that it has covered.
    std::atomic<double>* progress = nullptr;
    /// The processes that all do this run together. Only the first prints and writes files.
    ProcessGroup* group = nullptr;
    /// No other run shares the console, so it shows its progress and its statistics.
    bool isAlone = false;
    bool isSilent = false;
    bool warnsEarly = false;
    std::string fileSuffix = {};
    std::optional<RunSummary::Detail> summaryDetail = {};
};

/// Builds, runs and finishes a simulation, and writes its result files. What goes wrong is in the outcome.
RunOutcome performRun(const Config& config, const RunSetting& setting);

/// Like "[Load] run 3 ($load=0.5, $repetition=1)".
std::string describeRun(const Config& config);

/// The file that takes the run's standard output, if it asks for one.
std::optional<std::string> findOutputFile(const Config& config, std::string_view suffix = {});

}  // namespace tickwork::detail
