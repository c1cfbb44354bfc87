#include "tap.h"

#include <tickwork/config/path_pattern.h>
#include <tickwork/extension/scheduler.h>

#include <algorithm>

#include "inspection.h"

namespace tickwork::control {
namespace {

/// A statistic or a parameter often has the name of a signal, which then stands for it.
Member& preferSignal(Member& member) {
    auto* signal = member.getOwner()->findMember<AnySignal>(member.getFullName());
    const bool isPort = member.getKind() == MemberKind::Output || member.getKind() == MemberKind::Input;
    return signal != nullptr && !isPort ? *signal : member;
}

void addMatches(const Module& module, const PathPattern& pattern, std::vector<Member*>& found) {
    module.forEachMember([&](Member& member) {
        const MessageType* type = Tap::findType(member);
        if (type == nullptr || type->shape == nullptr || !pattern.matches(member.getFullPath())) return;
        if (&preferSignal(member) == &member) found.push_back(&member);
    });
    module.forEachChild([&](const Module& child) { addMatches(child, pattern, found); });
}

}  // namespace

const MessageType* Tap::findType(const Member& source) {
    if (const auto* signal = dynamic_cast<const AnySignal*>(&source)) return &signal->getType();
    if (source.getKind() == MemberKind::Statistic) return AnyMessage::of(0.0).view().type;
    const auto* port = dynamic_cast<const Port*>(&source);
    const bool isDeliveredTo = source.getKind() == MemberKind::Input && port->hasHandler() && !port->getCarrier();
    return isDeliveredTo || source.getKind() == MemberKind::Output ? &port->getMessageType() : nullptr;
}

Tap::Tap(Member& source, InputWatcher& inputs, Take take) : inputs_(inputs), take_(std::move(take)) {
    const MessageType* type = findType(source);
    if (type == nullptr) {
        throw Error(fmt::format("{} cannot be collected, as it is no output, signal, statistic or input with a handler",
                                source.getFullPath()));
    }
    type->requireEncodable("collecting " + source.getFullPath());
    if (auto* signal = dynamic_cast<AnySignal*>(&source)) {
        subscription_ = signal->subscribe(
            [this](AnySignal& emitter, MessageView value) { take_(emitter.getOwner()->simTime(), value); });
    } else if (auto* statistic = dynamic_cast<Recorder*>(&source)) {
        sampleListener_ = std::make_shared<SampleListener>(
            [this](SimTime time, double value) { take_(time, AnyMessage::of(value).view()); });
        addSampleListener(*statistic, sampleListener_);
    } else if (source.getKind() == MemberKind::Output) {
        collector_.emplace(static_cast<Port&>(source), static_cast<MessageSink&>(*this));
    } else {
        inputs_.add(input_.emplace(static_cast<Port&>(source).getKey()), *this);
    }
}

Tap::~Tap() {
    subscription_.cancel();
    if (input_) inputs_.remove(*input_, *this);
}

std::vector<Member*> findSources(const Simulation& simulation, const Params& params) {
    if (!params.has("pattern")) return {&preferSignal(findMember(simulation, params))};
    if (params.has("path")) throw ProtocolError(ErrorCode::BadParams, "give 'path' or 'pattern', not both");
    // The network is split only when it is initialised.
    const Scheduler& scheduler = *simulation.getScheduler();
    if (simulation.getPartitionCount() > 1 || nameOfType(typeid(scheduler)).ends_with("ParallelScheduler")) {
        throw Error("a parallel run has no one order of messages, so it takes no pattern; collect each path");
    }
    std::vector<Member*> found;
    addMatches(*simulation.getNetwork(), PathPattern{params.getText("pattern")}, found);
    if (!found.empty()) return found;
    throw Error(fmt::format("'{:.200}' matches nothing that can be collected", params.getText("pattern")));
}

}  // namespace tickwork::control
