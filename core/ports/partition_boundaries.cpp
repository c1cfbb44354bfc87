#include <tickwork/config/error.h>
#include <tickwork/model/input.h>

#include "connections.h"
#include "keyed_events.h"

namespace tickwork {

int countPartitions(const Module& module) { return detail::networkOf(module).run.partitionCount; }

Partition& findCallingPartition(const Module& module) {
    Partition* running = detail::PartitionBoundaries::ofThisThread();
    return running != nullptr && &running->getSimulation() == module.getSimulation() ? *running : module.getPartition();
}

void requireOwnPartition(const Module& module, std::string_view action, std::string_view member) {
    const Partition& own = module.getPartition();
    if (countPartitions(module) == 1 || (own.isLocal() && &findCallingPartition(module) == &own)) return;
    detail::refuseAcrossPartitions(
        fmt::format("cannot {} {}{}{}", action, module.getFullPath(), member.empty() ? "" : ".", member));
}

namespace detail {

void refuseAcrossPartitions(std::string_view attempt) {
    throw Error(
        fmt::format("{}, which is in another partition; give both modules the same partition-id, or use the "
                    "sequential scheduler",
                    attempt));
}

Partition*& PartitionBoundaries::ofThisThread() {
    thread_local Partition* partition = nullptr;
    return partition;
}

void PartitionBoundaries::split(Module& root, const std::function<ModelPartition&(const Module&)>& partitionFor,
                                bool schedulesAcross) {
    std::vector<KeyedEvents*> keyedEvents;
    const std::function<void(Module&)> move = [&](Module& module) {
        if (auto* keyed = findExtension<KeyedEvents>(module)) keyedEvents.push_back(keyed);
        nodeOf(module).partition = &partitionFor(module);
        // A module that was added during the saved run could be deleted there, and so can be after a restore.
        nodeOf(module).wasDistributed =
            !module.wasAddedInRun() || nodeOf(module).partition->getTime() == networkOf(module).run.startTime;
        module.forEachMember([&](Member& member) {
            if (member.getKind() == MemberKind::Input) static_cast<AnyInput&>(member).updatePartitionTag();
        });
        module.forEachChild(move);
    };
    KernelPartition& first = partitionOf(root);
    move(root);
    connectionsOf(root).wiring.noteSplit(first);
    for (KeyedEvents* each : keyedEvents) each->noteSplit();
    schedulesAcross_ = schedulesAcross;
    atlas_.reset();
    makeAtlasIfUseful(connectionsOf(root).ports);
    connectionsOf(root).ports.share();
}

bool PartitionBoundaries::makeAtlasIfUseful(const PortTable& ports) {
    // With more ports than this, a network outgrows the cache.
    constexpr std::size_t cachedPorts = 16384;
    if (atlas_ || (!schedulesAcross_ && ports.getAll().size() <= cachedPorts)) return false;
    atlas_ = std::make_unique<PortAtlas>(ports.getAll());
    return true;
}

void PartitionBoundaries::rejoin(Module& module, ModelPartition& partition) {
    atlas_.reset();
    nodeOf(module).partition = &partition;
    module.forEachChild([&](Module& child) { rejoin(child, partition); });
}

void PartitionBoundaries::noteNewPort(const Port& port) {
    if (atlas_ && port.getKind() == MemberKind::Input) atlas_->leaveOut(port);
}

bool PartitionBoundaries::isReachedFromOutside(const Port& port) const {
    const bool isScheduledTo =
        schedulesAcross_ && port.getKind() == MemberKind::Input && nodeOf(*port.getOwner()).wasDistributed;
    return isScheduledTo || PortTable::isCrossed(port);
}

void PartitionBoundaries::requireDeletable(const Module& module, const Partition& caller) const {
    bool isReached = false;
    module.forEachMember([&](const Member& member) {
        const auto* port = dynamic_cast<const Port*>(&member);
        isReached |= port != nullptr && isReachedFromOutside(*port);
    });
    // Only an MPI run is split during initialisation, and there each process has its own copy of the parent.
    const bool sharesParent = &module.getOwner()->getPartition() != &caller && !networkOf(module).tree.isInitializing();
    if (isReached || &module.getPartition() != &caller || sharesParent) {
        throw Error(fmt::format(
            "cannot delete {} during a parallel run, as another partition can reach it; give it, its parent and the "
            "modules that send to it the same partition-id, or use the sequential scheduler",
            module.getFullPath()));
    }
    module.forEachChild([&](const Module& child) { requireDeletable(child, caller); });
}

}  // namespace detail
}  // namespace tickwork
