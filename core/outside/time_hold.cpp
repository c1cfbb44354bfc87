#include <tickwork/extension/party.h>

#include "inbox.h"

namespace tickwork {

TimeHold SchedulerHandle::holdTime(std::string name) const {
    SchedulerHandle own{inbox_};
    own.party_ = inbox_->join(std::move(name));
    return TimeHold{own};
}

TimeHold& TimeHold::operator=(TimeHold&& other) noexcept {
    if (this == &other) return *this;
    release();
    handle_ = std::exchange(other.handle_, {});
    return *this;
}

TimeHold::~TimeHold() {
    if (std::uncaught_exceptions() > exceptionsAtStart_) fail("an exception has ended the scope of its hold");
    release();
}

SchedulerHandle TimeHold::getHandle() const {
    if (!handle_) throw Error("this TimeHold is empty; SchedulerHandle::holdTime gives one that has a handle");
    return *handle_;
}

void TimeHold::advanceTo(SimTime time) {
    if (Party* party = findParty()) party->advanceTo(time);
}

bool TimeHold::wait() {
    Party* party = findParty();
    if (party != nullptr && handle_->inbox_->isLoopThread()) {
        throw Error("a handler cannot wait for its hold, as no other event runs until it returns; use a timer");
    }
    return party != nullptr && party->wait();
}

void TimeHold::release() {
    if (Party* party = findParty()) party->release();
}

void TimeHold::fail(std::string cause) {
    if (Party* party = findParty()) party->fail(std::move(cause));
}

SimTime TimeHold::getTime() const { return findParty() != nullptr ? findParty()->getTime() : SimTime::never(); }

bool TimeHold::isReached() const { return findParty() != nullptr && findParty()->isReached(); }

void TimeHold::callWhenReached(std::function<void()> action) {
    if (Party* party = findParty()) party->callWhenReached(std::move(action));
}

namespace detail {

std::shared_ptr<Party> Inbox::join(std::string name) {
    const bool isModels = isModelCalling();
    const Lock lock = acquire();
    if (parties_) return parties_->join(std::move(name), readTime(word_));
    // The recording has already settled when a module's input arrives, so its hold has nothing left to do.
    if (isReplay_ && isModels) return nullptr;
    throw SchedulingError(SchedulingCode::Unsupported,
                          fmt::format("'{}' cannot hold time{}", name,
                                      isReplay_ ? " in a replay, which takes its input from the recording"
                                                : " under this scheduler; set scheduler-class = LockStepScheduler"));
}

void Inbox::acceptHolds(std::shared_ptr<PartyList> parties) {
    const Lock lock = acquire();
    parties_ = std::move(parties);
}

}  // namespace detail
}  // namespace tickwork
