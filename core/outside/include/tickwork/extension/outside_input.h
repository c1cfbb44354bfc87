#pragma once

#include <tickwork/embedding/handle.h>

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <unordered_map>

namespace tickwork {

class DescriptorMonitor;
class Parameter;
class PartyList;

namespace detail {
class OutsideInterface;
class Inbox;
struct Call;
struct KeyState;
}  // namespace detail

/// What a handle, a key, a watch's `inject` or `processEvent` has asked for.
struct OutsideCall {
    /// Null for the cancellation of `key`. `time` is then that of the first event that it prevents.
    Port* port = nullptr;
    /// Names the event, if it can be cancelled.
    std::optional<std::uint64_t> key = {};
    SimTime time = {};
    std::optional<Duration> period = {};
    MessageView message = {};
    /// Set in place of a port for Simulation::setParam, which takes effect at once.
    Parameter* parameter = nullptr;
    std::string_view text = {};
};

/// A point at which outside input enters the event set. With the number of events so far, it fixes the order of ties.
struct InputPlace {
    enum class Gap : std::uint8_t { BeforeStart, BeforeOwnCall, BetweenEvents };

    Gap gap;
    /// How often the model itself has called a handle or a key. Those calls are no outside input.
    std::uint64_t ownCalls;

    friend bool operator==(InputPlace, InputPlace) = default;
};

/// What a module hands to a device.
struct DeviceOutput {
    const Module* device = nullptr;
    std::string_view peer = {};  ///< Who is to get it, if the device has several peers.
    std::string_view bytes = {};
    /// The write may stand behind a test of isReplaying() or Watch::isActive(), and so be missing from a sound replay.
    bool isGuarded = false;
};

/// Sees outside input before it has any effect. What it throws fails the run.
class InputTap {
public:
    virtual ~InputTap() = default;
    virtual void inputEntering(InputPlace place, std::span<const OutsideCall> calls) = 0;
    /// `isModels` is false for what a watch's handler or the embedding program writes, which a replay does not run.
    virtual void outputLeaving(const DeviceOutput& /*output*/, bool /*isModels*/) {}
};

/// Takes the place of the outside world.
class InputSource {
public:
    virtual ~InputSource() = default;
    /// Calls OutsideInput::supply for what is due at this place. The kernel does not stop at every gap between two
    /// events, so a scheduler with a source also asks it in takeNextEvent().
    virtual void supplyInput(InputPlace place) = 0;
    /// Gets what the model would have written to a device.
    virtual void takeOutput(const DeviceOutput& /*output*/) {}
};

/// Connects taps and a source to a simulation's outside input. They are set before the run, and must outlive it.
class OutsideInput {
public:
    explicit OutsideInput(detail::OutsideInterface& outside) : outside_(outside) {}

    void addTap(InputTap& tap);
    /// From now on handles are refused, watches are left alone, and Module::isReplaying() is true.
    void replaceBy(InputSource& source);
    /// For a scheduler that honours holds on time. Without this call, SchedulerHandle::holdTime is refused.
    void acceptHolds(std::shared_ptr<PartyList> parties);
    /// For that scheduler, in takeNextEvent(): enters a party's call into the event set, as a handle would.
    SchedulingCode submit(HandleCall&& call);
    bool isReplaced() const { return source_ != nullptr; }
    bool isTapped() const { return !taps_.empty(); }
    /// For a device module, in a replay too: shows the taps or the source what it was given to send.
    void noteOutput(const DeviceOutput& output);
    /// Between two events: shows the taps a parameter's new value, and gives it that.
    void changeParameter(Parameter& parameter, std::string_view text);

    /// For a source: where the run is, if that is between two events.
    InputPlace getPlace() const;
    /// For a source: carries out a call, and moves from its message. Its time must not be in the past.
    void supply(const OutsideCall& supplied);
    /// True for a key that the model made itself. Those are numbered by its calls, so another model has others.
    static bool isModelsKey(std::uint64_t key);
    /// Null if that port is gone.
    Port* findPort(PortKey key) const;

    /// Gives the simulation its one monitor of descriptors, which then outlives all modules. Watch installs its own.
    void setMonitor(std::unique_ptr<DescriptorMonitor> monitor);
    DescriptorMonitor* findMonitor() const;
    /// For the monitor: says whether the loop must call its serveIfDue() between events.
    void setMonitoring(bool isMonitoring);
    /// For the monitor: runs code of the module between two events. What that injects is outside input, and waits for
    /// admitServed(). While there is a tap, any other change to the model is an Error.
    void serve(Module& owner, const std::function<void()>& handler);
    void admitServed();
    /// True inside serve().
    bool isServing() const { return isServing_; }
    /// False once nothing more can be injected.
    bool isOpen() const;
    /// True once no event will run any more.
    bool isOver() const;

private:
    friend class detail::Inbox;

    void admit(InputPlace place, std::span<detail::Call> calls);
    void remember(const std::shared_ptr<detail::KeyState>& key);

    detail::OutsideInterface& outside_;
    std::vector<InputTap*> taps_;
    InputSource* source_ = nullptr;
    bool isServing_ = false;
    std::unordered_map<std::uint64_t, std::weak_ptr<detail::KeyState>> keys_;  ///< The keys that a source may cancel.
    std::size_t pruneKeysAt_ = 0;
};

}  // namespace tickwork
