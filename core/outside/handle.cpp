#include <tickwork/extension/party.h>

#include "inbox.h"

#include <array>
#include <ostream>

namespace tickwork {

std::ostream& operator<<(std::ostream& out, SchedulingCode code) {
    constexpr std::array names{"Ok", "InvalidTime", "InvalidPeriod", "ForeignPort", "Closed", "Full", "Unsupported"};
    return out << names.at(static_cast<std::size_t>(code));
}

std::ostream& operator<<(std::ostream& out, const SchedulerHandle& handle) { return out << handle.str(); }

std::optional<SimTime> Deadline::resolve(SimTime now) const {
    constexpr Ticks farthest = Ticks{1} << 124;
    if (value.ticks() > farthest || value.ticks() < -farthest) return std::nullopt;
    return isRelative ? now + value : SimTime{value};
}

bool EventKey::cancel() const {
    const std::shared_ptr<detail::Inbox> inbox = state_ ? state_->inbox.lock() : nullptr;
    return inbox && inbox->cancel(state_);
}

bool EventKey::isPending() const {
    const std::shared_ptr<detail::Inbox> inbox = state_ ? state_->inbox.lock() : nullptr;
    return inbox && inbox->isPending(*state_);
}

SimTime SchedulerHandle::time() const { return inbox_->getTime(); }

void SchedulerHandle::halt() const { inbox_->halt(); }

std::string SchedulerHandle::str() const { return inbox_->describe(); }

PortId detail::addressTo(const Port& port, MessageView message) {
    const bool takesMessages = port.getKind() == MemberKind::Input || port.getKind() == MemberKind::Query;
    if (takesMessages && *message.type->info == *port.getMessageType().info) return port.getPortId();
    throw Error(fmt::format("{} takes no {}", port.getFullPath(), message.type->getName()));
}

EventKey SchedulerHandle::scheduleAny(Deadline first, const Port& port, AnyMessage message,
                                      std::optional<Duration> period) const {
    const PortId id = detail::addressTo(port, message.view());
    if (period && message.view().type->copy == nullptr) throw Error("a move-only message cannot be periodic");
    return require(submitKeyed({id, first, period, std::move(message)}), first);
}

void SchedulerHandle::injectAny(const Port& port, AnyMessage message) const {
    const PortId id = detail::addressTo(port, message.view());
    require(submit({id, {}, {}, std::move(message)}), Duration{});
}

SchedulingCode SchedulerHandle::submit(HandleCall&& request) const {
    return inbox_->submit(std::move(request), {}, party_.get());
}

Attempt<EventKey> SchedulerHandle::submitKeyed(HandleCall&& request) const {
    auto key = std::make_shared<detail::KeyState>();
    key->inbox = inbox_;
    const SchedulingCode code = inbox_->submit(std::move(request), key, party_.get());
    return {code, code == SchedulingCode::Ok ? EventKey{std::move(key)} : EventKey{}};
}

void SchedulerHandle::refuse(SchedulingCode code, const Deadline& deadline) const {
    const auto explain = [&]() -> std::string {
        switch (code) {
            case SchedulingCode::InvalidTime:
                if (deadline.isRelative) {
                    return fmt::format("the delay {} is not above zero, or is unreachable; inject() delivers at once",
                                       deadline.value);
                }
                return fmt::format("the deadline t={} is not after the {} time t={}, or is unreachable",
                                   SimTime{deadline.value}, party_ ? "party's" : "current",
                                   party_ ? party_->getTime() : time());
            case SchedulingCode::InvalidPeriod:
                return "a period must be above zero";
            case SchedulingCode::ForeignPort:
                return "the port is not of this simulation";
            case SchedulingCode::Closed:
                return fmt::format("{}the simulation has ended, failed or been destroyed",
                                   party_ ? "the party has released its hold, or " : "");
            case SchedulingCode::Full:
                return fmt::format("{} events are pending, which is outside-input-limit, and {}", inbox_->getLimit(),
                                   party_ ? "this party holds time" : "no other thread is running the simulation");
            default:
                return "a parallel run or a replay takes no outside input; use the sequential or real-time scheduler";
        }
    };
    throw SchedulingError(code, "cannot schedule: " + explain());
}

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
