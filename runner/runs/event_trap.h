#pragma once

#include <tickwork/extension/observer.h>

#include <cstdint>
#include <optional>

namespace tickwork {
class Simulation;
}

namespace tickwork::detail {

/// Stops in the debugger just before the handler of the event that `debug-at-event` names, if it names one.
class EventTrap final : EventObserver {
public:
    explicit EventTrap(Simulation& simulation);
    EventTrap(const EventTrap&) = delete;
    EventTrap& operator=(const EventTrap&) = delete;
    ~EventTrap() override;

private:
    void eventStarting(Event& event, const Partition& partition) override;

    Simulation& simulation_;
    std::optional<std::int64_t> event_;
};

}  // namespace tickwork::detail
