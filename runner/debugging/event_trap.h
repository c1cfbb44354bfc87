#pragma once

#include <tickwork/extension/observer.h>

#include <cstdint>
#include <mutex>
#include <optional>
#include <string>

namespace tickwork {
class Simulation;
}

namespace tickwork::detail {

/// Stops in the debugger just before the handler of the event that `debug-at-event` names, if it names one.
class EventTrap final : EventObserver {
public:
    /// `isInStudy` if the run has a process of its own, which a debugger does not follow.
    EventTrap(Simulation& simulation, bool isInStudy);
    EventTrap(const EventTrap&) = delete;
    EventTrap& operator=(const EventTrap&) = delete;
    ~EventTrap() override;

    /// At the end of the run: a complaint, if the event has not come.
    std::optional<std::string> findMiss() const;

private:
    void eventStarting(Event& event, const Partition& partition) override;

    Simulation& simulation_;
    std::optional<std::int64_t> event_;
    std::mutex mutex_;  ///< Partitions stop one at a time.
    bool hasStopped_ = false;
};

}  // namespace tickwork::detail
