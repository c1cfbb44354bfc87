// A resource's units: who holds them, and who must give them up. The waits for them are in claims.cpp.

#include <tickwork/config/error.h>
#include <tickwork/embedding/simulation.h>
#include <tickwork/model/resource.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "resources/resource_extras.h"

namespace tickwork {

using queueing::Holding;

Resource::Resource(Module* owner, std::string_view name, ResourceOptions options)
    : Member(owner, name, MemberKind::Other),
      isPreemptive_(options.preemptive),
      ranksHolders_(options.preemptive),
      numbersUnits_(options.numbersUnits),
      isPlain_(!options.preemptive),
      firstCapacity_(*this, {.defaultValue = options.capacity,
                             .mayBeZero = true,
                             .doc = "How many units the resource has, or inf.",
                             .follow =
                                 [](Member& self) {
                                     auto& resource = static_cast<Resource&>(self);
                                     resource.setCapacity(resource.firstCapacity_());
                                 }}),
      rosterFile_(owner, getName() + ".roster",
                  {.defaultValue = "", .doc = "A table of the capacity by day and time of day, or nothing."}),
      capacityRecord_(owner, getName() + ".capacity", {.onlyIfRecorded = true}),
      inUseRecord_(owner, getName() + ".inUse", {.onlyIfRecorded = true}),
      utilization_(owner, getName() + ".utilization", {.onlyIfRecorded = true}),
      queue_(owner, name, options.timeUnit) {
    attachIfLate();
}

Resource::~Resource() { close(); }

Resource::Extras& Resource::getExtras() {
    if (!extras_) extras_ = std::make_unique<Extras>();
    return *extras_;
}

queueing::UnitTracker* Resource::findTracker() const { return extras_ ? extras_->tracker.get() : nullptr; }

void Resource::attach() {
    if (std::exchange(isAttached_, true)) return;
    if (auto tracker = queueing::UnitTracker::make(*this, numbersUnits_)) getExtras().tracker = std::move(tracker);
    configureShifts();
    isPlain_ = !ranksHolders_ && findTracker() == nullptr;
    extras_ && extras_->roster ? followRoster() : changeCapacity(firstCapacity_());
}

void Resource::writeResults(Results& /*results*/) { recordUnfinished(); }

void Resource::recordUnfinished() {
    queueing::UnitTracker* tracker = findTracker();
    if (tracker == nullptr) return;
    for (auto* each = holders_.getFirst(); each != nullptr; each = holders_.getNext(*each)) {
        tracker->record(*static_cast<Holding*>(each)->usage, Activity::Outcome::Unfinished);
    }
    queue_.forEachPlace([tracker](WaitQueue::Place& place) {
        const auto& request = static_cast<Request&>(place);
        tracker->recordUnserved(request.getProcess(), request.getWaitingSince(), Activity::Outcome::Unfinished);
    });
    tracker->stopRecording();
}

void Resource::saveState(StateWriter& out) const {
    if (inUse_ != 0) out.refuse("a Claim on a resource cannot be saved");
    if (findTracker() != nullptr && findTracker()->isRecording()) {
        out.refuse("a restored run could not continue the log of its activities; switch record-activities off");
    }
    out.write(capacity_, greatestCapacity_, recordsCapacity());
}

void Resource::restoreState(StateReader& in) {
    in.read(capacity_, greatestCapacity_);
    StateReader::require(capacity_ >= 0);
    // A checkpoint of version 1 ends before the flag.
    if (in.bytes.empty() || !in.take<bool>()) {
        if (!rosterFile_().empty()) throw Error("it has a roster, and had none");
        getExtras().ignoresCapacityInRecords = true;
        if (!std::isnan(capacityRecord_.get())) {
            capacityRecord_.setSince(getOwner()->getSimulation()->getStartTime(),
                                     std::numeric_limits<double>::quiet_NaN());
        }
    }
    // The level restores its own value, but not its weight.
    utilization_.setWeight(recordsCapacity() ? capacity_ : 1);
}

bool Resource::recordsCapacity() const { return !extras_ || !extras_->ignoresCapacityInRecords; }

void Resource::close() {
    if (!queue_.isOpen()) return;
    recordUnfinished();
    while (auto* holding = static_cast<Holding*>(holders_.getFirst())) {
        holders_.remove(*holding);
        holding->resource = nullptr;
    }
    queue_.close();
}

std::vector<ProcessRef> Resource::listHolders() const {
    std::vector<ProcessRef> processes;
    for (const auto* each = holders_.getFirst(); each != nullptr; each = holders_.getNext(*each)) {
        processes.push_back(static_cast<const Holding*>(each)->holder);
    }
    return processes;
}

void Resource::requirePossible(std::int64_t amount) const {
    if (amount < 0) throw Error(fmt::format("the amount {} that is asked of {} is negative", amount, getFullPath()));
    // A resource whose capacity has always been zero may still get any capacity.
    if (amount <= greatestCapacity_ || greatestCapacity_ == 0 || firstCapacity_.hasPlannedChanges()) return;
    throw Error(
        fmt::format("the amount {} can never fit {}, whose capacity has been {} at most; if it is to grow, "
                    "declare its greatest capacity and lower that in initialize()",
                    amount, getFullPath(), greatestCapacity_));
}

Holding* Resource::findVictim(std::int64_t amount, std::int64_t priority) const {
    std::int64_t free = capacity_ - inUse_;
    // Count the holders that could be pre-empted, the least urgent and latest first, until they free enough units.
    for (auto* each = holders_.getLast(); each != nullptr && each->priority > priority;
         each = holders_.getPrevious(*each)) {
        free += static_cast<Holding*>(each)->amount;
        if (free >= amount) return static_cast<Holding*>(each);
    }
    return nullptr;
}

bool Resource::makeRoom(std::int64_t amount, std::int64_t priority) {
    Holding* victim = findVictim(amount, priority);
    if (victim == nullptr) return false;
    std::int64_t free = capacity_ - inUse_;
    for (const queueing::Ranked* each = victim; each != nullptr; each = holders_.getNext(*each)) {
        free += static_cast<const Holding*>(each)->amount;
    }
    // The most urgent victim may free so many units that some less urgent ones can stay.
    while (victim != nullptr) {
        Holding& candidate = *std::exchange(victim, static_cast<Holding*>(holders_.getNext(*victim)));
        if (free - candidate.amount >= amount) {
            free -= candidate.amount;
            continue;
        }
        holders_.remove(candidate);
        evicted_.append(candidate);
        inUse_ -= candidate.amount;
        candidate.resource = nullptr;
        candidate.isPreempted = true;
        const bool hasWorkLeft = candidate.worker == nullptr || candidate.worker->onEvicted();
        if (!candidate.usage) continue;
        findTracker()->end(*candidate.usage, hasWorkLeft ? Activity::Outcome::Preempted : Activity::Outcome::Completed);
    }
    return true;
}

void Resource::tellEvicted() {
    while (auto* victim = static_cast<Holding*>(evicted_.getLast())) {
        victim->unlist();
        if (victim->worker != nullptr && victim->worker->handlePreemption()) continue;
        Interrupted interruption;
        interruption.cause = getFullPath();
        interruption.isPreemption = true;
        victim->notice = std::make_unique<Notice>(std::move(interruption));
        victim->notice->sendTo(victim->holder);
    }
}

[[gnu::flatten]] void Resource::release(Holding& holding) {
    holders_.remove(holding);
    inUse_ -= holding.amount;
    if (extras_) [[unlikely]] {
        if (holding.usage) extras_->tracker->end(*holding.usage, holding.usage->outcomeOnRelease);
        holdPassing();
    }
    // A grant records the use itself. The dip between two holders takes no time, so it must not become the minimum.
    const std::uint64_t grantsBefore = grants_;
    queue_.serve();
    if (grants_ == grantsBefore) recordUse();
}

void Resource::recordUse() {
    inUseRecord_.set(inUse_);
    if (!utilization_.isRecording()) return;
    // Each moment counts by the units that are paid for, which include those that work on past the end of their shift.
    const std::int64_t paid = std::max(capacity_, inUse_);
    const bool isDefined = paid > 0 && paid != unlimited;
    utilization_.set(isDefined ? static_cast<double>(inUse_) / static_cast<double>(paid)
                               : std::numeric_limits<double>::quiet_NaN());
    if (recordsCapacity()) utilization_.setWeight(paid);
}

Holding::Holding(Resource& source, std::int64_t units, const ProcessRef& process)
    : resource(&source), amount(units), holder(process) {}

[[gnu::flatten]] Holding::~Holding() {
    if (worker != nullptr) worker->onReleased();
    if (resource != nullptr) resource->release(*this);
}

}  // namespace tickwork
