#include "model_snapshot.h"

#include <tickwork/model/statistic.h>

#include "network.h"

namespace tickwork::detail {

ModelSnapshot::ModelSnapshot(const Module& module) {
    const ModelPartition& partition = partitionOf(module);
    treeChanges_ = partition.changes->added.size() + partition.changes->deleted.size();
    topologyVersion_ = routerOf(partition).getTopologyVersion();
    eventChanges_ = partition.countChanges();

    static_assert(std::has_unique_object_representations_v<Rng>);
    const auto addStream = [this](const Rng& rng) { streams_.append(reinterpret_cast<const char*>(&rng), sizeof rng); };
    const ModuleExtras& extras = extrasOf(module);
    if (extras.firstStream) addStream(*extras.firstStream);
    if (extras.furtherStreams) {
        for (const auto& [number, stream] : *extras.furtherStreams) addStream(stream);
    }
    encode(streams_, partition.network.streams.countSharedDraws());

    module.forEachMember([this](const Member& member) {
        if (member.getKind() != MemberKind::Statistic) return;
        if (const auto* statistic = dynamic_cast<const Statistic*>(&member)) encode(statistics_, statistic->getCount());
        if (const auto* counter = dynamic_cast<const Counter*>(&member)) encode(statistics_, counter->getCount());
        if (const auto* level = dynamic_cast<const Level*>(&member)) encode(statistics_, level->get());
    });
}

std::string_view ModelSnapshot::describeChangeSince(const ModelSnapshot& earlier) const {
    if (treeChanges_ != earlier.treeChanges_) return "added or deleted a module";
    if (topologyVersion_ != earlier.topologyVersion_) return "changed a connection";
    if (eventChanges_ != earlier.eventChanges_)
        return "sent, scheduled, cancelled, asked, emitted, recorded or set something";
    if (streams_ != earlier.streams_) return "drawn a random number";
    if (statistics_ != earlier.statistics_) return "recorded a statistic";
    return {};
}

}  // namespace tickwork::detail
