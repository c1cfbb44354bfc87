#include <tickwork/detail/model_partition.h>

#include "network.h"

namespace tickwork::detail {

ModelPartition::ModelPartition(Network& whole, int index, std::unique_ptr<Scheduler> scheduler)
    : KernelPartition(whole.run, index, std::move(scheduler)),
      network(whole),
      names(std::make_unique<NameTable>()),
      changes(std::make_unique<TreeChanges>()) {
    getLoop().applyTreeChanges = [this] { network.tree.applyChanges(*this); };
}

ModelPartition::~ModelPartition() = default;

}  // namespace tickwork::detail
