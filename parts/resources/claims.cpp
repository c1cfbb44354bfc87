// The waits for a resource, and the waits while it is held.

#include <tickwork/config/error.h>
#include <tickwork/model/resource.h>

namespace tickwork {

using detail::Holding;

void Resource::Request::begin() {
    if (hasQueue() && resource_->queue_.isOpen()) {
        requirePartitionOf(*resource_->getOwner());
        if (resource_->capacity_ < 0) resource_->attach();
        if (amount_ < 0 || amount_ > resource_->greatestCapacity_) resource_->requirePossible(amount_);
    }
    Place::begin();
}

bool Resource::Request::tryTake() {
    if (!fits() && !(resource_->isPreemptive_ && resource_->makeRoom(amount_, getPriority()))) return false;
    grant();
    return true;
}

void Resource::Request::grant() {
    Resource& resource = *resource_;
    holding_ = std::make_unique<Holding>(resource, amount_, getProcess());
    // Only pre-emption needs the holders ranked as they were in line.
    holding_->priority = resource.isPreemptive_ ? getPriority() : 0;
    holding_->ticket = resource.isPreemptive_ ? getTicket() : resource.grants_;
    ++resource.grants_;
    resource.holders_.insert(*holding_);
    resource.inUse_ += amount_;
    resource.recordUse();
}

ProcessRef Resource::Request::findHolder() const {
    const detail::RankedList& holders = resource_->holders_;
    ProcessRef found;
    for (const detail::Ranked* each = holders.getFirst(); each != nullptr; each = holders.getNext(*each)) {
        const ProcessRef& holder = static_cast<const Holding*>(each)->holder;
        if (!holder.isAlive()) continue;
        found = holder;
        if (holder != getProcess()) break;
    }
    return found;
}

void Resource::Acquire::onTaken() {
    finish();
    if (resource_->isPreemptive_) resource_->tellEvicted();
}

void Resource::Use::begin() {
    if (work_ < Duration{}) throw Error(fmt::format("the work {} for {} is negative", work_, describe()));
    Request::begin();
}

void Resource::Use::onTaken() {
    isWorking_ = true;
    holding_->worker = this;
    setAlarm(work_);
    resource_->tellEvicted();
}

void Resource::Use::onEvicted() {
    // One that is done at this very instant has nothing to come back for.
    if (!isWaiting() || getTimeToAlarm() == Duration{}) return;
    work_ = getTimeToAlarm();
    isWorking_ = false;
    rejoin();
}

void Resource::Use::withdraw() {
    Request::withdraw();
    holding_.reset();
}

std::string Resource::Use::describe() const {
    return isWorking_ ? "the end of its work at " + Request::describe() : Request::describe();
}

Claim::Hold Claim::hold(Duration length) & {
    // The hold tells of a pre-emption that has not been heard of yet, so no interrupt has to.
    if (holding_) holding_->notice.reset();
    return {*this, length};
}

void Claim::Hold::begin() {
    Holding* holding = claim_->holding_.get();
    if (holding == nullptr)
        throw Error("hold() needs a claim, and this one is empty: it was released, or never granted");
    if (left_ < Duration{}) throw Error(fmt::format("cannot hold a claim for {}, which is negative", left_));
    if (holding->isPreempted) return finish();
    if (holding->resource != nullptr) requirePartitionOf(*holding->resource->getOwner());
    if (holding->worker != nullptr) throw Error("a claim cannot be in two holds at once");
    holding_ = holding;
    holding->worker = this;
    holding->holder = getProcess();
    setAlarm(left_);
}

bool Claim::Hold::onAlarm() {
    left_ = {};
    std::exchange(holding_, nullptr)->worker = nullptr;
    return true;
}

bool Claim::Hold::takeNews() {
    // A process that was interrupted in the hold finds the claim empty.
    if (!isWanted()) return isInterrupted();
    left_ = getTimeToAlarm();
    finish();
    return true;
}

void Claim::Hold::onReleased() {
    holding_ = nullptr;
    takeNews();
}

std::string Claim::Hold::describe() const { return "the end of its hold"; }

}  // namespace tickwork
