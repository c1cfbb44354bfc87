#pragma once

#include <tickwork/schedulers/sequential_scheduler.h>

#include <functional>
#include <memory>
#include <optional>

namespace tickwork {

namespace detail {
class Player;
}

/// The file that a run with this configuration records its outside input in, if `record-input` is on.
std::optional<std::string> findRecordingPath(const Config& config);
/// Gives a recording's input and output as text, a line at a time. It needs no model.
void listRecording(const std::string& path, const std::function<void(std::string_view)>& print);

/// Runs a recorded run again at full speed, with the same events, and stops where that run stopped. With
/// `replay-mode = stimulus`, feeds its input to a model that may have changed.
///
/// A missing or damaged file is an Error when the scheduler is installed; a difference from the recording is an Error
/// of the run.
class ReplayScheduler : public SequentialScheduler {
public:
    ReplayScheduler();
    ~ReplayScheduler() override;

    /// A stimulus takes over the live run's parameters and seed, where the configuration does not set them anew.
    Config completeConfig(const Config& config) const override;
    void setSimulation(Simulation* simulation) override;
    Event* takeNextEvent() override;
    std::string_view describeIdle() const override;
    std::string str() const override;
    std::string getSummary() const override;

private:
    std::unique_ptr<detail::Player> player_;
};

}  // namespace tickwork
