#pragma once

#include <tickwork/extension/event.h>

namespace tickwork {

class Partition;

/// Sees the model's events and messages, for traces and the like. A simulation without one pays nothing.
///
/// Calls come on the thread of the partition concerned. In a sequential run, the order key of a message that was sent
/// is that of the event that delivers it.
class EventObserver {
public:
    virtual ~EventObserver() = default;

    /// The partition's time and event number are already those of the event.
    virtual void eventStarting(Event& /*event*/, const Partition& /*partition*/) {}
    /// The handler has returned.
    virtual void eventEnded(const Partition& /*partition*/) {}
    virtual void messageSent(const Module& /*sender*/, Event& /*delivery*/, const Partition& /*partition*/) {}
    /// The module has seen its last event, and its results are complete.
    virtual void moduleFinished(const Module& /*module*/) {}
};

}  // namespace tickwork
