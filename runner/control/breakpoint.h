#pragma once

#include <tickwork/embedding/simulation.h>

#include <optional>

#include "module_values.h"

namespace tickwork::control {

/// Halts a sequential run after a certain event. It watches the run for as long as it exists.
class Breakpoint final : private EventObserver {
public:
    /// The first of these that holds after an event halts the run.
    struct Setting {
        std::optional<std::uint64_t> lastEvent = {};
        /// The number of a scheduling call. The event that makes this call is the cause of what it schedules.
        std::optional<std::uint64_t> call = {};
        /// For the values of `module`, or without a module for the message that an event delivers.
        std::optional<Condition> condition = {};
        Module* module = nullptr;
    };

    Breakpoint(Simulation& simulation, Setting setting);
    Breakpoint(const Breakpoint&) = delete;
    Breakpoint& operator=(const Breakpoint&) = delete;
    ~Breakpoint() override { simulation_.removeObserver(this); }

    /// True if the call was made or the condition held.
    bool hasMatched() const { return hasMatched_; }
    /// Why the condition could not be tested, which halts the run too. Empty if it could.
    std::string getError() const { return setting_.condition ? setting_.condition->getError() : ""; }
    bool isReached() const { return hasMatched_ || simulation_.getEventNumber() >= lastEvent_; }

private:
    void eventStarting(Event& event, const Partition& partition) override;
    void eventEnded(const Partition& partition) override;
    void moduleFinished(const Module& module) override;

    Simulation& simulation_;
    Setting setting_;
    std::uint64_t lastEvent_;
    bool hasMatched_ = false;
};

}  // namespace tickwork::control
