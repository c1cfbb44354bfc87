#pragma once

#include <tickwork/model/module.h>

#include <string>
#include <string_view>

namespace tickwork::detail {

/// What the kernel can see of a model's state. One is taken before and one after the handler of a watch, to find out
/// whether that changed the model. This spares every send and draw a check of its own.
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
