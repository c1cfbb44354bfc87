#pragma once

#include "recording_file.h"

#include <memory>

namespace tickwork::detail {

/// Writes a run's outside input to a file, each call before it can have any effect.
class InputRecorder final : public InputTap, public EventObserver, public LifecycleListener {
public:
    /// Null unless `record-input` is on and the run is not a replay.
    static std::unique_ptr<InputRecorder> makeIfNeeded(Simulation& simulation);
    InputRecorder(Simulation& simulation, std::string path);

private:
    void admitting(Gap gap, std::span<Call> calls) override;
    void eventStarting(Event& event, const Partition& partition) override;
    void lifecycleEvent(LifecycleEvent event) override;

    /// Nothing for a call whose port is gone, which has no effect.
    std::optional<RecordedCall> describe(Call& call);
    void open();
    void close();

    Simulation& simulation_;
    std::string path_;
    std::optional<RecordingWriter> writer_;
    std::vector<InputBatch> early_;  ///< What came before the network was built, and so before the file could begin.
    std::vector<std::uint32_t> namedSerials_;  ///< By slot: the port that the file has named for it.
    Progress progress_;
};

}  // namespace tickwork::detail
