#include <tickwork/config/error.h>
#include <tickwork/model/wait_queue.h>

namespace tickwork {

WaitQueue::Records::Records(Module* owner, const std::string& name)
    : length(owner, name + ".queueLength", {.onlyIfRecorded = true}),
      waitingTime(owner, name + ".waitingTime", {.unit = "s", .onlyIfRecorded = true}),
      timeToGiveUp(owner, name + ".timeToGiveUp", {.unit = "s", .onlyIfRecorded = true}) {}

void WaitQueue::startRecording() {
    if (!records_) records_.emplace(owner_, name_);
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
    while (detail::Ranked* bystander = bystanders_.takeFirst()) static_cast<Place*>(bystander)->queue_ = nullptr;
    owner_ = nullptr;
}

void WaitQueue::remove(Place& place) {
    line_.remove(place);
    bystanders_.append(place);
    place.isInLine_ = false;
}

void WaitQueue::serveLine() {
    // Serving one may free something for the next, which the loop that is running will find.
    if (std::exchange(isServing_, true)) return;
    try {
        while (auto* first = static_cast<Place*>(line_.getFirst())) {
            const bool isWanted = first->isWanted();
            if (isWanted && !first->tryTake()) break;
            remove(*first);
            first->recordWait(isWanted ? &Records::waitingTime : &Records::timeToGiveUp);
            if (isWanted) first->onTaken();
        }
    } catch (...) {
        isServing_ = false;
        throw;
    }
    isServing_ = false;
    recordLength();
}

std::string WaitQueue::Place::describe() const { return hasQueue() ? queue_->getFullPath() : "something deleted"; }

void WaitQueue::Place::begin() {
    if (!hasQueue() || !queue_->isOpen()) throw Error("the process waits for something that has been deleted");
    if (patience_ < Duration{}) throw Error(fmt::format("the patience {} for {} is negative", patience_, describe()));
    WaitQueue& queue = *queue_;
    requirePartitionOf(*queue.owner_);
    since_ = getModule().simTime();
    ticket = queue.nextTicket_++;

    const Ranked* first = queue.line_.getFirst();
    if ((first == nullptr || precedes(*first)) && tryTake()) {
        isRecorded_ = true;
        queue.recordServiceAtOnce();
        onTaken();
        queue.serve();
    } else if (patience_ == Duration{}) {
        recordWait(&Records::timeToGiveUp);
        finish();
    } else {
        isInLine_ = true;
        queue.line_.insert(*this);
        queue.recordLength();
        if (patience_ != Duration::never()) setAlarm(patience_);
    }
}

void WaitQueue::Place::rejoin() {
    setAlarm(Duration::never());
    isInLine_ = true;
    queue_->line_.insert(*this);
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
