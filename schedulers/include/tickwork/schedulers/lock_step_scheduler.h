#pragma once

#include <tickwork/schedulers/sequential_scheduler.h>

#include <memory>

namespace tickwork {

namespace detail {
class LockStepParties;
struct Stamp;
}  // namespace detail

/// Runs the events as fast as it can, but never past the earliest TimeHold.
class LockStepScheduler : public SequentialScheduler {
public:
    Event* takeNextEvent() override;
    void putBackEvent(Event* event) override;

    void setSimulation(Simulation* simulation) override;
    std::string str() const override;

private:
    /// Both are false if the kernel has interrupted them.
    bool moveClockTo(SimTime time);
    bool waitForParties();
    void deliverCalls(const detail::Stamp& stamp);

    std::shared_ptr<detail::LockStepParties> parties_;
    Duration timeout_;
    /// The parties have let the events of this instant go, so those need no further look at the holds.
    SimTime clearedInstant_ = SimTime::never();
};

}  // namespace tickwork
