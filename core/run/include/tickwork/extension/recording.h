#pragma once

#include <tickwork/config/config.h>

#include <memory>
#include <optional>
#include <string>

namespace tickwork {

class Scheduler;

/// The file that a run with this configuration records its outside input in, if `record-input` is on.
std::optional<std::string> findRecordingPath(const Config& config);

/// Supplies a simulation's outside input from the recording that `input-recording-file` names, and shuts out all other.
///
/// A scheduler makes one in setSimulation(). A missing or damaged file is an Error there; a recording of another model,
/// and a run that departs from the recorded one, are Errors of the run.
class Playback {
public:
    explicit Playback(Scheduler& scheduler);
    ~Playback();

    /// For the start of takeNextEvent(): schedules the input that came at this point of the live run. False if the
    /// first pending event is not to be taken, as the live run ended before it; the time is then that run's last.
    bool prepareNextEvent();

    const std::string& getPath() const;
    /// How much has been replayed, and how the recording ends.
    std::string describeProgress() const;

private:
    class Player;

    std::unique_ptr<Player> player_;
};

}  // namespace tickwork
