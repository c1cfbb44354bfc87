#include "replay/model_outline.h"

#include <tickwork/config/input_cache.h>
#include <tickwork/embedding/module_graph.h>
#include <tickwork/extension/event_hash.h>
#include <tickwork/model/param.h>

#include <fmt/ranges.h>

#include <algorithm>
#include <unordered_map>

namespace tickwork::detail {
namespace {

constexpr std::size_t mostValuesKept = 100'000;

void addToOutline(ModelRecord& record, const Module& module, std::span<const Port* const> ports) {
    const auto addPart = [&record](std::string_view what, const std::string& path, std::string_view name,
                                   const std::string& type) {
        record.hash = hashText(hashText(record.hash, name), type);
        if (record.parts.size() < mostValuesKept) record.parts.push_back({fmt::format("{} {}", what, path), type});
    };
    ++record.modules;
    const std::string path = module.getFullPath();
    addPart("module", path, path, module.getClassName());
    for (const Port* port : ports) {
        const std::string name = port->getFullName();
        addPart("port", fmt::format("{}.{}", path, name), name, port->getMessageType().getName());
    }
    module.forEachMember([&](const Member& member) {
        const auto* parameter = dynamic_cast<const Parameter*>(&member);
        if (parameter == nullptr || parameter->isExternal() || record.settings.size() >= mostValuesKept) return;
        const std::string name = path + '.' + member.getFullName();
        record.settings.push_back({name, parameter->str()});
        if (!parameter->isMutable()) return;
        const std::string_view plan = parameter->getPlannedChanges();
        record.settings.push_back({name + ".change-at", std::string{plan.empty() ? "not set" : plan}});
    });
}

/// The part of a long value that lies around the byte at `focus`, with "..." for what is left out.
std::string excerptAround(std::string_view value, std::size_t focus) {
    constexpr std::size_t margin = 30;
    const auto findCharacter = [value](std::size_t at) {
        while (at < value.size() && (value[at] & 0xC0) == 0x80) ++at;  // Not within a UTF-8 character.
        return at;
    };
    const std::size_t head = findCharacter(margin);
    const std::size_t start = findCharacter(std::max(focus, margin) - margin);
    const std::size_t end = findCharacter(std::max(focus, margin) + margin);
    std::string text{value};
    // The last character stays, as it may be a closing quote or bracket.
    if (end + margin < text.size()) text.replace(end, findCharacter(text.size() - 1) - end, "...");
    return start > head + margin ? text.replace(head, start - head, "...") : text;
}

}  // namespace

ModelRecord outlineModel(const Simulation& simulation) {
    ModelRecord record;
    record.network = simulation.getNetwork()->getClassName();
    record.tieOrder = simulation.getTieOrder() == TieOrder::Sender ? "sender" : "scheduled";
    record.settings.push_back({"seed-set", std::to_string(*simulation.getConfig().getInteger(options::seedSet))});
    record.settings.push_back({"the start (sim-start-time, or the time of restore-from)", simulation.getTime().str()});
    record.settings.push_back({"the end of warmup-period", simulation.getWarmupEnd().str()});
    for (const InputFile& file : getInputCache(*simulation.getNetwork()).listFiles()) {
        record.settings.push_back({"the checksum of " + file.path, file.digest});
    }
    const ModuleGraph graph{*simulation.getNetwork()};
    for (const ModuleGraph::Node& node : graph.getNodes()) addToOutline(record, *node.module, graph.getPorts(node));
    return record;
}

std::string describeOtherParts(const ModelRecord& recorded, const ModelRecord& built) {
    const auto isSame = [](const NamedValue& a, const NamedValue& b) {
        return a.subject == b.subject && a.value == b.value;
    };
    const auto [was, is] = std::ranges::mismatch(recorded.parts, built.parts, isSame);
    const bool hasOld = was != recorded.parts.end();
    const bool hasNew = is != built.parts.end();
    if (recorded.parts.empty() || (!hasOld && !hasNew)) {
        if (built.network == recorded.network && built.modules == recorded.modules) {
            return "a module or a port has another name or type";
        }
        return fmt::format("it was {} with {} modules, and is {} with {}", recorded.network, recorded.modules,
                           built.network, built.modules);
    }
    if (hasOld && hasNew && was->subject == is->subject) {
        return fmt::format("{} was of type {}, and is of type {}", was->subject, was->value, is->value);
    }
    const auto lacks = [](const ModelRecord& model, const NamedValue& part) {
        return std::ranges::count(model.parts, part.subject, &NamedValue::subject) == 0;
    };
    if (hasOld && (!hasNew || lacks(built, *was))) return fmt::format("{} is gone", was->subject);
    if (!hasOld || lacks(recorded, *is)) return fmt::format("{} is new", is->subject);
    return fmt::format("{} has changed places with {}", was->subject, is->subject);
}

std::string describeOtherSettings(const ModelRecord& recorded, const ModelRecord& built) {
    constexpr std::size_t mostShown = 5;
    std::unordered_map<std::string_view, std::string_view> values;
    for (const NamedValue& setting : built.settings) values.emplace(setting.subject, setting.value);
    std::vector<std::string> changes;
    for (const auto& [subject, value] : recorded.settings) {
        const auto now = values.find(subject);
        if (now == values.end() || now->second == value) continue;
        const auto focus = static_cast<std::size_t>(std::ranges::mismatch(value, now->second).in1 - value.begin());
        changes.push_back(fmt::format("{} was {} and is {}", subject, excerptAround(value, focus),
                                      excerptAround(now->second, focus)));
    }
    if (const std::size_t count = changes.size(); count > mostShown) {
        changes.resize(mostShown);
        changes.push_back(fmt::format("and {} more settings differ", count - mostShown));
    }
    return fmt::format("{}", fmt::join(changes, ", "));
}

}  // namespace tickwork::detail
