#include <tickwork/config/error.h>
#include <tickwork/model/acquire_all.h>
#include <tickwork/model/encoding.h>

#include <algorithm>
#include <bit>

#include "resources/resource_extras.h"

namespace tickwork {

void Resource::JointRequest::begin() {
    requireValid();
    takeTicket();
    if (std::ranges::any_of(group_->begun,
                            [this](const JointRequest* other) { return other->resource_ == resource_; })) {
        throw Error(fmt::format("acquireAll() names {} twice; ask for the whole amount in one request", describe()));
    }
    group_->begun.push_back(this);
    group_->patience = std::min(group_->patience, getPatience());
    // The last request to begin acts for all of them.
    if (group_->begun.size() < group_->size) return;
    if (tryTake()) return endAll(true);
    if (group_->patience == Duration{}) return endAll(false);
    group_->kind = describeKind();
    for (JointRequest* each : group_->begun) {
        each->resource_->getExtras().hasJointRequests = true;
        each->resource_->prepareEndOfInstant();
        each->letOthersPass();
        each->enterLineWithKind();
    }
    setAlarm(group_->patience);
}

bool Resource::JointRequest::hasOnePriority() const {
    return std::ranges::all_of(group_->begun,
                               [this](const JointRequest* each) { return each->getPriority() == getPriority(); });
}

std::string Resource::JointRequest::describeKind() const {
    // Calls that each have one priority have the same order in every line, so the foremost has the best chance in all.
    // Other calls are alike only if they can pre-empt the same holders.
    const bool isOrderedAlike = hasOnePriority();
    std::string kind;
    encode(kind, isOrderedAlike);
    for (const JointRequest* each : group_->begun) {
        encode(kind, std::bit_cast<std::uintptr_t>(each->resource_));
        encode(kind, each->amount_);
        encode(kind, !isOrderedAlike && each->resource_->isPreemptive_ ? each->getPriority() : 0);
    }
    return kind;
}

bool Resource::JointRequest::isAvailable() const {
    if (resource_->extras_ && resource_->extras_->isChangingCapacity) return false;
    return fits() || (resource_->isPreemptive_ && resource_->findVictim(amount_, getPriority()) != nullptr);
}

bool Resource::JointRequest::tryTake() {
    if (!std::ranges::all_of(group_->begun, &JointRequest::isAvailable)) return false;
    if (!std::ranges::all_of(group_->begun, [](const JointRequest* each) { return each->isInTurn(); })) {
        // A call that is behind this one in this line may be ahead of it, and in turn, in the other line.
        if (!hasOnePriority()) leaveKind();
        return false;
    }
    for (JointRequest* each : group_->begun) each->Request::tryTake();
    return true;
}

void Resource::JointRequest::endAll(bool areServed) {
    if (std::exchange(group_->isOver, true)) return;
    // All requests leave their queues before any queue is served. Otherwise a queue could serve one of them again.
    for (JointRequest* each : group_->begun) {
        each->leaveLine(areServed);
        if (!areServed) each->recordReneging();
    }
    for (JointRequest* each : group_->begun) each->finish();
    for (JointRequest* each : group_->begun) {
        if (!each->hasQueue()) continue;
        each->resource_->tellEvicted();
        each->resource_->queue_.serve();
    }
}

Obstacles Resource::JointRequest::findObstacles() const {
    return group_->patience != Duration::never() || fits() ? Obstacles{} : Request::findObstacles();
}

}  // namespace tickwork
