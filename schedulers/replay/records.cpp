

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

void addToModelRecord(detail::ModelRecord& record, const Module& module) {
    const auto add = [&record](std::string_view text) { record.hash = hashText(record.hash, text); };
    ++record.modules;
    add(module.getFullPath());
    add(module.getClassName());
    module.forEachMember([&](const Member& member) {
        const auto* port = dynamic_cast<const Port*>(&member);
        // A collector only looks on, so a replay may do without it.
        if (port == nullptr || port->getKind() == MemberKind::Collector) return;
        add(port->getFullName());
        add(port->getMessageType().getName());
    });
    module.forEachChild([&record](const Module& child) { addToModelRecord(record, child); });
}

}  // namespace

void detail::Progress::add(Event& event) {
    ++events;
    hash = hashEvent(hash, event);
}

detail::ModelRecord detail::ModelRecord::of(const Simulation& simulation) {
    ModelRecord record{simulation.getNetwork()->getClassName()};
    addToModelRecord(record, *simulation.getNetwork());
    return record;
}

std::string detail::readRecordingPath(const Config& config) { return *config.getString(recordingFileOption); }

std::optional<std::string> findRecordingPath(const Config& config) {
    return *config.getBool(recordInputOption) ? std::optional{detail::readRecordingPath(config)} : std::nullopt;
}

}  // namespace tickwork
