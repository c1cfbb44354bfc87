#include <tickwork/config/error.h>

#include "run_context.h"

#include <fmt/format.h>
#include <boost/container/small_vector.hpp>

#include <algorithm>
#include <array>

namespace tickwork {

LifecycleListener::~LifecycleListener() {
    if (listensTo_ != nullptr) listensTo_->remove(*this);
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

namespace detail {

void Listeners::add(LifecycleListener& listener) {
    if (listener.listensTo_ == this) return;
    if (listener.listensTo_ != nullptr) throw Error("a lifecycle listener can follow one simulation at a time");
    all_.push_back(&listener);
    listener.listensTo_ = this;
    listener.listenerAdded();
}

void Listeners::remove(LifecycleListener& listener) {
    if (std::erase(all_, &listener) == 0) return;
    listener.listensTo_ = nullptr;
    listener.listenerRemoved();
}

void Listeners::clear() {
    while (!all_.empty()) remove(*all_.back());
}

void Listeners::notify(LifecycleEvent event) {
    // A listener may add or remove listeners, so this walks a copy. The copy is on the stack, because the event may
    // report that memory has run out.
    const boost::container::small_vector<LifecycleListener*, 16> copy(all_.begin(), all_.end());
    for (LifecycleListener* listener : copy) {
        if (std::find(all_.begin(), all_.end(), listener) != all_.end()) listener->lifecycleEvent(event);
    }
}

void Listeners::notifyQuietly(LifecycleEvent event) noexcept {
    try {
        notify(event);
    } catch (const std::exception& error) {
        try {
            fmt::print(stderr, "A listener failed at {}: {}\n",
                       LifecycleListener::getSimulationLifecycleEventName(event), error.what());
        } catch (const std::exception&) {  // There is no memory to say it with, or no standard error.
        }
    }
}

}  // namespace detail
}  // namespace tickwork
