#pragma once

#include <tickwork/detail/router.h>

namespace tickwork::detail {

class NameTable;
struct Network;
struct TreeChanges;

/// A partition with what its modules share. Every Partition is one. Only its own thread uses it, so it needs no lock.
struct alignas(64) ModelPartition final : KernelPartition {
    ModelPartition(Network& whole, int index, std::unique_ptr<Scheduler> scheduler);
    ~ModelPartition();

    Router router;
    Network& network;
    const std::unique_ptr<NameTable> names;
    const std::unique_ptr<TreeChanges> changes;
};

}  // namespace tickwork::detail
