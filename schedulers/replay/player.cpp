#include "replay/player.h"

#include <tickwork/embedding/results.h>
#include <tickwork/model/param.h>

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

namespace tickwork::detail {
namespace {

const Option compareOutputOption{
    {.name = "replay-compare-output",
     .type = OptionType::Bool,
     .doc = "Fail a replay that writes to a device what the live run did not. By default, an exact replay does."}};
const Option compareResultsOption{
    {.name = "replay-compare-results",
     .type = OptionType::Bool,
     .doc = "Fail a replay that gives a scalar another value than the live run. By default, an exact replay does."}};

}  // namespace

Player::Player(Scheduler& scheduler, bool isExact)
    : scheduler_(scheduler),
      simulation_(*scheduler.getSimulation()),
      input_(simulation_.getOutsideInput()),
      recording_(readRecordingPath(simulation_.getConfig())) {
    simulation_.setTieOrder(recording_.model.tieOrder == "sender" ? TieOrder::Sender : TieOrder::Scheduled);
    const Config& config = simulation_.getConfig();
    for (const Option* option : {&compareOutputOption, &compareResultsOption}) {
        if (recording_.version > 1 || !config.getBool(*option).value_or(false)) continue;
        config.find(*option)->fail(
            fmt::format("'{}' is of version 1, which keeps neither output nor results", getPath()));
    }
    comparesResults_ = config.getBool(compareResultsOption).value_or(isExact);
    if (const auto isAsked = config.getBool(compareOutputOption); recording_.version > 1 && isAsked.value_or(isExact)) {
        outputCheck_.emplace(recording_.open(),
                             OutputCheck::Rules{.comparesEvents = isExact, .excusesSilence = !isAsked});
    }
}

void Player::learnTarget(const RecordedCall& call) {
    if (call.newTarget) targets_[call.target] = {*call.newTarget, {}};
}

void Player::supply(const RecordedCall& call) {
    ++supplied_;
    if (call.kind == CallKind::Cancel) return input_.supply({.key = call.key});
    if (call.kind == CallKind::SetParam) return supplyParameter(call);

    learnTarget(call);
    Port& port = findPort(targets_[call.target], call.time);
    if (call.time < simulation_.getTime()) {
        failWithDifference(fmt::format("the input for {} at t={} is in the past", port.getFullPath(), call.time));
    }
    port.getMessageType().requireEncodable("a replay");
    std::string_view bytes = call.bytes;
    AnyMessage message;
    try {
        message = AnyMessage::decode(port.getMessageType(), bytes);
        if (!bytes.empty()) throw Error("bytes are left over");
    } catch (const Error& error) {
        failWithDifference(fmt::format("the input for {} at t={} does not fit the fields that {} has now: {}",
                                       port.getFullPath(), call.time, port.getMessageType().getName(), error.what()));
    }
    input_.supply({&port, call.key, call.time, call.period, message.view()});
}

bool Player::isTooEarlyFor(const InputBatch& batch) const {
    return !batch.calls.empty() && batch.calls[0].kind == CallKind::SetParam &&
           simulation_.getTime() < batch.calls[0].time;
}

void Player::supplyParameter(const RecordedCall& call) {
    if (simulation_.getTime() < call.time) moveTimeTo(call.time);
    Parameter* parameter = nullptr;
    try {
        parameter = &simulation_.find<Parameter>(call.bytes);
    } catch (const Error& error) {
        failWithDifference(
            fmt::format("{} is set at t={}, and that parameter is gone: {}", call.bytes, call.time, error.what()));
    }
    input_.supply({.parameter = parameter, .text = call.text});
}

Port& Player::findPort(Target& target, SimTime time) const {
    Port* port = target.port ? input_.findPort(*target.port) : nullptr;
    if (port != nullptr) return *port;

    const RecordedCall::Target& name = target.name;
    const std::string input = fmt::format("there is input for {} at t={}", name.path, time);
    try {
        port = &simulation_.find<Port>(name.path);
    } catch (const Error& error) {
        failWithDifference(fmt::format("{}, and that port is gone: {}", input, error.what()));
    }
    if (port->getKind() != MemberKind::Input && port->getKind() != MemberKind::Query) {
        failWithDifference(fmt::format("{}, which is neither an input nor a query", input));
    }
    const MessageType& type = port->getMessageType();
    if (type.getName() != name.typeName) {
        failWithDifference(fmt::format("{}, which took {} and now takes {}", input, name.typeName, type.getName()));
    }
    // The recorded bytes might still decode, and would then fill the wrong fields.
    if (const auto fields = listFieldNames(type);
        fields != name.fieldNames && std::ranges::is_permutation(fields, name.fieldNames)) {
        failWithDifference(
            fmt::format("{}, whose fields were in the order {}", input, fmt::join(name.fieldNames, ", ")));
    }
    target.port = port->getKey();
    return *port;
}

bool Player::hasFed(const Port& port) const {
    return std::ranges::any_of(targets_, [&port](const auto& entry) { return entry.second.port == port.getKey(); });
}

void Player::moveTimeTo(SimTime time) {
    const Wait moveTime{scheduler_, [time] { return time; }};
}

void Player::takeOutput(const DeviceOutput& output) {
    if (!outputCheck_) return;
    const OutputRecord written = recordOutput(output, progress_.events, true);
    if (const auto difference = outputCheck_->compare(written, isPastRecording())) failWithDifference(*difference);
}

void Player::requireOutputBefore(std::uint64_t event) {
    if (const auto missing = outputCheck_ ? outputCheck_->findMissing(event) : std::nullopt)
        failWithDifference(*missing);
}

void Player::lifecycleEvent(LifecycleEvent event) {
    if (event == LifecycleEvent::PreNetworkFinish && !isAtEnd()) {
        simulation_.getResults().markPartial("the replay stopped " + describeRest());
    }
    if (event != LifecycleEvent::PostNetworkFinish || !isAtEnd()) return;
    // What a run that crashed wrote in its last events may be in the file, though those events are not.
    requireOutputBefore(recording_.end ? UINT64_MAX : recording_.last.events);
    if (comparesResults_ && recording_.end) compareScalars();
}

/// A scalar that only one of the runs has, such as the lateness, is no difference.
void Player::compareScalars() const {
    std::map<std::pair<std::string_view, std::string_view>, std::deque<double>> values;
    for (const auto& [module, results] : simulation_.getResults().getData().modules) {
        for (const ScalarResult& scalar : results.scalars) values[{module, scalar.name}].push_back(scalar.value);
    }
    for (const auto& [module, name, was] : recording_.end->scalars) {
        const auto found = values.find({module, name});
        if (found == values.end() || found->second.empty()) continue;
        const double is = found->second.front();
        found->second.pop_front();
        if (is == was || (std::isnan(is) && std::isnan(was))) continue;
        failWithDifference(fmt::format("the scalar {} of {} is {}, and was {} in the live run ({} = false allows that)",
                                       name, module, is, was, compareResultsOption.name()));
    }
}

std::string Player::describeProgress() const {
    const std::string done = fmt::format("Replayed {} outside calls from {}", supplied_, getPath());
    std::string text = !isAtEnd() ? fmt::format("{}, and stopped {}", done, describeRest())
                       : !recording_.end
                           ? fmt::format("{}, which is cut short at event #{}", done, recording_.last.events)
                           : fmt::format("{}, to the end of the live run ({})", done, recording_.end->cause);
    for (const Entry& entry : simulation_.getConfig().entries()) {
        if (entry.location.origin == Location::Origin::Recording)
            text += fmt::format("\nTaken from the live run: {} = {}", entry.key, entry.value);
    }
    return otherSettings_.empty() ? text : fmt::format("{}\nUnlike in the live run: {}", text, otherSettings_);
}

}  // namespace tickwork::detail
