#include "input_watcher.h"

#include <algorithm>

namespace tickwork::control {

void InputWatcher::add(PortKey input, MessageSink& sink) {
    if (sinks_.empty()) simulation_.addObserver(this);
    sinks_.emplace(input.slot, std::pair{input, &sink});
}

void InputWatcher::remove(PortKey input, const MessageSink& sink) {
    const auto [first, last] = sinks_.equal_range(input.slot);
    sinks_.erase(std::find_if(first, last, [&sink](const auto& entry) { return entry.second.second == &sink; }));
    if (sinks_.empty()) simulation_.removeObserver(this);
}

void InputWatcher::eventStarting(Event& event, const Partition& partition) {
    const Port* port = event.getPort();
    if (port == nullptr) return;
    for (auto [each, last] = sinks_.equal_range(port->getKey().slot); each != last; ++each) {
        const auto [key, sink] = each->second;
        if (key == port->getKey()) sink->take(partition.getTime(), event.getMessage());
    }
}

}  // namespace tickwork::control
