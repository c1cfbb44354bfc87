#include <tickwork/detail/handler.h>

#include "located_error.h"
#include "network.h"

#include <algorithm>

namespace tickwork::detail {
namespace {

void tellOwnExtensions(Module& module, void (Extension::*call)(Module&)) {
    if (const ModuleExtras* extras = findExtras(module))
        extras->extensions.forEach([&](Extension& each) { (each.*call)(module); });
}

/// Parents come before their children.
void forEachInTree(Module& root, const std::function<void(Module&)>& visit) {
    visit(root);
    root.forEachChild([&visit](Module& child) { forEachInTree(child, visit); });
}

}  // namespace

void ModuleTree::clear() {
    isClosing_ = true;
    if (!root_) return;
    announceDestruction(*root_);
    destroy(std::move(root_));
}

void ModuleTree::chooseTieOrder(TieOrder order) {
    std::uint32_t count = 0;
    std::vector<SenderRank> byEarlyRank(earlyRanks_);
    forEachInTree(*root_, [&](Module& module) {
        nodeOf(module).rank = byEarlyRank[static_cast<std::size_t>(nodeOf(module).rank)] = SenderRank{count++};
        if (nodeOf(module).hasUnlistedData) isAllListed_ = false;
    });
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
        partition.changes->added.clear();  // They stay uninitialised, as the other modules do.
        throw;
    }
}

void ModuleTree::reinitialize() {
    ModelPartition& partition = partitionOf(*root_);
    TreeChanges& changes = *partition.changes;
    changes.added.clear();
    changes.deleted.clear();
    hasStarted_ = true;
    forEachInTree(*root_, [&](Module& module) {
        partition.setCurrentModule(&module);
        module.reinitialize();
        if (!changes.added.empty() || !changes.deleted.empty()) {
            throw Error("reinitialize() has added or deleted a module; the kernel brings those back itself");
        }
        markInitialized(module);
    });
    partition.setCurrentModule(nullptr);
}

void ModuleTree::markInitialized(Module& module) const {
    nodeOf(module).phase = ModulePhase::Initialized;
    extensions.forEach([&module](Extension& each) { each.onInitialized(module); });
    requestPlans(module);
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
    while (nodeOf(module).stagesDone <= stage && nodeOf(module).stagesDone < stages)
        module.initialize(nodeOf(module).stagesDone++);
    partitionOf(module).setCurrentModule(nullptr);

    const bool needsMore = nodeOf(module).stagesDone < stages;
    if (!needsMore && nodeOf(module).phase != ModulePhase::Initialized) markInitialized(module);
    return initializeChildren(needsMore);
}

void ModuleTree::scheduleDeletion(Module& module) {
    if (module.getOwner() == nullptr) throw Error("the network cannot be deleted; endSimulation() ends the run");
    extensions.forEach([&module](Extension& each) { each.onDeleting(module); });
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
        for (const Ref<Module>& deleted : std::exchange(changes.deleted, {})) {
            if (!deleted) continue;
            finishTree(*deleted, true);
            remove(*deleted);
        }
    }
    if (!changes.unplanned.empty()) makePlans(partition);
}

void ModuleTree::finish(bool callsFinish) {
    if (root_) finishTree(*root_, callsFinish);
}

void ModuleTree::finishTree(Module& module, bool callsFinish) {
    bool hasAuxiliaries = false;
    module.forEachChild([&](Module& child) {
        if (!nodeOf(child).isAuxiliary) return finishTree(child, callsFinish);
        hasAuxiliaries = true;
    });
    finishModule(module, callsFinish);
    if (!hasAuxiliaries) return;
    module.forEachChild([&](Module& child) {
        if (nodeOf(child).isAuxiliary) finishTree(child, callsFinish);
    });
}

void ModuleTree::finishModule(Module& module, bool callsFinish) {
    if (nodeOf(module).phase == ModulePhase::Finished || !partitionOf(module).isLocal()) return;

    partitionOf(module).setCurrentModule(&module);
    const bool wasInitialized = std::exchange(nodeOf(module).phase, ModulePhase::Finishing) == ModulePhase::Initialized;
    if (callsFinish && wasInitialized) {
        module.finish();
        tellOwnExtensions(module, &Extension::onFinished);
    }
    nodeOf(module).phase = ModulePhase::Finished;
    extensions.forEach([&module](Extension& each) { each.onClosed(module); });
    for (EventObserver* observer : network_.run.observers) observer->moduleFinished(module);
    partitionOf(module).setCurrentModule(nullptr);
}

void ModuleTree::announceDestruction(Module& module) const {
    if (!hasProcesses()) return;
    // All modules are marked first, so that a resource that one process releases is granted to none that also goes.
    forEachInTree(module, [](Module& each) { nodeOf(each).phase = ModulePhase::Destroying; });
    forEachInTree(module, [](Module& each) { tellOwnExtensions(each, &Extension::onDestroying); });
}

void ModuleTree::remove(Module& module) {
    if (isRanked_ && !module.wasAddedInRun()) partitionOf(module).changes->gone.push_back(nodeOf(module).rank);
    announceDestruction(module);
    ChildList& children = childrenOf(*module.getOwner());
    ChildGroup& group = *nodeOf(module).group;
    destroy(std::move(children.modules[nodeOf(module).place]));
    if (!group.isVector) {
        children.generations.end(*group.name);
        children.groups.erase(children.groups.find(*group.name));
    }

    if (++children.gaps * 2 > children.modules.size() && children.walkers == 0) {
        std::erase(children.modules, nullptr);
        children.gaps = 0;
        std::uint32_t place = 0;
        for (const std::unique_ptr<Module>& child : children.modules) nodeOf(*child).place = place++;
    }
}

void ModuleTree::destroy(std::unique_ptr<Module> module) {
    // No destructor may find the module by its name from now on.
    ChildGroup& group = *nodeOf(*module).group;
    group.single = nullptr;
    if (group.elements) group.elements->erase(nodeOf(*module).index);
    if (const auto viewed = nodeOf(*module).index <= group.lastViewed ? group.viewed.lock() : nullptr) {
        // The position equals the index, unless a constructor appended to the vector while addVector was filling it.
        const auto end = viewed->elements.begin() +
                         std::min<std::ptrdiff_t>(nodeOf(*module).index + 1, std::ssize(viewed->elements));
        const auto found = std::find(std::make_reverse_iterator(end), viewed->elements.rend(), module.get());
        if (found != viewed->elements.rend()) *found = nullptr;
    }

    // Children go first, as they may refer to their parent's members.
    nodeOf(*module).phase = ModulePhase::Destroying;
    if (ModuleExtras* extras = findExtras(*module)) {
        if (extras->isAlive) *extras->isAlive = false;
        if (extras->children) {
            for (std::unique_ptr<Module>& child : extras->children->modules) {
                if (child) destroy(std::move(child));
            }
        }
    }
}

}  // namespace tickwork::detail
