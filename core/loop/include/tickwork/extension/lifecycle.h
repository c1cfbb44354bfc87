#pragma once

#include <string>

namespace tickwork {

namespace detail {
class Listeners;
}

/// The steps in the life of a run, in their usual order.
enum class LifecycleEvent {
    PreNetworkSetup,
    PostNetworkSetup,
    PreNetworkInitialize,
    PostNetworkInitialize,
    SimulationStart,
    SimulationResume,  ///< Before the first event, at every run(), and at the first stepping call after a halt.
    SimulationPause,   ///< A stepping call is about to return Halted.
    SimulationError,   ///< Takes the place of the next three.
    PreNetworkFinish,
    PostNetworkFinish,
    SimulationSuccess,
    RunEnd,  ///< Comes if, and only if, PreNetworkInitialize came.
    PreNetworkDelete,
    PostNetworkDelete,
};

/// Follows one simulation through its life. Listeners are called in the order in which they were added; an exception
/// from one fails the run. A listener that is destroyed removes itself.
///
/// A listener belongs to one simulation and not to the process, so OMNeT++'s `LF_ON_STARTUP` and `LF_ON_SHUTDOWN` have
/// no counterpart.
class LifecycleListener {
public:
    LifecycleListener() = default;
    LifecycleListener(const LifecycleListener&) = delete;
    LifecycleListener& operator=(const LifecycleListener&) = delete;
    virtual ~LifecycleListener();

    virtual void lifecycleEvent(LifecycleEvent event) = 0;
    virtual void listenerAdded() {}
    virtual void listenerRemoved() {}

    /// OMNeT++'s name, such as "PRE_NETWORK_SETUP".
    static const std::string& getSimulationLifecycleEventName(LifecycleEvent event);

private:
    friend class detail::Listeners;

    detail::Listeners* listensTo_ = nullptr;
};

}  // namespace tickwork
