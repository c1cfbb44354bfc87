#include <tickwork/extension/event_hash.h>
#include <tickwork/schedulers/replay_scheduler.h>

#include "replay/records.h"

namespace tickwork {
namespace {

const Option recordInputOption{{.name = "record-input",
                                .type = OptionType::Bool,
                                .defaultValue = "false",
                                .doc = "Record all outside input, so that ReplayScheduler can run it again."}};
const Option recordingFileOption{{.name = "input-recording-file",
                                  .type = OptionType::Filename,
                                  .defaultValue = "${resultdir}/${configname}-${iterationvarsf}#${repetition}.rec",
                                  .doc = "The file that record-input writes and ReplayScheduler reads."}};

}  // namespace

void detail::Progress::add(Event& event) {
    ++events;
    hash = hashEvent(hash, event);
}

std::string detail::OutputRecord::describe(std::size_t limit) const {
    return toText(bytes, limit) + (peer.empty() ? "" : " to " + peer);
}

detail::OutputRecord detail::recordOutput(const DeviceOutput& output, std::uint64_t event, bool isModels) {
    return {event,
            output.device->simTime(),
            output.device->getFullPath(),
            std::string{output.peer},
            std::string{output.bytes},
            isModels,
            output.isGuarded};
}

std::vector<std::string> detail::listFieldNames(const MessageType& type) {
    return type.shape != nullptr ? type.shape->getFieldNames() : std::vector<std::string>{};
}

std::string detail::readRecordingPath(const Config& config) { return *config.getString(recordingFileOption); }

std::optional<std::string> findRecordingPath(const Config& config) {
    return *config.getBool(recordInputOption) ? std::optional{detail::readRecordingPath(config)} : std::nullopt;
}

}  // namespace tickwork
