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
///
/// Each line has the time, the number of events that had begun, and then the port with the first 1,000 characters of
/// the message, or the device with its bytes.
void listRecording(const std::string& path, const std::function<void(std::string_view)>& print);

/// Runs a recorded run again at full speed, with the same events, and stops where that run stopped. With
/// `replay-mode = stimulus`, feeds its input to a model that may have changed.
///
/// A missing or damaged file is an Error when the scheduler is installed; a difference from the recording is an Error
/// of the run.
///
/// A recording holds the calls of handles, cancellations, injections, `processEvent` and what is written to devices. It
/// can be made under any scheduler but the parallel one. A message without fields fails the recorded run when it first
/// arrives. A handler's own handle calls are not recorded, as the replay makes them again. A key that was made outside
/// does not exist in a replay, so a handler that cancels it is recorded as outside input. An earlier recording stays if
/// the live run fails to initialise, or if another run is writing the file.
///
/// The result files of a replay end in `-replay`. In an exact replay:
/// - Another module, port or message type is refused before the run. Another event, write, ending or scalar is an
///   error, as is a shorter `sim-time-limit`. Turn `replay-compare-results` off if a scalar measures wall time.
/// - The first `input-recording-events` events have a note of about 10 bytes each. After them, a difference is placed
///   to within 65,536 events.
/// - A watch that writes nothing at all, as behind isReplaying(), is no difference, unless
///   `replay-compare-output = true` is given.
/// - If the live run failed for an outside cause, such as lag, the replay fails at the same point and quotes the cause.
/// - If the live process crashed or was killed, the replay runs up to and including the event that had begun. A file
///   that was cut short runs up to its last whole record. After a crash, a halt or an early finish, the results are
///   partial.
///
/// With a stimulus:
/// - Each input goes to the port of its path. A port that is gone, or that takes another type or other fields, is an
///   error.
/// - The run goes on to its own `sim-time-limit`, or else to the time at which the live run ended. If the live run
///   failed, it goes on for as long again, and for at least 10,000 events. If it stops with input left, or before the
///   time of the failure, its results are partial.
/// - `replay-compare-output = true` compares the writes by device and order, and not by time. More may follow the end
///   of the live run.
///
/// A recording is in the byte order of the machine. Older versions replay too, but version 2 has no settings for a
/// stimulus to take over. Version 1 also lacks output, results and notes on events, so a difference shows only at the
/// next input.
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
