

#include <tickwork/detail/handler.h>
#include <tickwork/extension/carrier.h>

#include "located_error.h"
#include "network.h"
#include "signals.h"

#include <algorithm>

namespace tickwork::detail {

void ModuleTree::clear() {
    isClosing_ = true;
    if (!root_) return;
    evictResidents(*root_);
    destroy(std::move(root_));
}

void ModuleTree::chooseTieOrder(TieOrder order) {
    std::uint32_t count = 0;
    std::vector<SenderRank> byEarlyRank(earlyRanks_);
    const std::function<void(Module&)> rank = [&](Module& module) {
        module.rank_ = byEarlyRank[static_cast<std::size_t>(module.rank_)] = SenderRank{count++};
        if (module.hasUnlistedData_) isAllListed_ = false;
        module.forEachChild(rank);
    };
    rank(*root_);
    isRanked_ = true;

    KernelPartition& partition = partitionOf(*root_);
    TieBreaker& ties = partition.getTies();
    order == TieOrder::Sender ? ties.chooseSenderOrder(count) : ties.chooseScheduledOrder();
    partition.filter([&](KernelEvent& event) {
        event.renumber([&](OrderKey key) {
            const auto early = static_cast<std::size_t>(TieBreaker::getEarlyRank(key));
            return ties.translate(key, early < byEarlyRank.size() ? byEarlyRank[early] : ties.getOutsideRank());
        });
        return true;
    });
}

void ModuleTree::initialize(ModelPartition& partition) {
    isInitializing_ = true;
    const Finally done{[this] { isInitializing_ = false; }};
    applyChanges(partition);
    hasStarted_ = true;
    try {
        initializeTrees({Ref{*root_}});
        applyChanges(partition);
    } catch (const EndOfSimulation&) {
        partition.changes->added.clear();  // Like the rest, they stay as they were built.
        throw;
    }
}

void ModuleTree::initializeTrees(const std::vector<Ref<Module>>& roots) {
    bool needsMore = true;
    for (int stage = 0; needsMore; ++stage) {
        needsMore = false;
        for (const Ref<Module>& root : roots) {
            if (root) needsMore |= initializeStage(*root, stage);
        }
    }
}

bool ModuleTree::initializeStage(Module& module, int stage) {
    const auto initializeChildren = [&](bool needsMore) {
        module.forEachChild([&](Module& child) { needsMore |= initializeStage(child, stage); });
        return needsMore;
    };
    if (!partitionOf(module).isLocal()) return initializeChildren(false);

    partitionOf(module).setCurrentModule(&module);
    const int stages = module.numInitStages();
    if (stages > UINT8_MAX) throw Error(fmt::format("{} initialisation stages are over the limit of 255", stages));
    // A module that was added during a later stage catches up.
    while (module.stagesDone_ <= stage && module.stagesDone_ < stages) module.initialize(module.stagesDone_++);
    partitionOf(module).setCurrentModule(nullptr);

    const bool needsMore = module.stagesDone_ < stages;
    if (!needsMore) module.phase_ = ModulePhase::Initialized;
    return initializeChildren(needsMore);
}

void ModuleTree::scheduleDeletion(Module& module) {
    if (module.parent_ == nullptr) throw Error("the network cannot be deleted; endSimulation() ends the run");
    if (network_.run.isSplit()) network_.boundaries.requireDeletable(module, findCallingPartition(module));
    noteChange(module).deleted.emplace_back(module);
}

TreeChanges& ModuleTree::noteChange(const Module& module) {
    EventLoop& loop = partitionOf(module).getLoop();
    if (!loop.isRaised(EventLoop::TreeChanged)) loop.raise(EventLoop::TreeChanged);
    return *partitionOf(module).changes;
}

void ModuleTree::applyChanges(ModelPartition& partition) {
    TreeChanges& changes = *partition.changes;
    while (!changes.added.empty() || !changes.deleted.empty()) {
        if (!changes.added.empty()) {
            initializeTrees(std::exchange(changes.added, {}));
            continue;
        }
        for (const Ref<Module>& doomed : std::exchange(changes.deleted, {})) {
            if (!doomed) continue;
            finishTree(*doomed, true);
            remove(*doomed);
        }
    }
}

void ModuleTree::finish(bool callsFinish) {
    if (root_) finishTree(*root_, callsFinish);
    if (root_ && network_.run.writePooledResults) network_.run.writePooledResults(*root_);
}

void ModuleTree::finishTree(Module& module, bool callsFinish) {
    // A module's carriers come after it, as they must account for what its finish() sends.
    bool hasCarriers = false;
    const auto isCarrier = [](const Module& child) { return dynamic_cast<const Carrier*>(&child) != nullptr; };
    module.forEachChild([&](Module& child) {
        if (!isCarrier(child)) return finishTree(child, callsFinish);
        hasCarriers = true;
    });
    finishModule(module, callsFinish);
    if (!hasCarriers) return;
    module.forEachChild([&](Module& child) {
        if (isCarrier(child)) finishTree(child, callsFinish);
    });
}

void ModuleTree::finishModule(Module& module, bool callsFinish) {
    if (module.phase_ == ModulePhase::Finished || !partitionOf(module).isLocal()) return;

    partitionOf(module).setCurrentModule(&module);
    const bool wasInitialized = std::exchange(module.phase_, ModulePhase::Finishing) == ModulePhase::Initialized;
    if (callsFinish && wasInitialized) module.finish();
    if (callsFinish && wasInitialized) Signals::checkMatches(module);
    module.phase_ = ModulePhase::Finished;
    module.forEachMember([this](Member& member) { member.writeResults(*network_.run.results); });
    for (EventObserver* observer : network_.run.observers) observer->moduleFinished(module);
    partitionOf(module).setCurrentModule(nullptr);
}

void ModuleTree::evictResidents(Module& module) const {
    if (!hasResidents()) return;
    // All are marked first, so that what one resident lets go of is granted to none that is also going.
    const std::function<void(Module&)> mark = [&mark](Module& each) {
        each.phase_ = ModulePhase::Destroying;
        each.forEachChild(mark);
    };
    const std::function<void(Module&)> evict = [&evict](Module& each) {
        if (each.extras_) each.extras_->processes.reset();
        each.forEachChild(evict);
    };
    mark(module);
    evict(module);
}

void ModuleTree::remove(Module& module) {
    if (isRanked_ && !module.wasAddedLate_) partitionOf(module).changes->gone.push_back(module.rank_);
    evictResidents(module);
    Family& family = *module.parent_->extras_->family;
    ChildGroup& group = *module.group_;
    destroy(std::move(family.children[module.place_]));
    if (!group.isVector) {
        family.generations.end(*group.name);
        family.groups.erase(family.groups.find(*group.name));
    }

    if (++family.gaps * 2 > family.children.size() && family.walkers == 0) {
        std::erase(family.children, nullptr);
        family.gaps = 0;
        std::uint32_t place = 0;
        for (const std::unique_ptr<Module>& child : family.children) child->place_ = place++;
    }
}

void ModuleTree::destroy(std::unique_ptr<Module> module) {
    // From now on no destructor finds it.
    ChildGroup& group = *module->group_;
    group.single = nullptr;
    if (group.elements) group.elements->erase(module->index_);
    if (const auto viewed = module->index_ <= group.lastViewed ? group.viewed.lock() : nullptr) {
        // Its place is its index, unless a constructor has appended to the vector while that was being filled.
        const auto end =
            viewed->elements.begin() + std::min<std::ptrdiff_t>(module->index_ + 1, std::ssize(viewed->elements));
        const auto found = std::find(std::make_reverse_iterator(end), viewed->elements.rend(), module.get());
        if (found != viewed->elements.rend()) *found = nullptr;
    }

    // Children go first, as they may refer to their parent's members.
    module->phase_ = ModulePhase::Destroying;
    if (ModuleExtras* extras = module->extras_.get()) {
        if (extras->isAlive) *extras->isAlive = false;
        if (extras->family) {
            for (std::unique_ptr<Module>& child : extras->family->children) {
                if (child) destroy(std::move(child));
            }
        }
    }
}

}  // namespace tickwork::detail
