// The functions of OutsideInput that a DescriptorMonitor calls.

#include <tickwork/model/statistic.h>

#include "network.h"
#include "outside_interface.h"

namespace tickwork {
namespace detail {
namespace {

/// What the kernel can see of a model's state. One is taken before and one after the handler of a watch, to find out
/// whether that changed the model. This spares every send and draw a check of its own.
class ModelSnapshot {
public:
    /// Of the random streams and statistics, only this module's are covered.
    explicit ModelSnapshot(const Module& module);

    /// What has been done since the earlier one, in words; empty if nothing.
    std::string_view describeChangeSince(const ModelSnapshot& earlier) const;

private:
    std::size_t treeChanges_;
    std::uint32_t topologyVersion_;
    std::uint64_t eventChanges_;
    std::string streams_;
    std::string statistics_;
};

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

}  // namespace
}  // namespace detail

void OutsideInput::setMonitor(std::unique_ptr<DescriptorMonitor> monitor) {
    if (outside_.monitor) throw Error("a simulation has one monitor of descriptors, and this one has it already");
    outside_.monitor = std::move(monitor);
    outside_.getPartition().getLoop().setDescriptorMonitor(findMonitor());
}

DescriptorMonitor* OutsideInput::findMonitor() const { return outside_.monitor.get(); }

void OutsideInput::setMonitoring(bool isMonitoring) {
    detail::EventLoop& loop = outside_.getPartition().getLoop();
    if (loop.isRaised(detail::EventLoop::Watching) == isMonitoring) return;
    isMonitoring ? loop.raise(detail::EventLoop::Watching) : loop.lower(detail::EventLoop::Watching);
}

void OutsideInput::serve(Module& owner, const std::function<void()>& handler) {
    std::optional<detail::ModelSnapshot> before;
    if (isTapped()) before.emplace(owner);
    outside_.getPartition().setCurrentModule(&owner);
    isServing_ = true;
    const detail::Finally done{[this] { isServing_ = false; }};
    handler();

    const std::string_view change = before ? detail::ModelSnapshot{owner}.describeChangeSince(*before) : "";
    if (!change.empty()) {
        throw Error(
            fmt::format("the handler of a watch has {}, which the recording would miss; pass what it reads to "
                        "inject(), and do the rest in that input's handler",
                        change));
    }
    outside_.getPartition().setCurrentModule(nullptr);
}

void OutsideInput::admitServed() {
    if (detail::InjectionQueue* injections = outside_.getPartition().getLoop().getInjectionQueue()) injections->admit();
}

bool OutsideInput::isOpen() const { return outside_.isOpen(); }

bool OutsideInput::isOver() const { return outside_.isOver(); }

}  // namespace tickwork
