#pragma once

#include <tickwork/extension/scheduler.h>

#include "replay/output_check.h"

namespace tickwork::detail {

/// Feeds a recording to a run. A subclass decides when each call is due, and what the run is compared with.
class Player : public InputSource, public EventObserver, public LifecycleListener {
public:
    /// Supplies the input that is due. False if the first pending event is not to be taken, as the replay is over.
    virtual bool prepareNextEvent() = 0;
    virtual std::string describeMode() const = 0;
    /// For the end of the console output.
    std::string describeProgress() const;
    const std::string& getPath() const { return recording_.path; }

protected:
    /// `isExact` is the default of replay-compare-output and replay-compare-results.
    Player(Scheduler& scheduler, bool isExact);

    void lifecycleEvent(LifecycleEvent event) override;

    void supply(const RecordedCall& call);
    /// A change of a parameter makes no event, so the clock must have come to its time.
    bool isTooEarlyFor(const InputBatch& batch) const;
    void supplyParameter(const RecordedCall& call);
    /// Learns what the call's target number stands for. supply() does that too.
    void learnTarget(const RecordedCall& call);
    bool hasFed(const Port& port) const;
    /// Moves the clock forward to that time, or to the first pending event if that is earlier.
    void moveTimeTo(SimTime time);
    void requireOutputBefore(std::uint64_t event);

    /// True if the recording has been played to its end.
    virtual bool isAtEnd() const = 0;
    /// True if the live run may have ended before this point, so that its output here is unknown.
    virtual bool isPastRecording() const = 0;
    virtual std::string describeRest() const = 0;
    /// Throws the Error that says how the replay differs from the recording.
    [[noreturn]] virtual void failWithDifference(std::string_view how) const = 0;

    Scheduler& scheduler_;
    Simulation& simulation_;
    OutsideInput& input_;
    const Recording recording_;
    Progress progress_;
    std::string otherSettings_;  ///< Those that differ from the live run's, in words.

private:
    struct Target {
        RecordedCall::Target name;
        std::optional<PortKey> port;
    };

    void takeOutput(const DeviceOutput& output) override;
    Port& findPort(Target& target, SimTime time) const;
    void compareScalars() const;

    std::unordered_map<std::uint32_t, Target> targets_;
    std::optional<OutputCheck> outputCheck_;
    bool comparesResults_;
    std::uint64_t supplied_ = 0;
};

/// The two values of `replay-mode`.
std::unique_ptr<Player> makeExactPlayer(Scheduler& scheduler);
std::unique_ptr<Player> makeStimulusPlayer(Scheduler& scheduler);

}  // namespace tickwork::detail
