#pragma once

#include <tickwork/extension/state_stream.h>

#include "signals.h"

#include <vector>

namespace tickwork::detail {

/// A handler cannot be saved, so a model subscribes anew. This class checks that the same subscriptions are then
/// active, and puts them in the same order.
class SavedSubscriptions {
public:
    static void save(const Module& module, StateWriter& out);
    /// After the module's reinitialize().
    void restore(Module& module, StateReader& in);
    /// When all modules are restored.
    void restoreOrder(const Module& network);

private:
    static std::vector<std::shared_ptr<Subscriber>> listActive(const Module& module);

    /// The subscribers, each with the number that it had in the saved run.
    std::vector<std::pair<std::uint64_t, std::shared_ptr<Subscriber>>> restored_;
};

}  // namespace tickwork::detail
