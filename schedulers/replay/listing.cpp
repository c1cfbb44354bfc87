#include <tickwork/schedulers/replay_scheduler.h>

#include "replay/recording_file.h"

#include <boost/algorithm/hex.hpp>
#include <unordered_map>

namespace tickwork {
namespace detail {
namespace {

/// Version 1 keeps no text, so only the types that need no model can be shown as more than bytes.
template <class... Known>
std::string describeBytes(std::string_view typeName, std::string_view bytes) {
    for (const MessageType* type : {&messageType<Known>...}) {
        if (type->getName() == typeName) return AnyMessage::decode(*type, bytes).view().str(SIZE_MAX - 1);
    }
    return fmt::format("{}<{}>", typeName, boost::algorithm::hex_lower(std::string{bytes}));
}

class Lister {
public:
    explicit Lister(const std::function<void(std::string_view)>& print) : print_(print) {}

    void list(const InputBatch& batch) {
        for (const RecordedCall& call : batch.calls) {
            if (call.newTarget) targets_[call.target] = *call.newTarget;
            if (call.kind == CallKind::Cancel) {
                addLine(batch.time, batch.after.events, "cancel", fmt::format("key {}", call.key.value_or(0)));
            } else if (call.kind == CallKind::SetParam) {
                addLine(call.time, batch.after.events, "param",
                        fmt::format("{} = {}", call.bytes, toText(call.text, SIZE_MAX - 1)));
            } else {
                addLine(call.time, batch.after.events, "input", describeDelivery(call));
            }
        }
    }
    void list(const OutputRecord& output) const {
        addLine(output.time, output.event, "output",
                fmt::format("{} {}", output.device, output.describe(SIZE_MAX - 1)));
    }
    void addLine(std::optional<SimTime> time, std::uint64_t events, std::string_view what,
                 std::string_view text) const {
        print_(
            fmt::format("{:<16} {:<8} {:<6} {}\n", time ? time->str() : "?", fmt::format("#{}", events), what, text));
    }

private:
    std::string describeDelivery(const RecordedCall& call) {
        const RecordedCall::Target& target = targets_[call.target];
        std::string text = target.path + ' ';
        text += !call.text.empty()
                    ? call.text
                    : describeBytes<Nothing, bool, char, signed char, unsigned char, short, unsigned short, int,
                                    unsigned, long, unsigned long, long long, unsigned long long, float, double,
                                    SimTime, Duration, std::string>(target.typeName, call.bytes);
        if (call.period) text += fmt::format(", every {}", *call.period);
        if (call.key) text += fmt::format(", key {}", *call.key);
        return text;
    }

    const std::function<void(std::string_view)>& print_;
    std::unordered_map<std::uint32_t, RecordedCall::Target> targets_;
};

}  // namespace
}  // namespace detail

void listRecording(const std::string& path, const std::function<void(std::string_view)>& print) {
    using namespace detail;
    const Recording recording{path, "list"};
    print(fmt::format("Recording of {}, version {}, tie-order {}\n", recording.model.network, recording.version,
                      recording.model.tieOrder));
    Lister lister{print};
    RecordCursor cursor{path, "list"};
    while (const std::optional<RecordType> type = cursor.advance()) {
        if (type == RecordType::Inputs) lister.list(cursor.get<InputBatch>());
        if (type == RecordType::Output) lister.list(cursor.get<OutputRecord>());
    }
    lister.addLine(recording.lastTime, recording.last.events, "end",
                   recording.end ? recording.end->cause : "the recording is cut short");
}

}  // namespace tickwork
