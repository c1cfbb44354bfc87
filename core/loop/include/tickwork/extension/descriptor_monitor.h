#pragma once

#include <poll.h>

#include <span>
#include <vector>

namespace tickwork {

class Module;

/// Watches descriptors for the loop, and calls their handlers between events. See OutsideInput::setMonitor.
class DescriptorMonitor {
public:
    virtual ~DescriptorMonitor() = default;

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
    /// The modules that watch a descriptor. A checkpoint is refused while there is one.
    virtual std::vector<const Module*> listWatchers() const = 0;
};

}  // namespace tickwork
