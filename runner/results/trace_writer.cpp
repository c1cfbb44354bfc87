#include "results/trace_writer.h"

#include <tickwork/embedding/simulation.h>

#include <nlohmann/json.hpp>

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

TraceWriter::TraceWriter(std::string path, const Simulation& simulation)
    : ResultWriter(std::move(path), startOfTrace(simulation.getConfig())),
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
    addRecord(fmt::format(R"("ph":"X",{},"dur":0,"cat":"event","name":{},"args":{{"event":{}{}}})", where,
                          jsonString(event.getName()), partition.getEventNumber(),
                          type.empty() ? "" : ",\"message\":" + jsonString(type)));
    openSlices_[&partition] = event.getModule();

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
    openSlices_[&partition] = nullptr;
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
    if (openSlices_[&partition] != &sender) {
        addRecord(fmt::format(R"("ph":"X",{},"dur":0,"cat":"send","name":"send")", where));
    }
    addRecord(fmt::format(R"("ph":"s",{},"cat":"message","name":"message","id":{})", where, id));
}

void TraceWriter::seal(bool isPartial) {
    getFile()->append(
        fmt::format("\n"
                    R"(],"displayTimeUnit":"ns","otherData":{{"status":"{}"}}}})"
                    "\n",
                    nameStatus(isPartial)));
}

}  // namespace tickwork::detail
