#include "trace_writer.h"

#include <tickwork/embedding/simulation.h>

#include <utility>

#include "event_text.h"
#include "json_string.h"

namespace tickwork::detail {
namespace {

std::string startOfTrace(const Config& run) {
    return fmt::format(
        "{{\"traceEvents\":[\n"
        R"({{"ph":"M","pid":1,"name":"process_name","args":{{"name":{}}}}})",
        jsonString(fmt::format("{}, run {}", run.sectionName(), run.runNumber())));
}

/// The members that give an event's message, each with its comma.
std::string describeMessageInTrace(Event& event) {
    const std::string type = nameOfMessageType(event);
    if (type.empty()) return {};
    const MessageView message = event.getMessage();
    return fmt::format(R"(,"message":{}{})", jsonString(type),
                       message.type->shape != nullptr ? R"(,"fields":)" + jsonString(message.str()) : "");
}

}  // namespace

TraceWriter::TraceWriter(std::string path, const Simulation& simulation, RunStamp stamp)
    : ResultWriter(std::move(path), startOfTrace(simulation.getConfig())),
      stamp_(std::move(stamp)),
      start_(simulation.getStartTime()),
      filter_(EventFilter::ofTrace(simulation.getConfig())) {}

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
    if (!filter_.getTimes().contains(partition.getTime()) || !filter_.getModules().contains(*event.getModule())) return;
    const std::lock_guard lock{mutex_};
    const std::optional<std::uint64_t> arrow = takeArrow(event, partition);
    if (!filter_.coversNow(partition)) return;

    const std::string where = place(*event.getModule(), partition.getTime());
    endSlice(openSlices_[&partition]);
    addRecord(fmt::format(R"("ph":"B",{},"cat":"event","name":{},"args":{{"event":{}{}}})", where,
                          jsonString(nameHandler(event)), partition.getEventNumber(), describeMessageInTrace(event)));
    openSlices_[&partition] = {event.getModule(), where};
    if (arrow)
        addRecord(fmt::format(R"("ph":"f",{},"bp":"e","cat":"message","name":"message","id":{})", where, *arrow));
}

std::optional<std::uint64_t> TraceWriter::takeArrow(const Event& event, const Partition& partition) {
    const Port* const port = event.getPort();
    const SimTime now = partition.getTime();
    // Any that were due earlier have been cancelled, or lost on a link.
    arrowsInFlight_.erase(arrowsInFlight_.lower_bound({port, start_, 0}), arrowsInFlight_.lower_bound({port, now, 0}));
    auto arrow = arrowsInFlight_.extract({port, now, event.getOrderKey()});
    if (!arrow) arrow = earlyArrows_.extract({port, now, partition.getCallOf(event.getOrderKey())});
    return arrow ? std::optional{arrow.mapped()} : std::nullopt;
}

void TraceWriter::eventEnded(const Partition& partition) {
    if (!filter_.coversNow(partition)) return;
    const std::lock_guard lock{mutex_};
    endSlice(openSlices_[&partition]);
}

void TraceWriter::endSlice(OpenSlice& slice) {
    if (std::exchange(slice.module, nullptr) != nullptr) addRecord(R"("ph":"E",)" + slice.place);
}

void TraceWriter::messageSent(const Module& sender, Event& delivery, const Partition& partition) {
    if (!filter_.covers(sender, partition) || !filter_.getTimes().contains(delivery.getArrivalTime()) ||
        !filter_.getModules().contains(*delivery.getModule())) {
        return;
    }
    const std::lock_guard lock{mutex_};
    const std::uint64_t id = ++arrowCount_;
    const bool isEarly = partition.getEventNumber() == 0;
    const OrderKey order = isEarly ? partition.getCallOf(delivery.getOrderKey()) : delivery.getOrderKey();
    (isEarly ? earlyArrows_ : arrowsInFlight_)
        .emplace(DeliveryKey{delivery.getPort(), delivery.getArrivalTime(), order}, id);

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
