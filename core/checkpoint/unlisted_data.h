#pragma once

#include "layouts.h"
#include "network.h"

#include <mutex>
#include <unordered_set>

namespace tickwork::detail {

/// Notices a data member that TICKWORK_STATE forgets. It hashes the bytes of each module object that belong neither to
/// a listed member nor to a Member, once the module is built and again when it is saved. It follows no pointers.
class UnlistedData final : public Extension {
public:
    /// The network must be built, and its modules ranked.
    explicit UnlistedData(Network& network);

    /// Throws an Error if those bytes have changed. A class with a reinitialize() may well make them again, so it is
    /// compared with the end of its initialisation, and gets a warning instead.
    void requireUnchanged(Module& module);

private:
    void onAdded(Module& module) override;
    void onInitialized(Module& module) override;
    void remember(Module& module);
    /// Gives nothing if the module has no such bytes.
    std::optional<std::uint64_t> computeHash(Module& module);

    std::vector<std::uint64_t> hashesByRank_;  ///< A module that is added during the run keeps its hash itself.
    std::mutex mutex_;                         ///< For `layouts_`, as any partition may add a module.
    Layouts layouts_;
    std::unordered_set<std::string> warnedClasses_;
};

}  // namespace tickwork::detail
