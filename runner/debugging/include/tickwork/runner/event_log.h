#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace tickwork {

class Module;
class Simulation;

/// Describes each event, and each message that it sends, in a line of text. The options `cmdenv-log-intervals`,
/// `cmdenv-log-events`, `cmdenv-log-modules` and `cmdenv-log-messages` limit it.
class EventLog {
public:
    /// Create it before the run, and destroy it before the simulation. `write` gets whole lines with their newline,
    /// one call at a time. It may be empty, for a caller that only needs covers().
    EventLog(Simulation& simulation, std::function<void(std::string_view)> write);
    ~EventLog();

    /// True if a line that this module logs now is within the limits. Call it on the module's thread.
    bool covers(const Module& module) const;
    /// A warning if no message so far has had the fields that `cmdenv-log-messages` names.
    std::optional<std::string> findIdleCondition() const;

private:
    class Observer;

    std::unique_ptr<Observer> observer_;
};

}  // namespace tickwork
