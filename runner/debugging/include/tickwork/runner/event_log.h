#pragma once

#include <functional>
#include <memory>
#include <string_view>

namespace tickwork {

class Simulation;

/// Describes each event, and each message that it sends, in a line of text. The options `cmdenv-log-intervals`,
/// `cmdenv-log-events` and `cmdenv-log-modules` limit it.
class EventLog {
public:
    /// Create it before the run, and destroy it before the simulation. `write` gets whole lines with their newline,
    /// one call at a time.
    EventLog(Simulation& simulation, std::function<void(std::string_view)> write);
    ~EventLog();

private:
    class Observer;

    std::unique_ptr<Observer> observer_;
};

}  // namespace tickwork
