#pragma once

#include <tickwork/embedding/results.h>

#include "network.h"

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

}  // namespace tickwork::detail
