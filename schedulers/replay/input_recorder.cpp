#include <tickwork/embedding/results.h>
#include <tickwork/extension/simulation_hook.h>
#include <tickwork/model/param.h>
#include <tickwork/schedulers/replay_scheduler.h>

#include "replay/event_notes.h"
#include "replay/live_settings.h"
#include "replay/model_outline.h"

namespace tickwork::detail {
namespace {

const Option notedEventsOption{
    {.name = "input-recording-events",
     .type = OptionType::Integer,
     .defaultValue = "10000000",
     .doc = "For how many events a recording keeps a note, by which a replay names the first that differs."}};

std::uint64_t readNotedEvents(const Config& config) {
    const std::int64_t count = *config.getInteger(notedEventsOption);
    if (count < 0) config.find(notedEventsOption)->fail("a count cannot be negative");
    return static_cast<std::uint64_t>(count);
}

/// Writes a run's outside input to a file, each call before it can have any effect. It also writes the events, output
/// and results that a replay is compared with.
class InputRecorder final : public InputTap, public EventObserver, public LifecycleListener {
public:
    InputRecorder(Simulation& simulation, std::string path)
        : simulation_(simulation), path_(std::move(path)), notes_(readNotedEvents(simulation.getConfig())) {
        simulation.getOutsideInput().addTap(*this);
        simulation.addObserver(this);
    }

private:
    void inputEntering(InputPlace place, std::span<const OutsideCall> calls) override;
    void outputLeaving(const DeviceOutput& output, bool isModels) override;
    void eventStarting(Event& event, const Partition& partition) override;
    void eventEnded(const Partition& partition) override;
    void lifecycleEvent(LifecycleEvent event) override;

    RecordedCall describe(const OutsideCall& call);
    void write(std::string body);
    void open();
    void noteStop();
    void noteScalars();
    void close();

    Simulation& simulation_;
    std::string path_;
    std::optional<RecordingWriter> writer_;
    std::vector<std::string> early_;  ///< What came before the network was built, and so before the file could begin.
    std::vector<std::uint32_t> namedSerials_;  ///< By slot: the port that the file has named for it.
    Progress progress_;
    EventNoteWriter notes_;
    EndRecord end_;
    bool isInEvent_ = false;
    bool hasStopped_ = false;
};

const SimulationHook recordsInput{[](Simulation& simulation) -> std::unique_ptr<LifecycleListener> {
    const std::optional<std::string> path = findRecordingPath(simulation.getConfig());
    if (!path || simulation.getOutsideInput().isReplaced()) return nullptr;
    return std::make_unique<InputRecorder>(simulation, *path);
}};

void InputRecorder::inputEntering(InputPlace place, std::span<const OutsideCall> calls) {
    InputBatch batch{progress_, place, simulation_.getTime(), {}};
    for (const OutsideCall& call : calls) batch.calls.push_back(describe(call));
    write(encodeBody(batch));
}

void InputRecorder::outputLeaving(const DeviceOutput& output, bool isModels) {
    write(encodeBody(recordOutput(output, progress_.events, isModels)));
}

RecordedCall InputRecorder::describe(const OutsideCall& call) {
    if (call.parameter != nullptr) {
        return {CallKind::SetParam, {}, call.time, {}, 0, {}, call.parameter->getFullPath(), std::string{call.text}};
    }
    const CallKind kind = call.port != nullptr ? CallKind::Deliver : CallKind::Cancel;
    RecordedCall recorded{kind, call.key, call.time, call.period, 0, {}, {}, {}};
    if (kind == CallKind::Cancel) return recorded;

    const MessageView message = call.message;
    const auto [slot, serial] = call.port->getKey();
    recorded.target = slot;
    if (namedSerials_.size() <= slot) namedSerials_.resize(slot + 1);
    if (namedSerials_[slot] != serial) {
        message.type->requireEncodable(fmt::format("recording the input for {}", call.port->getFullPath()));
        namedSerials_[slot] = serial;
        recorded.newTarget = {call.port->getFullPath(), message.type->getName(), listFieldNames(*message.type)};
    }
    message.type->encode(recorded.bytes, message.data);
    constexpr std::size_t longestText = 1000;
    recorded.text = message.str(longestText);
    return recorded;
}

void InputRecorder::write(std::string body) {
    if (writer_) {
        writer_->write(body);
    } else {
        early_.push_back(std::move(body));
    }
}

void InputRecorder::eventStarting(Event& event, const Partition& /*partition*/) {
    isInEvent_ = true;
    progress_.add(event);
    notes_.add(event, progress_);
    writer_->mark(progress_);
}

void InputRecorder::eventEnded(const Partition& /*partition*/) {
    isInEvent_ = false;
    if (notes_.isFull()) write(encodeBody(notes_.takeBlock()));
}

void InputRecorder::lifecycleEvent(LifecycleEvent event) {
    using enum LifecycleEvent;
    if (event == PreNetworkInitialize) open();
    if (event == PostNetworkInitialize && simulation_.getPartitionCount() > 1) {
        throw Error("a parallel run takes no outside input, so there is none to record; set record-input = false");
    }
    // The file gets its name only now, so that a run which cannot start leaves the last recording alone.
    const bool hasEnded = event == PostNetworkInitialize && simulation_.describeStop() == endedByTheModel;
    if (event == SimulationStart || hasEnded) writer_->publish();
    if (event == PreNetworkFinish) noteStop();
    if (event == PostNetworkFinish) noteScalars();
    // What fails later, such as the check of a fingerprint, is no part of the run.
    if (event == SimulationError && !end_.hasFinished) {
        end_.ending = hasStopped_ ? Ending::FailedInFinish : Ending::Failed;
    }
    if (event == RunEnd && writer_) close();
}

void InputRecorder::open() {
    writer_.emplace(path_);
    write(encodeBody(outlineModel(simulation_)));
    write(encodeBody(recordSettings(simulation_.getConfig())));
    for (const std::string& body : std::exchange(early_, {})) writer_->write(body);
}

void InputRecorder::noteStop() {
    hasStopped_ = true;
    if (simulation_.describeStop() == endedByTheModel) {
        end_.ending = isInEvent_ ? Ending::EndedInEvent : Ending::EndedBetweenEvents;
        return;
    }
    const Event* next = simulation_.getFES()->peekFirst();
    end_.nextEventTime = next != nullptr ? next->getArrivalTime() : SimTime::never();
}

void InputRecorder::noteScalars() {
    end_.hasFinished = true;
    for (const auto& [module, results] : simulation_.getResults().getData().modules) {
        for (const ScalarResult& scalar : results.scalars) end_.scalars.push_back({module, scalar.name, scalar.value});
    }
}

void InputRecorder::close() {
    if (!hasStopped_ && !end_.isFailure()) noteStop();
    if (!notes_.isEmpty()) write(encodeBody(notes_.takeBlock()));
    end_.after = progress_;
    end_.time = simulation_.getTime();
    end_.cause = simulation_.getResults().getData().partialReason.value_or(std::string{simulation_.describeStop()});
    write(encodeBody(end_));
    writer_->sync();
    writer_.reset();
}

}  // namespace
}  // namespace tickwork::detail
