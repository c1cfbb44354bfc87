#pragma once

#include <tickwork/model/module.h>

#include <string>
#include <string_view>

namespace tickwork::detail {

/// What the kernel knows of a model's state, taken around a watch's handler. Comparing two costs the calls that change
/// that state nothing, where a check in each would.
class ModelSnapshot {
public:
    /// Of the random streams and statistics, only this module's are covered.
    explicit ModelSnapshot(const Module& module);

    /// What has been done since the earlier one, in words; empty if nothing.
    std::string_view describeChangeSince(const ModelSnapshot& earlier) const;

private:
    std::size_t treeChanges_;
    std::uint32_t topologyVersion_;
    std::uint64_t eventChanges_;
    std::string streams_;
    std::string statistics_;
};

}  // namespace tickwork::detail
