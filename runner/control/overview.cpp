#include "overview.h"

#include <tickwork/embedding/module_state.h>
#include <tickwork/model/param.h>
#include <tickwork/model/process.h>
#include <tickwork/model/statistic.h>
#include <tickwork/schedulers/real_time_scheduler.h>
#include <tickwork/schedulers/replay_scheduler.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <cmath>

#include "event_text.h"
#include "journal.h"
#include "module_values.h"

namespace tickwork::control {
namespace {

/// Each list of a module is cut off at this length.
constexpr std::size_t longestList = 200;
constexpr std::size_t longestValueText = 2000;
constexpr std::size_t mostSearchResults = 30;

std::string spellTime(SimTime time) { return time.sinceEpoch().toDecimal(); }

void addToList(FieldJson& list, const auto& describe) {
    if (list.size() < longestList) list.push_back(describe());
}

FieldJson describeInput(const Port& input) {
    const MessageType& type = input.getMessageType();
    return {{"name", input.getFullName()},
            {"type", input.getTypeName()},
            {"example", type.shape != nullptr ? FieldJson(toJsonValue(AnyMessage::makeDefault(type).view()).dump())
                                              : FieldJson{}}};
}

FieldJson describeStatistic(const Recorder& recorder) {
    FieldJson figures = FieldJson::object();
    for (const ScalarResult& figure : readFigures(recorder)) figures[figure.name] = figure.value;
    const auto* level = dynamic_cast<const Level*>(&recorder);
    return {{"name", recorder.getFullName()},
            {"unit", recorder.getUnit()},
            {"value", level != nullptr ? FieldJson(level->get()) : FieldJson{}},
            {"figures", std::move(figures)}};
}

void describeMembers(const Module& module, FieldJson& json) {
    module.forEachMember([&json](const Member& member) {
        if (const auto* parameter = dynamic_cast<const Parameter*>(&member)) {
            addToList(json["parameters"], [&] {
                return FieldJson{{"name", parameter->getFullName()},
                                 {"text", parameter->str().substr(0, longestValueText)},
                                 {"doc", parameter->getDoc()},
                                 {"source", parameter->getSource()},
                                 {"is_mutable", parameter->isMutable()}};
            });
        } else if (const auto* recorder = dynamic_cast<const Recorder*>(&member)) {
            addToList(json["statistics"], [&] { return describeStatistic(*recorder); });
        } else if (member.getKind() == MemberKind::Input) {
            addToList(json["inputs"], [&] { return describeInput(static_cast<const Port&>(member)); });
        }
    });
}

void describePendingEvents(const Module& module, FieldJson& json) {
    std::vector<Event*> pending;
    module.getPartition().getFES().forEach([&](Event& event) {
        if (event.getModule() == &module && detail::isModelEvent(event)) pending.push_back(&event);
    });
    const auto shownEnd = pending.begin() + static_cast<std::ptrdiff_t>(std::min(pending.size(), longestList));
    std::partial_sort(pending.begin(), shownEnd, pending.end(), [](auto* a, auto* b) { return a->precedes(*b); });
    json["pending_count"] = pending.size();
    for (Event* event : std::span{pending.begin(), shownEnd}) {
        json["pending"].push_back(
            {{"time", spellTime(event->getArrivalTime())}, {"text", detail::describeHandling(*event)}});
    }
}

void addMatches(FieldJson& found, const Module& module, const std::string& path, const std::string& text) {
    if (found.size() == mostSearchResults) return;
    const auto holdsText = [&text](const std::string& name) {
        return boost::to_lower_copy(name).find(text) != std::string::npos;
    };
    if (holdsText(path) || holdsText(module.getClassName()))
        found.push_back({{"path", path}, {"type", module.getClassName()}});
    module.forEachChild([&](const Module& child) { addMatches(found, child, path + '.' + child.getFullName(), text); });
}

}  // namespace

FieldJson describeLateness(const Lateness& lateness) {
    const auto toSeconds = [](Lateness::Nanoseconds time) { return Duration{time}.toSeconds(); };
    return {{"median", toSeconds(lateness.getPercentile(50))},
            {"p99", toSeconds(lateness.getPercentile(99))},
            {"max", toSeconds(lateness.getMax())},
            {"count", lateness.getCount()},
            {"late", lateness.getCountPastTolerance()}};
}

FieldJson describeSimulation(Simulation& simulation) {
    Scheduler& scheduler = *simulation.getScheduler();
    const std::optional<SimTime> limit = simulation.getTimeLimit();
    const std::optional<Picoseconds> date = simulation.getConfig().getStartDate();
    const std::optional<std::string> recording = findRecordingPath(simulation.getConfig());
    FieldJson json{{"network", simulation.getNetwork()->getFullPath()},
                   {"section", simulation.getConfig().sectionName()},
                   {"partitions", simulation.getPartitionCount()},
                   {"has_devices", Wait::isWatching(scheduler)},
                   {"start", spellTime(simulation.getStartTime())},
                   {"warmup_end", spellTime(simulation.getWarmupEnd())},
                   {"limit", limit ? FieldJson(spellTime(*limit)) : FieldJson{}},
                   {"date", date ? FieldJson(Duration::fromTicks(*date).toSeconds()) : FieldJson{}},
                   {"recording", recording ? FieldJson(*recording) : FieldJson{}},
                   {"next", nullptr}};
    Event* next = simulation.getPartitionCount() == 1 ? simulation.getFES()->peekFirst() : nullptr;
    if (next != nullptr && detail::isModelEvent(*next)) {
        json["next"] = FieldJson::parse(Journal::describePending(*next, simulation.getPartition()));
    }
    if (const auto* realTime = dynamic_cast<const RealTimeScheduler*>(&scheduler)) {
        json["scaling"] = realTime->getScaling();
        json["lateness"] = describeLateness(realTime->getLateness());
    }
    return json;
}

FieldJson describeModule(Module& module) {
    FieldJson json{{"path", module.getFullPath()},
                   {"type", module.getClassName()},
                   {"text", module.str().substr(0, longestValueText)},
                   {"numbers", listNumbers(module)}};
    for (const char* list : {"parameters", "state", "statistics", "inputs", "processes", "pending"}) {
        json[list] = FieldJson::array();
    }
    describeMembers(module, json);
    for (const auto& field : printDeclaredState(module)) {
        addToList(json["state"], [&] { return FieldJson{{"name", field.first}, {"text", field.second}}; });
    }
    const std::vector<ProcessRef> processes = listProcesses(module);
    json["process_count"] = processes.size();
    for (const ProcessRef& process : processes) {
        addToList(json["processes"], [&] {
            return FieldJson{
                {"name", process.getName()}, {"number", process.getNumber()}, {"wait", process.describeWait()}};
        });
    }
    describePendingEvents(module, json);
    return json;
}

FieldJson listNumbers(Module& module) {
    FieldJson numbers = FieldJson::object();
    const ModuleValues values{module};
    for (const auto& [name, value] : values.list()) {
        if (numbers.size() >= 10 * longestList) break;
        forEachNumber(name, value, [&numbers](const NamedNumber& number) {
            const double read = readNumber(number.view);
            numbers[number.name] = std::isfinite(read) ? FieldJson(read) : FieldJson{};
            return numbers.size() < longestList;
        });
    }
    return numbers;
}

FieldJson searchModules(const Module& network, std::string_view text) {
    FieldJson found = FieldJson::array();
    addMatches(found, network, network.getFullPath(), boost::to_lower_copy(std::string{text}));
    return found;
}

}  // namespace tickwork::control
