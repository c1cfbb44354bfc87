#pragma once

// The two interfaces through which outside input reaches the loop. The folder outside/ implements them.

#include <tickwork/detail/kernel_event.h>

#include <poll.h>

#include <functional>
#include <span>

namespace tickwork::detail {

/// Holds the calls of other threads until the loop admits them to the event set.
class InjectionQueue {
public:
    /// Advances the time to that of an event that was taken. If waiting calls must come first, puts the event back and
    /// gives false.
    virtual bool letsRun(KernelEvent& event) = 0;
    /// True if any call was waiting.
    virtual bool admit() = 0;
    /// Refuses further injections, as the time limit has come up, and admits the waiting calls. True if there were any.
    virtual bool endAndAdmit() = 0;
    /// The scheduler begins to wait. If `currentTime` is not null, the time follows it, up to `firstEvent`.
    virtual void beginWait(const std::function<SimTime()>* currentTime, SimTime firstEvent) = 0;
    virtual void endWait() = 0;
    /// The port in this slot is being destroyed, so threads that wait for its replies must be woken.
    virtual void forgetPort(std::uint32_t slot) = 0;

protected:
    ~InjectionQueue() = default;
};

/// Watches descriptors, and calls their handlers between events.
class DescriptorMonitor {
public:
    /// True if there is something to wait for.
    virtual bool isBusy() const = 0;
    /// Gives the descriptors to poll, which are few however many are watched. After the poll, noteReadiness() is true
    /// if a handler is due.
    virtual std::span<pollfd> prepare() = 0;
    virtual bool noteReadiness() = 0;
    virtual bool isAnyReady() = 0;
    /// Between events: looks at the descriptors often enough that input is served while the run is busy or lags.
    virtual void serveIfDue() = 0;
    virtual void makeDue() = 0;
    /// Calls the handlers of the descriptors that are ready. True if there were any.
    virtual bool serveNow() = 0;

protected:
    ~DescriptorMonitor() = default;
};

}  // namespace tickwork::detail
