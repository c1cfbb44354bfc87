#pragma once

#include <tickwork/runner/run_summary.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "exit_status.h"
#include "unused_keys.h"

namespace tickwork::detail {

/// How a run has ended, and what the batch needs to know of it once its simulation is gone.
struct RunOutcome {
    /// The bytes can be read only by another process of the same program.
    std::string toBytes() const;
    static RunOutcome fromBytes(std::string_view bytes);

    ExitStatus status = ExitStatus::Success;
    bool stopsBatch = false;
    bool wasSkipped = false;                  ///< --resume has found it complete.
    bool hasCrashed = false;                  ///< The status is Failure because the process crashed or exited.
    std::optional<std::string> limitReached;  ///< The limit that ended an Interrupted run, unless a signal did.
    std::vector<std::string> errors;
    std::uint64_t events = 0;
    std::vector<std::string> paths;
    std::optional<RunSummary> summary;
    std::vector<UnusedKey> unusedKeys;  ///< Only of a run that reached its end.
    std::vector<std::string> warnedPlaces;
    std::uint64_t resultHash = 0;   ///< Only with `fresh-process = false`.
    bool followsOtherRuns = false;  ///< Its process had done other runs before.
    std::string cacheMisses;        ///< For InputCache::preload().
};

}  // namespace tickwork::detail
