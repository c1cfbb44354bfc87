#include <tickwork/config/error.h>
#include <tickwork/embedding/simulation.h>
#include <tickwork/model/wait_queue.h>

#include <algorithm>

namespace tickwork {
namespace {

const Option waitingTimeUnitOption{
    {.name = "waiting-time-unit",
     .type = OptionType::String,
     .doc = "The unit in which a line records its times, as in **.waiting-time-unit = min.",
     .perObject = true,
     .isAlwaysRead = true}};

}  // namespace

WaitQueue::Records::Records(Module* owner, const std::string& name, std::string_view timeUnit)
    : length(owner, name + ".queueLength", {.onlyIfRecorded = true}),
      waitingTime(owner, name + ".waitingTime", {.unit = timeUnit, .onlyIfRecorded = true}),
      timeToGiveUp(owner, name + ".timeToGiveUp", {.unit = timeUnit, .onlyIfRecorded = true}) {}

void WaitQueue::startRecording() {
    if (records_) return;
    const Config& config = owner_->getSimulation()->getConfig();
    if (config.isSetAnywhere(waitingTimeUnitOption)) {
        if (const std::optional<std::string> name = config.getString(waitingTimeUnitOption, getFullPath())) {
            timeUnit_ = Unit{*name};
            if (!timeUnit_.isTime()) {
                config.find(waitingTimeUnitOption, getFullPath())
                    ->fail("expected a unit of time, such as s, min, h or d");
            }
        }
    }
    if (!timeUnit_.isNone() && !timeUnit_.isTime()) {
        throw Error(
            fmt::format("the timeUnit of {} is '{}', and not one such as s, min, h or d", name_, timeUnit_.name()));
    }
    records_.emplace(owner_, name_, timeUnit_.isNone() ? "s" : timeUnit_.name());
}

void WaitQueue::forEachPlace(const std::function<void(Place&)>& visit) const {
    std::vector<queueing::Ranked*> places;
    const auto collect = [&places](const queueing::RankedList& list) {
        for (auto* each = list.getFirst(); each != nullptr; each = list.getNext(*each)) places.push_back(each);
    };
    collect(line_);
    if (followerCount_ != 0) {
        for (const auto& [name, kind] : *kinds_) collect(kind.followers);
        std::ranges::sort(places, [](const auto* a, const auto* b) { return a->precedes(*b); });
    }
    for (queueing::Ranked* each : places) visit(static_cast<Place&>(*each));
}

std::vector<ProcessRef> WaitQueue::listWaiting() const {
    std::vector<ProcessRef> waiting;
    forEachPlace([&waiting](const Place& place) { waiting.push_back(place.getProcess()); });
    return waiting;
}

bool WaitQueue::hasBlockerBefore(const queueing::Ranked* place) const {
    for (const auto* each = line_.getFirst(); each != nullptr; each = line_.getNext(*each)) {
        if (place != nullptr && !each->precedes(*place)) return false;
        if (!static_cast<const Place*>(each)->isPassable_) return true;
    }
    return false;
}

std::string WaitQueue::getFullPath() const {
    return isOpen() ? fmt::format("{}.{}", owner_->getFullPath(), name_) : name_;
}

void WaitQueue::requireAccess() const {
    if (!isOpen()) throw Error(fmt::format("cannot use {}, which has been deleted", name_));
    requireOwnPartition(*owner_, "use", name_);
}

void WaitQueue::close() {
    if (!isOpen()) return;
    isServing_ = true;
    while (auto* place = static_cast<Place*>(line_.getFirst())) {
        remove(*place);
        place->fail(std::make_exception_ptr(Error(getFullPath() + " was deleted while the process waited for it")));
    }
    while (queueing::Ranked* bystander = bystanders_.takeFirst()) static_cast<Place*>(bystander)->queue_ = nullptr;
    owner_ = nullptr;
}

void WaitQueue::remove(Place& place) {
    place.isInKind_ ? removeFromKind(place) : line_.remove(place);
    bystanders_.append(place);
    place.isInLine_ = false;
}

[[gnu::noinline]] void WaitQueue::removeFromKind(Place& place) {
    place.isInKind_ = false;
    const auto entry = kinds_->find(place.getKind());
    Kind& kind = entry->second;
    if (kind.foremost != &place) {
        kind.followers.remove(place);
        --followerCount_;
        return;
    }
    line_.remove(place);
    kind.foremost = static_cast<Place*>(kind.followers.getFirst());
    if (kind.foremost == nullptr) {
        kinds_->erase(entry);
        return;
    }
    kind.followers.remove(*kind.foremost);
    --followerCount_;
    line_.insert(*kind.foremost);
}

[[gnu::flatten]] void WaitQueue::serveLine() {
    // Serving one waiter may call this again. The outer call's loop will find whatever has become free.
    if (std::exchange(isServing_, true)) return;
    try {
        auto* place = static_cast<Place*>(line_.getFirst());
        while (place != nullptr) {
            const bool isWanted = place->isWanted();
            if (isWanted && !place->tryTake()) {
                if (!place->isPassable_ || !isPassingAllowed_) break;
                place = static_cast<Place*>(line_.getNext(*place));
                continue;
            }
            remove(*place);
            place->recordWait(isWanted ? &Records::waitingTime : &Records::timeToGiveUp);
            if (isWanted) place->onTaken();
            place = static_cast<Place*>(line_.getFirst());
        }
    } catch (...) {
        isServing_ = false;
        throw;
    }
    isServing_ = false;
    recordLength();
}

std::string WaitQueue::Place::describe() const { return hasQueue() ? queue_->getFullPath() : "something deleted"; }

void WaitQueue::Place::takeTicket() {
    if (!hasQueue() || !queue_->isOpen()) throw Error("the process waits for something that has been deleted");
    if (patience_ < Duration{}) throw Error(fmt::format("the patience {} for {} is negative", patience_, describe()));
    requirePartitionOf(*queue_->owner_);
    since_ = getModule().simTime();
    ticket = queue_->nextTicket_++;
}

[[gnu::flatten]] void WaitQueue::Place::begin() {
    takeTicket();
    WaitQueue& queue = *queue_;
    const auto* first = static_cast<const Place*>(queue.line_.getFirst());
    const bool mayTry =
        first == nullptr || precedes(*first) || (first->isPassable_ && queue.isPassingAllowed_ && isInTurn());
    if (mayTry && tryTake()) {
        isRecorded_ = true;
        queue.recordServiceAtOnce();
        onTaken();
        queue.serve();
    } else if (patience_ == Duration{}) {
        recordWait(&Records::timeToGiveUp);
        finish();
    } else {
        enterLine();
        if (patience_ != Duration::never()) setAlarm(patience_);
    }
}

void WaitQueue::Place::enterLine() {
    isInLine_ = true;
    queue_->line_.insert(*this);
    queue_->recordLength();
}

void WaitQueue::Place::enterLineWithKind() {
    WaitQueue& queue = *queue_;
    if (!queue.kinds_) queue.kinds_ = std::make_unique<Kinds>();
    Kind& kind = (*queue.kinds_)[std::string{getKind()}];
    isInLine_ = isInKind_ = true;
    Place* follower = this;
    if (kind.foremost == nullptr || precedes(*kind.foremost)) {
        follower = std::exchange(kind.foremost, this);
        if (follower != nullptr) queue.line_.remove(*follower);
        queue.line_.insert(*this);
    }
    if (follower != nullptr) {
        kind.followers.insert(*follower);
        ++queue.followerCount_;
    }
    queue.recordLength();
}

void WaitQueue::Place::leaveKind() {
    if (!isInKind_) return;
    queue_->removeFromKind(*this);
    queue_->line_.insert(*this);
}

void WaitQueue::Place::leaveLine(bool isServed) {
    if (!hasQueue() || !queue_->isOpen()) return;
    if (isInLine_) queue_->remove(*this);
    recordWait(isServed ? &Records::waitingTime : &Records::timeToGiveUp);
    queue_->recordLength();
}

void WaitQueue::Place::rejoin() {
    setAlarm(Duration::never());
    since_ = getModule().simTime();
    isInLine_ = true;
    queue_->line_.insert(*this);
}

void WaitQueue::Place::setPriority(int newPriority) {
    if (isInLine_) isInKind_ ? queue_->removeFromKind(*this) : queue_->line_.remove(*this);
    priority = newPriority;
    if (!isInLine_) return;
    queue_->line_.insert(*this);
    queue_->serveLine();
}

void WaitQueue::Place::withdraw() {
    if (!isInLine_) return;
    queue_->remove(*this);
    recordWait(&Records::timeToGiveUp);
    queue_->serveLine();
}

void WaitQueue::Place::recordWait(Statistic Records::*statistic) {
    if (std::exchange(isRecorded_, true) || !queue_->records_) return;
    Statistic& record = *queue_->records_.*statistic;
    if (record.isRecording()) record.record(getModule().simTime() - since_);
}

}  // namespace tickwork
