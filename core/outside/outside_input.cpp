#include <tickwork/extension/outside_input.h>

#include "connections.h"
#include "outside_interface.h"
#include "parameter_changes.h"

namespace tickwork {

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

}  // namespace tickwork
