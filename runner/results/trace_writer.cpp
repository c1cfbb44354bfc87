#include "results/trace_writer.h"

#include <tickwork/embedding/simulation.h>

#include <nlohmann/json.hpp>
#include <utility>

#include "results/event_text.h"

namespace tickwork::detail {
namespace {

const Option traceIntervalsOption{{.name = "trace-recording-intervals",
                                   .type = OptionType::Custom,
                                   .doc = "When the trace is recorded, as in 5s..6s."}};

std::string jsonString(std::string_view text) {
    return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::string startOfTrace(const Config& run) {
    return fmt::format(
        "{{\"traceEvents\":[\n"
        R"({{"ph":"M","pid":1,"name":"process_name","args":{{"name":{}}}}})",
        jsonString(fmt::format("{}, run {}", run.sectionName(), run.runNumber())));
}

}  // namespace

TraceWriter::TraceWriter(std::string path, const Simulation& simulation, RunStamp stamp)
    : ResultWriter(std::move(path), startOfTrace(simulation.getConfig())),
      stamp_(std::move(stamp)),
      start_(simulation.getStartTime()),
      intervals_(simulation.getConfig(), traceIntervalsOption) {}

/// A record starts with its comma, so that the file can be closed after any of them.
void TraceWriter::addRecord(const std::string& members) { add(",\n{" + members + '}'); }

std::string TraceWriter::place(const Module& module, SimTime time) {
    const auto [track, isNew] = tracks_.try_emplace(module.getFullPath(), tracks_.size() + 2);  // 1 is the process
    if (isNew) {
        addRecord(fmt::format(R"("ph":"M","pid":1,"tid":{},"name":"thread_name","args":{{"name":{}}})", track->second,
                              jsonString(track->first)));
    }
    constexpr int microsecondsPerSecond = 1'000'000;
    return fmt::format(R"("pid":1,"tid":{},"ts":{})", track->second,
                       ((time - start_) * microsecondsPerSecond).toDecimal());
}

void TraceWriter::eventStarting(Event& event, const Partition& partition) {
    if (event.getModule() == nullptr || !intervals_.contains(partition.getTime())) return;
    const std::lock_guard lock{mutex_};
    const std::string where = place(*event.getModule(), partition.getTime());
    const std::string type = nameOfMessageType(event);
    endSlice(openSlices_[&partition]);
    addRecord(fmt::format(R"("ph":"B",{},"cat":"event","name":{},"args":{{"event":{}{}}})", where,
                          jsonString(event.getName()), partition.getEventNumber(),
                          type.empty() ? "" : ",\"message\":" + jsonString(type)));
    openSlices_[&partition] = {event.getModule(), where};

    const DeliveryKey key{partition.getTime(), event.getPriority(), event.getPort()};
    const auto arrow = arrowsInFlight_.lower_bound(key);
    if (arrow == arrowsInFlight_.end() || arrow->first != key) return;
    if (arrow->second != 0) {
        addRecord(
            fmt::format(R"("ph":"f",{},"bp":"e","cat":"message","name":"message","id":{})", where, arrow->second));
    }
    arrowsInFlight_.erase(arrow);
}

void TraceWriter::eventEnded(const Partition& partition) {
    if (!intervals_.contains(partition.getTime())) return;
    const std::lock_guard lock{mutex_};
    endSlice(openSlices_[&partition]);
}

void TraceWriter::endSlice(OpenSlice& slice) {
    if (std::exchange(slice.module, nullptr) != nullptr) addRecord(R"("ph":"E",)" + slice.place);
}

void TraceWriter::messageSent(const Module& sender, Event& delivery, const Partition& partition) {
    if (!intervals_.contains(delivery.getArrivalTime())) return;
    const std::lock_guard lock{mutex_};
    // A message from outside the intervals gets no arrow, but holds its place among those that arrive with it.
    const std::uint64_t id = intervals_.contains(partition.getTime()) ? ++arrowCount_ : 0;
    arrowsInFlight_.emplace(DeliveryKey{delivery.getArrivalTime(), delivery.getPriority(), delivery.getPort()}, id);
    if (id == 0) return;

    // An arrow starts at a slice, and a module that sends from initialize() has none yet.
    const std::string where = place(sender, partition.getTime());
    OpenSlice own{openSlices_[&partition].module != &sender ? &sender : nullptr, where};
    if (own.module != nullptr) addRecord(fmt::format(R"("ph":"B",{},"cat":"send","name":"send")", where));
    addRecord(fmt::format(R"("ph":"s",{},"cat":"message","name":"message","id":{})", where, id));
    endSlice(own);
}

/// An event that has thrown has not ended.
void TraceWriter::finish() {
    for (auto& entry : openSlices_) endSlice(entry.second);
    flush();
}

void TraceWriter::seal(bool isPartial) {
    getFile()->append(fmt::format(
        "\n"
        R"(],"displayTimeUnit":"ns","otherData":{{"status":"{}","runid":{},"datetime":"{}","seedset":{},)"
        R"("settingsid":"{}"}}}})"
        "\n",
        nameStatus(isPartial), jsonString(stamp_.runId), stamp_.dateTime, stamp_.seedSet, stamp_.settingsId));
}

}  // namespace tickwork::detail
