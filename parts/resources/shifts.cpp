// The changes of a resource's capacity: by a call, by its parameter, or by a roster.

#include <tickwork/config/error.h>
#include <tickwork/config/input_cache.h>
#include <tickwork/embedding/simulation.h>
#include <tickwork/model/log.h>

#include <algorithm>
#include <climits>

#include "resources/resource_extras.h"

namespace tickwork {
namespace {

const Option shiftEndOption{
    {.name = "shift-end",
     .type = OptionType::String,
     .defaultValue = "finish",
     .doc = "What the holders of a resource do when its capacity falls below what they hold: finish or preempt.",
     .perObject = true,
     .isAlwaysRead = true}};

}  // namespace

void Resource::configureShifts() {
    const Config& config = getOwner()->getSimulation()->getConfig();
    if (config.isSetAnywhere(shiftEndOption)) {
        const std::string rule = *config.getString(shiftEndOption, getFullPath());
        if (rule != "finish" && rule != "preempt") {
            config.find(shiftEndOption, getFullPath())->fail("the choices are finish and preempt");
        }
        if (rule == "preempt") {
            getExtras().preemptsAtShiftEnd = ranksHolders_ = true;
            prepareEndOfInstant();
        }
    }
    if (rosterFile_().empty()) return;

    if (const std::string source = firstCapacity_.getSource(); source != "default") {
        throw Error(
            fmt::format("{} has a roster (from {}) and a capacity (from {}); remove one, or write "
                        "{}.capacity = default beside the roster's line",
                        getFullPath(), rosterFile_.getSource(), source, getFullPath()));
    }
    Extras& extras = getExtras();
    extras.roster = calendar::Roster::read(*getOwner(), resolveInputPath(rosterFile_.getIniFile(), rosterFile_()));
    extras.rosterChange.emplace(getOwner(), getName() + ".shiftChange", [this] { followRoster(); });
    greatestCapacity_ = extras.roster->getGreatestCapacity();

    // This is no error, as a resource may be staffed only in another season than that of the run.
    const DateTime start = startDateOf(config);
    const std::optional<SimTime> limit = getOwner()->getSimulation()->getTimeLimit();
    if (extras.roster->hasOnlyDatesOutside(start, limit ? std::optional{start + limit->sinceEpoch()} : std::nullopt)) {
        writeWarning(*getOwner(), fmt::format("no shift of {} lies within the run, which starts at {}, so {} stays "
                                              "closed; check start-date and sim-time-limit",
                                              rosterFile_(), start.str(), getFullPath()));
    }
}

void Resource::followRoster() {
    const DateTime now = dateTimeOf(*getOwner());
    if (const std::optional<DateTime> next = extras_->roster->findChangeAfter(now)) {
        extras_->rosterChange->scheduleAfter(*next - now, Priority{INT_MIN});
    }
    changeCapacity(extras_->roster->getCapacityAt(now));
}

std::int64_t Resource::getCapacity() const {
    if (!isAttached_) const_cast<Resource*>(this)->attach();
    return capacity_;
}

void Resource::setCapacity(std::int64_t capacity) {
    queue_.requireAccess();
    attach();
    changeCapacity(capacity);
}

void Resource::changeCapacity(std::int64_t capacity) {
    if (capacity < 0) throw Error(fmt::format("the capacity of {} cannot be {}", getFullPath(), capacity));
    capacity_ = capacity;
    greatestCapacity_ = std::max(greatestCapacity_, capacity);
    if (recordsCapacity()) {
        capacityRecord_.set(capacity == unlimited ? std::numeric_limits<double>::infinity()
                                                  : static_cast<double>(capacity));
    }
    if (extras_) {
        extras_->isChangingCapacity = holdPassing();
        if (extras_->preemptsAtShiftEnd && inUse_ > capacity_)
            extras_->endOfInstant->scheduleAfter({}, Priority{INT_MAX});
    }
    queue_.serve();
    recordUse();
}

void Resource::prepareEndOfInstant() {
    if (extras_->endOfInstant) return;
    extras_->endOfInstant.emplace(getOwner(), getName() + ".endOfInstant", [this] { endInstant(); });
}

bool Resource::holdPassing() {
    if (!extras_->hasJointRequests || queue_.getLength() == 0) return false;
    queue_.setPassingAllowed(false);
    extras_->endOfInstant->scheduleAfter({}, Priority{INT_MAX});
    return true;
}

void Resource::endInstant() {
    extras_->isChangingCapacity = false;
    queue_.setPassingAllowed(true);
    if (extras_->preemptsAtShiftEnd && inUse_ > capacity_) {
        makeRoom(0, std::numeric_limits<std::int64_t>::min());
        tellEvicted();
        recordUse();
    }
    queue_.serve();
}

}  // namespace tickwork
