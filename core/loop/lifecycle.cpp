#include <tickwork/embedding/simulation.h>
#include <tickwork/extension/lifecycle.h>

#include <algorithm>
#include <array>

namespace tickwork {

LifecycleListener::~LifecycleListener() {
    if (listensTo_ != nullptr) listensTo_->removeLifecycleListener(this);
}

const std::string& LifecycleListener::getSimulationLifecycleEventName(LifecycleEvent event) {
    static const std::array<std::string, 15> names{
        "PRE_NETWORK_SETUP",       "POST_NETWORK_SETUP",    "PRE_NETWORK_INITIALIZE",
        "POST_NETWORK_INITIALIZE", "ON_SIMULATION_START",   "ON_SIMULATION_RESUME",
        "ON_SIMULATION_PAUSE",     "ON_SIMULATION_ERROR",   "PRE_NETWORK_FINISH",
        "POST_NETWORK_FINISH",     "ON_SIMULATION_SUCCESS", "ON_RUN_END",
        "PRE_NETWORK_DELETE",      "POST_NETWORK_DELETE",   "???"};
    return names.at(std::min(static_cast<std::size_t>(event), names.size() - 1));
}

void Simulation::addLifecycleListener(LifecycleListener* listener) {
    if (listener->listensTo_ == this) return;
    if (listener->listensTo_ != nullptr) throw Error("a lifecycle listener can follow one simulation at a time");
    listeners_.push_back(listener);
    listener->listensTo_ = this;
    listener->listenerAdded();
}

void Simulation::removeLifecycleListener(LifecycleListener* listener) {
    if (std::erase(listeners_, listener) == 0) return;
    listener->listensTo_ = nullptr;
    listener->listenerRemoved();
}

void Simulation::notify(LifecycleEvent event) {
    // From a copy, as a listener may add or remove listeners.
    for (LifecycleListener* listener : std::vector{listeners_}) {
        if (std::find(listeners_.begin(), listeners_.end(), listener) != listeners_.end())
            listener->lifecycleEvent(event);
    }
}

}  // namespace tickwork
