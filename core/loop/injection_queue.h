#pragma once

#include <tickwork/detail/kernel_event.h>

#include <functional>

namespace tickwork::detail {

/// Holds the calls of other threads until the loop admits them to the event set. The folder outside/ implements it.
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

}  // namespace tickwork::detail
