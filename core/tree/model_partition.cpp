#include <tickwork/detail/model_partition.h>

#include "network.h"

namespace tickwork::detail {

ModelPartition::ModelPartition(Network& whole, int index, std::unique_ptr<Scheduler> scheduler)
    : KernelPartition(whole.run, index, std::move(scheduler)),
      router(*this, whole.boundaries),
      network(whole),
      names(std::make_unique<NameTable>()),
      changes(std::make_unique<TreeChanges>()) {
    getLoop().applyTreeChanges = [this] { network.tree.applyChanges(*this); };
    getLoop().sweep = [this] { network.ports.recycle(sweep()); };
}

ModelPartition::~ModelPartition() = default;

}  // namespace tickwork::detail
