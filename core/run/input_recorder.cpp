#include "input_recorder.h"

#include <tickwork/embedding/results.h>
#include <tickwork/extension/recording.h>
#include <tickwork/extension/scheduler.h>

#include "inbox.h"
#include "network.h"

namespace tickwork::detail {

std::unique_ptr<InputRecorder> InputRecorder::makeIfNeeded(Simulation& simulation) {
    const std::optional<std::string> path = findRecordingPath(simulation.getConfig());
    return path && !simulation.getScheduler()->isReplaying() ? std::make_unique<InputRecorder>(simulation, *path)
                                                             : nullptr;
}

InputRecorder::InputRecorder(Simulation& simulation, std::string path)
    : simulation_(simulation), path_(std::move(path)) {
    simulation.getHandle();
    simulation.getInbox()->setTap(*this, false);
    simulation.addObserver(this);
    simulation.addLifecycleListener(this);
}

void InputRecorder::admitting(Gap gap, std::span<Call> calls) {
    InputBatch batch{progress_, simulation_.getInbox()->countOwnCalls(), gap, {}};
    for (Call& call : calls) {
        if (auto recorded = describe(call)) batch.calls.push_back(std::move(*recorded));
    }
    if (batch.calls.empty()) return;
    if (writer_) {
        writer_->write(batch);
    } else {
        early_.push_back(std::move(batch));
    }
}

std::optional<RecordedCall> InputRecorder::describe(Call& call) {
    RecordedCall recorded;
    recorded.isCancel = call.type == Call::Type::Cancel;
    if (call.key) recorded.key = call.key->id;
    if (recorded.isCancel) return recorded;

    const Port* port = simulation_.getTree().getPorts().find(call.port);
    if (port == nullptr) return std::nullopt;
    recorded.time = call.type == Call::Type::Inject ? simulation_.getTime() : call.time;
    if (call.period != Duration{}) recorded.period = call.period;

    const MessageView message = call.message.view();
    recorded.port = call.port.slot;
    if (namedSerials_.size() <= call.port.slot) namedSerials_.resize(call.port.slot + 1);
    if (namedSerials_[call.port.slot] != call.port.serial) {
        message.type->requireEncodable(fmt::format("recording the input for {}", port->getFullPath()));
        namedSerials_[call.port.slot] = call.port.serial;
        recorded.portName = {port->getFullPath(), message.type->getName()};
    }
    message.type->encode(recorded.message, message.data);
    return recorded;
}

void InputRecorder::eventStarting(Event& event, const Partition& /*partition*/) {
    progress_.add(event);
    writer_->mark(progress_);
}

void InputRecorder::lifecycleEvent(LifecycleEvent event) {
    if (event == LifecycleEvent::PreNetworkInitialize) open();
    if (event == LifecycleEvent::PostNetworkInitialize && simulation_.getPartitionCount() > 1) {
        throw Error("a parallel run takes no outside input, so there is none to record; set record-input = false");
    }
    // Not before, so that a run that cannot start leaves the last recording alone.
    if (event == LifecycleEvent::SimulationStart) writer_->publish();
    if (event == LifecycleEvent::RunEnd && writer_) close();
}

void InputRecorder::open() {
    writer_.emplace(path_);
    writer_->write(ModelRecord::of(simulation_));
    for (const InputBatch& batch : std::exchange(early_, {})) writer_->write(batch);
}

void InputRecorder::close() {
    const std::string stop{simulation_.describeStop()};
    const std::string cause = simulation_.getResults().getData().partialReason.value_or(stop);
    writer_->write(EndRecord{progress_, simulation_.getTime(), cause});
    writer_.reset();
}

}  // namespace tickwork::detail
