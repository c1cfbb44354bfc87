#include <tickwork/extension/scheduler.h>

#include "event_loop.h"
#include "inbox.h"

#include <algorithm>

namespace tickwork {

void Scheduler::lifecycleEvent(LifecycleEvent event) {
    if (event == LifecycleEvent::PreNetworkInitialize) startRun();
    if (event == LifecycleEvent::SimulationResume) executionResumed();
    if (event == LifecycleEvent::RunEnd) endRun();
}

std::string Scheduler::getClassName() const { return detail::demangle(typeid(*this)); }

void Scheduler::deliverToPartition(const Crossing& /*crossing*/) {
    throw Error(fmt::format("{} splits the network, so it must override deliverToPartition", getClassName()));
}

Wait::Wait(Scheduler& scheduler, std::function<SimTime()> currentTime)
    : loop_(scheduler.getPartition().getLoop()), currentTime_(std::move(currentTime)) {
    const Event* first = scheduler.getPartition().getFES().peekFirst();
    firstEvent_ = first != nullptr ? first->getArrivalTime() : SimTime::never();
    if (detail::Inbox* inbox = loop_.getInbox()) inbox->beginWait(currentTime_ ? &currentTime_ : nullptr, firstEvent_);
}

Wait::~Wait() {
    if (detail::Inbox* inbox = loop_.getInbox()) {
        inbox->endWait();
    } else if (currentTime_) {
        loop_.advanceClock(std::max(loop_.getPartition().getTime(), std::min(currentTime_(), firstEvent_)));
    }
}

bool Wait::sleepUntil(std::optional<TimePoint> deadline) { return loop_.sleepUntil(deadline); }

bool Wait::isInterrupted(bool lookAtDescriptors) { return loop_.isInterrupted(lookAtDescriptors); }

bool Wait::isWatching(const Scheduler& scheduler) { return scheduler.getPartition().getLoop().getWatches().isBusy(); }

}  // namespace tickwork
