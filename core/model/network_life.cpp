#include <tickwork/embedding/simulation.h>

#include "event_loop.h"
#include "fingerprint.h"
#include "inbox.h"
#include "network.h"

#include <algorithm>

namespace tickwork::detail {

void Network::clear() {
    isClosing_ = true;
    if (root_) destroy(std::move(root_));
}

void Network::initialize() {
    Partition& partition = root_->getPartition();
    applyChanges(partition);
    hasStarted_ = true;
    initializeTrees({Ref{*root_}});
    applyChanges(partition);
}

void Network::initializeTrees(const std::vector<Ref<Module>>& roots) {
    bool needsMore = true;
    for (int stage = 0; needsMore; ++stage) {
        needsMore = false;
        for (const Ref<Module>& root : roots) {
            if (root) needsMore |= initializeStage(*root, stage);
        }
    }
}

bool Network::initializeStage(Module& module, int stage) {
    module.partition_->setCurrentModule(&module);
    const int stages = module.numInitStages();
    if (stages > UINT8_MAX) throw Error(fmt::format("{} initialisation stages are over the limit of 255", stages));
    // A module that was added during a later stage catches up.
    while (module.stagesDone_ <= stage && module.stagesDone_ < stages) module.initialize(module.stagesDone_++);
    module.partition_->setCurrentModule(nullptr);

    bool needsMore = module.stagesDone_ < stages;
    if (!needsMore) module.phase_ = ModulePhase::Initialized;
    module.forEachChild([&](Module& child) { needsMore |= initializeStage(child, stage); });
    return needsMore;
}

void Network::scheduleDeletion(Module& module) {
    if (module.parent_ == nullptr) throw Error("the network cannot be deleted; endSimulation() ends the run");
    if (simulation_.getPartitionCount() > 1) requireDeletable(module, simulation_.getPartition());
    module.partition_->getLoop().noteTreeChange().deleted.emplace_back(module);
}

bool Network::isReachedFromOutside(const Port& port) const {
    const bool isScheduledTo =
        schedulesAcross_ && port.getKind() == MemberKind::Input && port.getOwner()->wasDistributed_;
    return isScheduledTo || PortTable::isCrossed(port);
}

void Network::requireDeletable(const Module& module, const Partition& partition) const {
    bool isReached = false;
    module.forEachMember([&](const Member& member) {
        const auto* port = dynamic_cast<const Port*>(&member);
        isReached |= port != nullptr && isReachedFromOutside(*port);
    });
    if (isReached || module.partition_ != &partition || module.parent_->partition_ != &partition) {
        throw Error(fmt::format(
            "cannot delete {} during a parallel run, as another partition can reach it; give it, its parent and the "
            "modules that send to it the same partition-id, or use the sequential scheduler",
            module.getFullPath()));
    }
    module.forEachChild([&](const Module& child) { requireDeletable(child, partition); });
}

void Network::applyChanges(Partition& partition) {
    TreeChanges& changes = partition.getLoop().getTreeChanges();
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

void Network::finish(bool callsFinish) {
    if (root_) finishTree(*root_, callsFinish);
}

void Network::finishTree(Module& module, bool callsFinish) {
    module.forEachChild([&](Module& child) { finishTree(child, callsFinish); });
    if (module.phase_ == ModulePhase::Finished || !module.partition_->isLocal()) return;

    module.partition_->setCurrentModule(&module);
    const bool wasInitialized = std::exchange(module.phase_, ModulePhase::Finishing) == ModulePhase::Initialized;
    if (callsFinish && wasInitialized) module.finish();
    module.phase_ = ModulePhase::Finished;
    module.forEachMember([this](Member& member) { member.writeResults(simulation_.getResults()); });
    if (Fingerprint* fingerprint = simulation_.getFingerprinter()) fingerprint->include(module);
    module.partition_->setCurrentModule(nullptr);
}

void Network::remove(Module& module) {
    Family& family = *module.parent_->extras_->family;
    ChildGroup& group = *module.group_;
    if (group.elements) group.elements->erase(module.index_);
    group.single = nullptr;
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

void Network::destroy(std::unique_ptr<Module> module) {
    // Children go first, as they may refer to their parent's members. The members need not leave the list one by one.
    if (ModuleExtras* extras = module->extras_.get()) {
        if (extras->isAlive) *extras->isAlive = false;
        if (extras->family) {
            for (std::unique_ptr<Module>& child : extras->family->children) {
                if (child) destroy(std::move(child));
            }
        }
    }
    module->newestMember_ = nullptr;
}

PortKey Network::enrol(Port& port) {
    if (atlas_ && (port.getKind() == MemberKind::Input || port.getKind() == MemberKind::Collector))
        atlas_->leaveOut(port);
    return ports_.add(port);
}

void Network::retire(Port& port) {
    if (isClosing_) return;
    Partition& partition = port.getOwner()->getPartition();
    ports_.remove(port);
    partition.retirePort(port.getKey().slot);
    // Whoever waits for an answer from this port must not wait until the question comes up.
    const Inbox* inbox = simulation_.getInbox();
    if (inbox != nullptr && inbox->hasQuestionFor(port)) partition.getLoop().raise(EventLoop::Sweep);
}

void Network::distribute(const std::function<Partition&(const Module&)>& partitionOf, bool schedulesAcross) {
    std::vector<const Port*> inputs;
    std::vector<const Port*> forwarders;
    const std::function<void(Module&)> move = [&](Module& module) {
        module.partition_ = &partitionOf(module);
        module.wasDistributed_ = true;
        module.forEachMember([&](Member& member) {
            if (member.getKind() != MemberKind::Input && member.getKind() != MemberKind::Collector) return;
            auto& input = static_cast<Port&>(member);
            input.rehome();
            (input.hasHandler() ? inputs : forwarders).push_back(&input);
        });
        module.forEachChild(move);
    };
    move(*root_);
    atlas_ = std::make_unique<PortAtlas>(std::move(inputs));
    for (const Port* forwarder : forwarders) atlas_->leaveOut(*forwarder);
    ports_.share();
    schedulesAcross_ = schedulesAcross;
}

}  // namespace tickwork::detail
