#include "outcome.h"

#include <tickwork/extension/result_serialization.h>

namespace tickwork::detail {

template <class Archive>
void serialize(Archive& archive, UnusedKey& key) {
    archive(key.place, key.message);
}

template <class Archive>
void serialize(Archive& archive, RunOutcome& outcome) {
    std::string summary = outcome.summary ? outcome.summary->toBytes() : "";
    archive(outcome.status, outcome.stopsBatch, outcome.wasSkipped, outcome.hasCrashed, outcome.limitReached,
            outcome.errors, outcome.events, outcome.paths, summary, outcome.unusedKeys, outcome.warnedPlaces,
            outcome.resultHash, outcome.followsOtherRuns, outcome.cacheMisses);
    if (!outcome.summary && !summary.empty()) outcome.summary = RunSummary::fromBytes(summary);
}

std::string RunOutcome::toBytes() const { return resultsToBytes(*this); }

RunOutcome RunOutcome::fromBytes(std::string_view bytes) { return resultsFromBytes<RunOutcome>(bytes); }

}  // namespace tickwork::detail
