#pragma once

#include <tickwork/detail/kernel_partition.h>

namespace tickwork::detail {

class NameTable;
struct Network;
struct TreeChanges;

/// A partition with the data that its modules share. Only its own thread uses it, so it needs no lock.
struct ModelPartition : KernelPartition {
    ModelPartition(Network& whole, int index, std::unique_ptr<Scheduler> scheduler);
    ~ModelPartition();

    Network& network;
    const std::unique_ptr<NameTable> names;
    const std::unique_ptr<TreeChanges> changes;
};

}  // namespace tickwork::detail
