#pragma once

#include <tickwork/embedding/results.h>

#include "network.h"
#include "vector_history.h"

namespace tickwork::detail {

/// Has the members of each module that closes write their results.
class ResultCollection final : public Extension {
public:
    explicit ResultCollection(Results& results) : results_(results) { results.isComplete_ = false; }

    Results& getResults() const { return results_; }
    /// Adds the pooled results, once all modules are closed.
    void complete(const Module& network);

private:
    void onClosed(Module& module) override;

    Results& results_;
};

inline Results& resultsOf(const Network& network) {
    return network.tree.extensions.find<ResultCollection>()->getResults();
}
inline Results& resultsOf(const Module& module) { return resultsOf(networkOf(module)); }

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
