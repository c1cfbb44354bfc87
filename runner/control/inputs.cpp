#include "inputs.h"

#include "inspection.h"

namespace tickwork::control {
namespace {

/// Calls `use` with each index, and adds the index to an Error.
void forEachItem(std::size_t count, std::string_view consequence, const auto& use) {
    for (std::size_t index = 0; index < count; ++index) {
        try {
            use(index);
        } catch (const Error& error) {
            throw Error(fmt::format("item {}: {}; {}", index, error.what(), consequence));
        }
    }
}

constexpr std::string_view noneSent = "no item of this request was sent";
constexpr std::string_view earlierOnesSent = "the items before it were sent";

}  // namespace

Port& findTarget(const Simulation& simulation, const Params& params, MemberKind kind) {
    auto& port = dynamic_cast<Port&>(findMember(simulation, params, kind));
    if (!port.hasHandler() && !port.isConnected()) {
        throw Error(fmt::format("{} has no handler, and leads to none", port.getFullPath()));
    }
    return port;
}

AnyMessage makeMessage(const Port& port, const nlohmann::json& value) try {
    return messageFromJsonValue(port.getMessageType(), value);
} catch (const Error& error) {
    throw Error(fmt::format("{}: {}", port.getFullPath(), error.what()));
}

void Inputs::inject(const Params& params, const Sender& sender) {
    const Port& input = findTarget(simulation_, params, MemberKind::Input);
    const SchedulerHandle& handle = sender.handle;
    if (!params.has("values")) return handle.injectAny(input, makeMessage(input, params.getAny("value")));
    if (params.has("value")) throw ProtocolError(ErrorCode::BadParams, "give 'value' or 'values', not both");

    const nlohmann::json& values = params.getList("values");
    std::vector<AnyMessage> messages;
    forEachItem(values.size(), noneSent, [&](std::size_t i) { messages.push_back(makeMessage(input, values[i])); });
    forEachItem(values.size(), earlierOnesSent,
                [&](std::size_t i) { handle.injectAny(input, std::move(messages[i])); });
}

std::uint64_t Inputs::schedule(const Params& params, const Sender& sender) {
    const Port& input = findTarget(simulation_, params, MemberKind::Input);
    if (params.has("at") == params.has("after")) throw ProtocolError(ErrorCode::BadParams, "give 'at' or 'after'");
    const Deadline first = params.has("at") ? Deadline{SimTime{params.getTime("at")}} : params.getTime("after");
    const auto period = params.has("period") ? std::optional{params.getTime("period")} : std::nullopt;
    EventKey key = sender.handle.scheduleAny(first, input, makeMessage(input, params.getAny("value")), period);
    if (keys_.size() >= pruneKeysAt_) {
        std::erase_if(keys_, [](const auto& entry) { return !entry.second.isPending(); });
        pruneKeysAt_ = 2 * keys_.size() + 64;
    }
    keys_.emplace(++lastKey_, std::move(key));
    return lastKey_;
}

void Inputs::scheduleMany(const Params& params, const Sender& sender) {
    const Port& input = findTarget(simulation_, params, MemberKind::Input);
    const SchedulerHandle& handle = sender.handle;
    const SimTime now = sender.time;
    const nlohmann::json& events = params.getList("events");
    std::vector<Timed<AnyMessage>> messages;
    forEachItem(events.size(), noneSent, [&](std::size_t i) {
        if (!events[i].is_array() || events[i].size() != 2) throw Error("expected [time, value]");
        const SimTime time{readTime(events[i][0])};
        if (time <= now) throw Error(fmt::format("t={} is not after the current time t={}", time, now));
        messages.push_back({time, makeMessage(input, events[i][1])});
    });
    forEachItem(events.size(), earlierOnesSent,
                [&](std::size_t i) { handle.scheduleAny(messages[i].time, input, std::move(messages[i].message)); });
}

EventKey Inputs::findKey(const Params& params) const {
    const std::uint64_t number = params.getCount("key");
    if (number == 0 || number > lastKey_) throw Error(fmt::format("there is no key {}", number));
    const auto found = keys_.find(number);
    return found != keys_.end() ? found->second : EventKey{};
}

}  // namespace tickwork::control
