#pragma once

#include <tickwork/embedding/results.h>
#include <tickwork/extension/state_stream.h>

#include "vector_history.h"

namespace tickwork::detail {

/// What a checkpoint keeps of the results that are written already, such as those of deleted modules.
class SavedResults {
public:
    static VectorHistory& historyOf(Results& results) { return *results.history_; }
    /// Called in all processes but the first. Drops the results so far, as the first process has them too.
    static void leaveToFirstProcess(Results& results);

    static void save(Results& results, StateWriter& out);
    /// Drops what building the network has recorded, as the saved run has that too.
    static void clear(Results& results);
    /// Adds the share of one process.
    static void restore(Results& results, StateReader& in);
};

}  // namespace tickwork::detail
