#pragma once

#include <tickwork/schedulers/sequential_scheduler.h>

#include <memory>
#include <optional>

namespace tickwork {

/// The file that a run with this configuration records its outside input in, if `record-input` is on.
std::optional<std::string> findRecordingPath(const Config& config);

/// Runs a recorded run again at full speed, with the same events, and stops where that run stopped.
///
/// A missing or damaged file is an Error when the scheduler is installed; a recording of another model, and a run that
/// departs from the recorded one, are Errors of the run.
class ReplayScheduler : public SequentialScheduler {
public:
    ReplayScheduler();
    ~ReplayScheduler() override;

    void setSimulation(Simulation* simulation) override;
    Event* takeNextEvent() override;
    std::string str() const override;
    std::string getSummary() const override;

private:
    class Player;

    std::unique_ptr<Player> player_;
};

}  // namespace tickwork
