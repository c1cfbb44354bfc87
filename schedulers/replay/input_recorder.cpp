

#include <tickwork/embedding/results.h>
#include <tickwork/extension/simulation_hook.h>
#include <tickwork/schedulers/replay_scheduler.h>

#include "replay/recording_file.h"

namespace tickwork::detail {
namespace {

/// Writes a run's outside input to a file, each call before it can have any effect.
class InputRecorder final : public InputTap, public EventObserver, public LifecycleListener {
public:
    InputRecorder(Simulation& simulation, std::string path) : simulation_(simulation), path_(std::move(path)) {
        simulation.getOutsideInput().addTap(*this);
        simulation.addObserver(this);
    }

private:
    void inputEntering(InputPlace place, std::span<const OutsideCall> calls) override;
    void eventStarting(Event& event, const Partition& partition) override;
    void lifecycleEvent(LifecycleEvent event) override;

    RecordedCall describe(const OutsideCall& call);
    void open();
    void close();

    Simulation& simulation_;
    std::string path_;
    std::optional<RecordingWriter> writer_;
    std::vector<InputBatch> early_;  ///< What came before the network was built, and so before the file could begin.
    std::vector<std::uint32_t> namedSerials_;  ///< By slot: the port that the file has named for it.
    Progress progress_;
};

const SimulationHook recordsInput{[](Simulation& simulation) -> std::unique_ptr<LifecycleListener> {
    const std::optional<std::string> path = findRecordingPath(simulation.getConfig());
    if (!path || simulation.getOutsideInput().isReplaced()) return nullptr;
    return std::make_unique<InputRecorder>(simulation, *path);
}};

void InputRecorder::inputEntering(InputPlace place, std::span<const OutsideCall> calls) {
    InputBatch batch{progress_, place, {}};
    for (const OutsideCall& call : calls) batch.calls.push_back(describe(call));
    if (writer_) {
        writer_->write(batch);
    } else {
        early_.push_back(std::move(batch));
    }
}

RecordedCall InputRecorder::describe(const OutsideCall& call) {
    RecordedCall recorded{call.port == nullptr, call.key, call.time, call.period, 0, {}, {}};
    if (recorded.isCancel) return recorded;

    const MessageView message = call.message;
    const auto [slot, serial] = call.port->getKey();
    recorded.port = slot;
    if (namedSerials_.size() <= slot) namedSerials_.resize(slot + 1);
    if (namedSerials_[slot] != serial) {
        message.type->requireEncodable(fmt::format("recording the input for {}", call.port->getFullPath()));
        namedSerials_[slot] = serial;
        recorded.portName = {call.port->getFullPath(), message.type->getName()};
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

}  // namespace
}  // namespace tickwork::detail
