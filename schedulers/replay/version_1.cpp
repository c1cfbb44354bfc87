#include "replay/version_1.h"

namespace tickwork::detail {
namespace {

void decodeEach(std::string_view& bytes, auto&... values) { (decode(bytes, values), ...); }

}  // namespace

void decodeVersion1(std::string_view& bytes, ModelRecord& model) {
    decodeEach(bytes, model.network, model.modules, model.hash);
    model.tieOrder = "scheduled";
}

void decodeVersion1(std::string_view& bytes, InputBatch& batch) {
    decodeEach(bytes, batch.after, batch.place.ownCalls, batch.place.gap);
    for (auto left = decode<std::uint64_t>(bytes); left > 0; --left) {
        RecordedCall& call = batch.calls.emplace_back();
        call.kind = decode<bool>(bytes) ? CallKind::Cancel : CallKind::Deliver;
        decode(bytes, call.key);
        if (call.kind == CallKind::Cancel) {
            call.time = SimTime::never();
            continue;
        }
        std::optional<std::pair<std::string, std::string>> port;
        decodeEach(bytes, call.time, call.period, call.target, port, call.bytes);
        if (port) call.newTarget = {port->first, port->second, {}};
    }
}

void decodeVersion1(std::string_view& bytes, EndRecord& end) {
    decodeEach(bytes, end.after, end.time, end.cause);
    if (end.cause == "no more events") end.nextEventTime = SimTime::never();
    // Every error of that version gave its place in one of these forms, and no other cause did.
    const auto says = [&end](std::string_view words) { return end.cause.find(words) != std::string::npos; };
    if (says(", event #")) end.ending = Ending::Failed;
    if (says("while finishing at t=")) end.ending = Ending::FailedInFinish;
}

}  // namespace tickwork::detail
