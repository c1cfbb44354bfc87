#include "breakpoint.h"

#include <tickwork/config/error.h>

namespace tickwork::control {

Breakpoint::Breakpoint(Simulation& simulation, Setting setting)
    : simulation_(simulation), setting_(std::move(setting)), lastEvent_(setting_.lastEvent.value_or(UINT64_MAX)) {
    if (simulation.getPartitionCount() > 1) throw Error("a parallel run has no single events; run it until a time");
    if (setting_.module != nullptr) setting_.condition->requireTestable(*setting_.module);
    hasMatched_ = setting_.call && simulation.getPartition().countCalls() > *setting_.call;
    simulation.addObserver(this);
}

void Breakpoint::eventStarting(Event& event, const Partition& /*partition*/) {
    if (setting_.condition && setting_.module == nullptr) hasMatched_ |= setting_.condition->matches(event);
}

void Breakpoint::eventEnded(const Partition& partition) {
    if (setting_.module != nullptr) hasMatched_ |= setting_.condition->matches(*setting_.module);
    if (setting_.condition) hasMatched_ |= !setting_.condition->getError().empty();
    if (setting_.call) hasMatched_ |= partition.countCalls() > *setting_.call;
    if (hasMatched_ || partition.getEventNumber() >= lastEvent_) simulation_.halt();
}

void Breakpoint::moduleFinished(const Module& module) {
    if (&module != setting_.module) return;
    setting_.module = nullptr;
    setting_.condition.reset();
}

}  // namespace tickwork::control
