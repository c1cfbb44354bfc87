#pragma once

// What the loop needs of the outside world. The folder outside/ supplies both, once a run has a use for them.

#include <tickwork/detail/kernel_event.h>

#include <poll.h>

#include <functional>
#include <span>

namespace tickwork::detail {

/// Lets the calls of other threads into the event set.
class InjectionQueue {
public:
    /// Advances the time to that of an event that was taken. If false, it was put back, as calls had to come first.
    virtual bool letsRun(KernelEvent& event) = 0;
    /// True if any call was waiting.
    virtual bool admit() = 0;
    /// The time limit has come up: nothing more can be injected. True if any call was waiting.
    virtual bool endAndAdmit() = 0;
    /// `currentTime` may be null; otherwise the time follows it, as far as `firstEvent`.
    virtual void beginWait(const std::function<SimTime()>* currentTime, SimTime firstEvent) = 0;
    virtual void endWait() = 0;
    /// The port in this slot is going, so nobody must wait for its answers.
    virtual void forgetPort(std::uint32_t slot) = 0;

protected:
    ~InjectionQueue() = default;
};

/// Watches descriptors, and calls their handlers between events.
class DescriptorMonitor {
public:
    /// True if there is something to wait for.
    virtual bool isBusy() const = 0;
    /// What to poll: a few descriptors, however many are watched. noteReadiness() then reads the outcome; it is true if
    /// a handler is due.
    virtual std::span<pollfd> prepare() = 0;
    virtual bool noteReadiness() = 0;
    virtual bool isAnyReady() = 0;
    /// Between events: looks at the descriptors often enough that input is served while the run is busy or lags.
    virtual void serveIfDue() = 0;
    virtual void makeDue() = 0;
    /// True if a descriptor was ready.
    virtual bool serveNow() = 0;

protected:
    ~DescriptorMonitor() = default;
};

}  // namespace tickwork::detail
