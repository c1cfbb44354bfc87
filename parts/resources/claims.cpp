// The waits for a resource, and the waits while it is held.

#include <tickwork/config/error.h>
#include <tickwork/model/resource.h>

#include "resources/resource_extras.h"

namespace tickwork {

using queueing::Holding;

void Resource::Request::requireValid() {
    if (!hasQueue() || !resource_->queue_.isOpen()) return;
    requirePartitionOf(*resource_->getOwner());
    if (!resource_->isAttached_) resource_->attach();
    if (amount_ < 0 || amount_ > resource_->greatestCapacity_) resource_->requirePossible(amount_);
    if (const queueing::UnitTracker* tracker = resource_->findTracker()) tracker->requireNumberable(amount_);
}

[[gnu::flatten]] void Resource::Request::begin() {
    requireValid();
    Place::begin();
    if (!isWaiting() && !holding_) recordReneging();
}

void Resource::Request::withdraw() {
    if (!holding_) recordReneging();
    Place::withdraw();
}

void Resource::Request::recordReneging() {
    queueing::UnitTracker* tracker = hasQueue() ? resource_->findTracker() : nullptr;
    if (tracker != nullptr) tracker->recordUnserved(getProcess(), getWaitingSince(), Activity::Outcome::Reneged);
}

bool Resource::Request::tryTake() {
    if (!fits() && !(resource_->isPreemptive_ && resource_->makeRoom(amount_, getPriority()))) return false;
    grant();
    return true;
}

[[gnu::flatten]] void Resource::Request::grant() {
    Resource& resource = *resource_;
    // NOLINTNEXTLINE(modernize-make-unique): the constructor would not be inlined through make_unique
    holding_.reset(new Holding{resource, amount_, getProcess()});
    holding_->ticket = resource.grants_;
    if (!resource.isPlain_) [[unlikely]] {
        if (resource.ranksHolders_) {
            holding_->priority = getPriority();
            holding_->ticket = getTicket();
        }
        if (auto* tracker = resource.findTracker())
            holding_->usage = tracker->start(getProcess(), getWaitingSince(), amount_);
    }
    ++resource.grants_;
    resource.holders_.insert(*holding_);
    resource.inUse_ += amount_;
    resource.recordUse();
}

ProcessRef Resource::Request::findHolder() const {
    const queueing::RankedList& holders = resource_->holders_;
    ProcessRef found;
    for (const queueing::Ranked* each = holders.getFirst(); each != nullptr; each = holders.getNext(*each)) {
        const ProcessRef& holder = static_cast<const Holding*>(each)->holder;
        if (!holder.isAlive()) continue;
        found = holder;
        if (holder != getProcess()) break;
    }
    return found;
}

Obstacles Resource::Request::findObstacles() const {
    // It is not stuck if it will give up, or if the capacity may rise so far that it fits.
    const Resource& resource = *resource_;
    if (!hasQueue() || getTimeToAlarm() != Duration::never() || resource.firstCapacity_.hasPlannedChanges()) return {};
    if (resource.capacity_ < resource.greatestCapacity_ && amount_ <= resource.greatestCapacity_ - resource.inUse_)
        return {};
    return {.source = &resource, .listProcesses = [&resource] { return resource.listHolders(); }};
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
    if (holding_->usage) holding_->usage->outcomeOnRelease = Activity::Outcome::Interrupted;
    setAlarm(work_);
    resource_->tellEvicted();
}

bool Resource::Use::onAlarm() {
    if (isWorking_ && holding_->usage) holding_->usage->outcomeOnRelease = Activity::Outcome::Completed;
    return true;
}

bool Resource::Use::onEvicted() {
    if (!isWaiting() || getTimeToAlarm() == Duration{}) return false;
    work_ = getTimeToAlarm();
    isWorking_ = false;
    rejoin();
    return true;
}

void Resource::Use::setPriority(int newPriority) {
    Request::setPriority(newPriority);
    if (!isWorking_ || holding_->resource == nullptr || !resource_->ranksHolders_ || holding_->priority == newPriority)
        return;
    resource_->holders_.remove(*holding_);
    holding_->priority = newPriority;
    resource_->holders_.insert(*holding_);
    resource_->queue_.serve();
}

void Resource::Use::withdraw() {
    if (!isWorking_) recordReneging();
    Place::withdraw();  // NOLINT(bugprone-parent-virtual-call): a Request would take the evicted holding for service
    holding_.reset();
}

std::string Resource::Use::describe() const {
    return isWorking_ ? "the end of its work at " + Request::describe() : Request::describe();
}

std::vector<int> Claim::getUnits() const {
    if (!*this) throw Error("an empty claim has no units");
    if (!holding_->usage || (holding_->resource != nullptr && !holding_->resource->numbersUnits_)) {
        throw Error("to know which units a claim has, declare its resource with {.numbersUnits = true}");
    }
    return {holding_->usage->units.begin(), holding_->usage->units.end()};
}

int Claim::getUnit() const {
    const std::vector<int> units = getUnits();
    if (units.empty()) throw Error("a claim for an amount of 0 has no unit");
    return units.front();
}

Claim::Hold Claim::hold(Duration length) & {
    // The hold's result reports a pre-emption that the process has not been told of, so the interrupt is taken back.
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

bool Claim::Hold::handlePreemption() {
    // A process that was interrupted in the hold finds the claim empty.
    if (!isWanted()) return isInterrupted();
    left_ = getTimeToAlarm();
    finish();
    return true;
}

void Claim::Hold::onReleased() {
    holding_ = nullptr;
    handlePreemption();
}

std::string Claim::Hold::describe() const { return "the end of its hold"; }

}  // namespace tickwork
