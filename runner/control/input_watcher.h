#pragma once

#include <tickwork/embedding/simulation.h>
#include <tickwork/model/output.h>

#include <unordered_map>

namespace tickwork::control {

/// Shows sinks the messages that are delivered to inputs. The run pays for it only while there is a sink.
class InputWatcher final : private EventObserver {
public:
    explicit InputWatcher(Simulation& simulation) : simulation_(simulation) {}

    /// Both are for the time between two events. A sink is removed before it, or this watcher, is destroyed.
    void add(PortKey input, MessageSink& sink);
    void remove(PortKey input, const MessageSink& sink);

private:
    void eventStarting(Event& event, const Partition& partition) override;

    Simulation& simulation_;
    std::unordered_multimap<std::uint32_t, std::pair<PortKey, MessageSink*>> sinks_;  ///< By the input's slot.
};

}  // namespace tickwork::control
