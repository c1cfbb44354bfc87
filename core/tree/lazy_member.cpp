#include <tickwork/extension/lazy_member.h>

#include "network.h"

#include <algorithm>

namespace tickwork {

LazyMember::LazyMember(Module* owner, std::string_view name) : Member(owner, name, MemberKind::Other) {
    detail::networkOf(*owner).tree.hasLazyMembers_.store(true, std::memory_order_relaxed);
}

void LazyMember::requestPlan() {
    const Module& owner = *getOwner();
    if (isRequested_ || detail::phaseOf(owner) != detail::ModulePhase::Initialized) return;
    if (!owner.getPartition().isLocal()) return;
    detail::ModuleTree::noteChange(owner).unplanned.push_back(this);
    isRequested_ = true;
}

void LazyMember::withdrawRequest() {
    if (std::exchange(isRequested_, false)) std::erase(detail::partitionOf(*getOwner()).changes->unplanned, this);
}

namespace detail {

void ModuleTree::forEachLazyMember(const Module& module, void (LazyMember::*call)()) {
    module.forEachMember([call](Member& member) {
        if (member.getKind() != MemberKind::Other) return;
        if (auto* lazy = dynamic_cast<LazyMember*>(&member)) (lazy->*call)();
    });
}

void ModuleTree::requestPlans(const Module& module) const {
    if (hasLazyMembers_.load(std::memory_order_relaxed)) forEachLazyMember(module, &LazyMember::requestPlan);
}

void ModuleTree::beforeParameterChange(const Module& module) const {
    if (!hasLazyMembers_.load(std::memory_order_relaxed) || !module.getPartition().isLocal()) return;
    if (phaseOf(module) < ModulePhase::Built) return;
    forEachLazyMember(module, &LazyMember::beforeParameterChange);
    if (!root_->isParallelSafe()) module.forEachChild([this](const Module& child) { beforeParameterChange(child); });
}

void ModuleTree::makePlans(ModelPartition& partition) {
    std::vector<LazyMember*>& unplanned = partition.changes->unplanned;
    // The oldest request comes first, so that ties between the planned events keep the order of the model's calls.
    std::ranges::reverse(unplanned);
    while (!unplanned.empty()) {
        LazyMember& member = *unplanned.back();
        unplanned.pop_back();
        member.isRequested_ = false;
        partition.setCurrentModule(member.getOwner());
        member.plan();
        partition.setCurrentModule(nullptr);
    }
}

}  // namespace detail
}  // namespace tickwork
