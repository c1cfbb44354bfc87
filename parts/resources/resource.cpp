// A resource's units: who holds them, and who must give them up. The waits for them are in claims.cpp.

#include <tickwork/config/error.h>
#include <tickwork/model/resource.h>

#include <algorithm>
#include <limits>

namespace tickwork {

using detail::Holding;

Resource::Resource(Module* owner, std::string_view name, ResourceOptions options)
    : Member(owner, name, MemberKind::Other),
      isPreemptive_(options.preemptive),
      firstCapacity_(owner, getName() + ".capacity",
                     {.defaultValue = options.capacity, .doc = "How many units the resource has at the start."}),
      inUseRecord_(owner, getName() + ".inUse", {.onlyIfRecorded = true}),
      utilization_(owner, getName() + ".utilization", {.onlyIfRecorded = true}),
      queue_(owner, name) {
    attachIfLate();
}

void Resource::attach() {
    if (capacity_ < 0) setCapacity(firstCapacity_());
}

void Resource::saveState(StateWriter& out) const {
    if (inUse_ != 0) out.refuse("a Claim on a resource cannot be saved");
    out.write(capacity_, greatestCapacity_);
}

void Resource::restoreState(StateReader& in) {
    in.read(capacity_, greatestCapacity_);
    StateReader::require(capacity_ >= 0);
}

void Resource::close() {
    while (auto* holding = static_cast<Holding*>(holders_.getFirst())) {
        holders_.remove(*holding);
        holding->resource = nullptr;
    }
    queue_.close();
}

void Resource::setCapacity(std::int64_t capacity) {
    queue_.requireAccess();
    if (capacity < 0) throw Error(fmt::format("the capacity of {} cannot be {}", getFullPath(), capacity));
    capacity_ = capacity;
    greatestCapacity_ = std::max({greatestCapacity_, capacity, firstCapacity_()});
    queue_.serve();
    recordUse();
}

void Resource::requirePossible(std::int64_t amount) const {
    if (amount < 0) throw Error(fmt::format("the amount {} that is asked of {} is negative", amount, getFullPath()));
    // One that has only been closed so far may open with any capacity.
    if (amount <= greatestCapacity_ || greatestCapacity_ == 0) return;
    throw Error(
        fmt::format("the amount {} can never fit {}, whose capacity has been {} at most; if it is to grow, "
                    "declare its greatest capacity and lower that in initialize()",
                    amount, getFullPath(), greatestCapacity_));
}

bool Resource::makeRoom(std::int64_t amount, int priority) {
    std::int64_t free = capacity_ - inUse_;
    // From the least urgent and latest holder on, until there is enough.
    auto* victim = static_cast<Holding*>(holders_.getLast());
    for (;; victim = static_cast<Holding*>(holders_.getPrevious(*victim))) {
        if (victim == nullptr || victim->priority <= priority) return false;
        free += victim->amount;
        if (free >= amount) break;
    }
    // The last of them may have brought so much that some before it can stay.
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
        if (candidate.worker != nullptr) candidate.worker->onEvicted();
    }
    return true;
}

void Resource::tellEvicted() {
    while (auto* victim = static_cast<Holding*>(evicted_.getLast())) {
        victim->unlist();
        if (victim->worker != nullptr && victim->worker->takeNews()) continue;
        Interrupted news;
        news.cause = getFullPath();
        news.isPreemption = true;
        victim->notice = std::make_unique<Notice>(std::move(news));
        victim->notice->sendTo(victim->holder);
    }
}

void Resource::release(Holding& holding) {
    holders_.remove(holding);
    inUse_ -= holding.amount;
    // Whoever is served records the use, and the dip between two holders is no value that the level has had.
    const std::uint64_t grantsBefore = grants_;
    queue_.serve();
    if (grants_ == grantsBefore) recordUse();
}

void Resource::recordUse() {
    inUseRecord_.set(inUse_);
    if (!utilization_.isRecording()) return;
    // Holders who stay on after the capacity was lowered count as capacity. Closed time does not count.
    const std::int64_t present = std::max(capacity_, inUse_);
    utilization_.set(present > 0 ? static_cast<double>(inUse_) / static_cast<double>(present)
                                 : std::numeric_limits<double>::quiet_NaN());
}

Holding::~Holding() {
    if (worker != nullptr) worker->onReleased();
    if (resource != nullptr) resource->release(*this);
}

}  // namespace tickwork
