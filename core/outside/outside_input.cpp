#include <tickwork/extension/outside_input.h>
#include <tickwork/model/statistic.h>

#include "connections.h"
#include "outside_interface.h"
#include "parameter_changes.h"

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

using detail::Call;
using detail::KeyState;

void OutsideInput::addTap(InputTap& tap) {
    taps_.push_back(&tap);
    outside_.getInbox().startReporting();
}

void OutsideInput::replaceBy(InputSource& source) {
    source_ = &source;
    outside_.getInbox().startReporting();
}

void OutsideInput::acceptHolds(std::shared_ptr<PartyList> parties) {
    outside_.getInbox().acceptHolds(std::move(parties));
}

SchedulingCode OutsideInput::submit(HandleCall&& call) { return outside_.getInbox().submit(std::move(call), {}, {}); }

InputPlace OutsideInput::getPlace() const {
    return {InputPlace::Gap::BetweenEvents, outside_.getInbox().countOwnCalls()};
}

Port* OutsideInput::findPort(PortKey key) const {
    return connectionsOf(outside_.getPartition().network).ports.find(key);
}

void OutsideInput::admit(InputPlace place, std::span<Call> calls) {
    if (source_ != nullptr) return source_->supplyInput(place);
    std::vector<OutsideCall> shown;
    for (Call& call : calls) {
        Port* port = findPort(call.port);
        // A call for a port that is gone has no effect.
        if (port == nullptr && call.type != Call::Type::Cancel) continue;
        SimTime time = call.type == Call::Type::Schedule ? call.time : outside_.getPartition().getTime();
        if (call.type == Call::Type::Cancel && call.key->event != nullptr) time = call.key->event->getArrivalTime();
        shown.push_back({port, call.key ? std::optional{call.key->id} : std::nullopt, time,
                         call.period != Duration{} ? std::optional{call.period} : std::nullopt, call.message.view()});
    }
    if (shown.empty()) return;
    for (InputTap* tap : taps_) tap->inputEntering(place, shown);
}

void OutsideInput::noteOutput(const DeviceOutput& output) {
    if (source_ == nullptr && taps_.empty()) return;
    const bool isModels = outside_.isRunning() && outside_.getPartition().getCurrentModule() != nullptr && !isServing_;
    if (source_ != nullptr && isModels) source_->takeOutput(output);
    for (InputTap* tap : taps_) tap->outputLeaving(output, isModels);
}

bool OutsideInput::isModelsKey(std::uint64_t key) { return KeyState::isOwn(key); }

void OutsideInput::changeParameter(Parameter& parameter, std::string_view text) {
    Module& module = *parameter.getOwner();
    const std::array calls{OutsideCall{.time = module.simTime(), .parameter = &parameter, .text = text}};
    for (InputTap* tap : taps_) tap->inputEntering(getPlace(), calls);
    detail::ParameterChanges::assign(parameter, detail::ParameterChanges::check(parameter, text));
    if (!module.getPartition().isLocal()) return;
    detail::ParameterChanges::announce(parameter);
    detail::networkOf(module).tree.applyChanges(detail::partitionOf(module));
}

void OutsideInput::supply(const OutsideCall& supplied) {
    if (supplied.parameter != nullptr) return changeParameter(*supplied.parameter, supplied.text);
    Call call;
    if (supplied.port == nullptr) {
        const auto found = keys_.find(supplied.key.value_or(0));
        call.key = found != keys_.end() ? found->second.lock() : nullptr;
        call.type = Call::Type::Cancel;
        if (!call.key || !call.key->settle(KeyState::Status::Cancelled)) return;
    } else {
        call = {supplied.time, supplied.period.value_or(Duration{}), AnyMessage{supplied.message}, nullptr,
                supplied.port->getKey()};
        if (supplied.key) {
            call.key = std::make_shared<KeyState>();
            call.key->id = *supplied.key;
            remember(call.key);
        }
    }
    outside_.getInbox().accept(call);
}

void OutsideInput::remember(const std::shared_ptr<KeyState>& key) {
    if (keys_.size() >= pruneKeysAt_) {
        std::erase_if(keys_, [](const auto& entry) { return entry.second.expired(); });
        pruneKeysAt_ = 2 * keys_.size() + 64;
    }
    keys_[key->id] = key;
}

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
