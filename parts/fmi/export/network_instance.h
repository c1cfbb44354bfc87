#pragma once

#include <tickwork/embedding/collector.h>

#include <deque>
#include <filesystem>

#include "interface.h"

namespace tickwork::fmi {

/// The name of the registered class that this FMU runs. The source that tickwork_add_fmu generates defines it.
extern const char* const exportedNetwork;

/// An instance of an exported network. It has the calls of both versions of the standard, and they throw.
class NetworkInstance {
public:
    using Logger = std::function<void(Status status, const std::string& message)>;

    /// The folder may hold the configuration, as model.ini.
    NetworkInstance(const std::filesystem::path& resources, Logger logger, bool isLogging);

    const std::vector<ExportedVariable>& getVariables() const { return variables_; }
    /// What the configuration says, or nothing.
    std::optional<double> getDefaultStopTime() const { return defaultStopTime_; }
    /// True if the network can be saved as it starts.
    bool trySaving();
    void log(Status status, const std::string& message) const { logger_(status, message); }
    void setLogging(bool isOn) { isLogging_ = isOn; }

    void setStartTime(double seconds);
    void exitInitialization();
    /// Stops at the first instant before the step's end at which an output changes, if `mayReturnEarly` is set. Gives
    /// the time in that case, and if the network has ended its run.
    std::optional<double> doStep(double from, double length, bool mayReturnEarly);
    double getTime() const { return state_.seconds; }
    bool hasEnded() const { return hasEnded_; }
    void terminate();
    void reset();

    const Scalar& get(ValueReference reference);
    void set(ValueReference reference, Scalar value);

    std::string save();
    void restore(std::string_view bytes);

    /// See MessageCallback.
    void useMessages(void* context, MessageCallback callback);
    /// Gives the time of the next event.
    SimTime runUntil(SimTime time);

private:
    /// All that belongs to a state of the FMU, besides the simulation.
    struct State {
        std::vector<Scalar> values;
        std::vector<bool> wasSet;
        std::vector<std::pair<std::string, std::string>> settings;  ///< The lines with which the simulation began.
        double seconds = 0;
        bool isInitialized = false;
        TICKWORK_FIELDS(values, wasSet, settings, seconds, isInitialized)
    };
    class Listener;

    const ExportedVariable& find(ValueReference reference) const;
    std::string pathOf(const ExportedVariable& variable) const { return networkName_ + '.' + variable.member; }
    Config makeConfig() const;
    void build();
    void discardSimulation();
    /// Builds the network with the values that have been set, and runs its first instant. Only the first call does so.
    void start();
    void deliver(ValueReference input);
    void note(StopReason reason) { hasEnded_ |= reason == StopReason::Ended || reason == StopReason::Limit; }

    Logger logger_;
    bool isLogging_;
    Config config_;
    std::string networkName_;
    std::optional<double> defaultStopTime_;
    std::vector<ExportedVariable> variables_;
    State state_;
    bool hasEnded_ = false;
    bool hasOutputChanged_ = false;
    std::function<void(ValueReference)> onMessage_;
    std::deque<std::pair<ValueReference, Scalar>> messages_;  ///< Those that `onMessage_` has yet to be told of.
    std::unique_ptr<Simulation> simulation_;
    std::vector<std::shared_ptr<Listener>> listeners_;
};

}  // namespace tickwork::fmi
