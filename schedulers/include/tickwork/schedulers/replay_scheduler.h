#pragma once

#include <tickwork/extension/recording.h>
#include <tickwork/schedulers/sequential_scheduler.h>

#include <optional>

namespace tickwork {

/// Runs a recorded run again at full speed, with the same events, and stops where that run stopped.
class ReplayScheduler : public SequentialScheduler {
public:
    void setSimulation(Simulation* simulation) override;
    Event* takeNextEvent() override;

    bool isReplaying() const override { return true; }
    std::string str() const override { return "replay of " + playback_->getPath(); }
    std::string getSummary() const override { return playback_->describeProgress(); }

private:
    std::optional<Playback> playback_;
};

}  // namespace tickwork
