#include "lock_step/parties.h"

#include <tickwork/embedding/simulation.h>

#include <fmt/ranges.h>
#include <boost/container/small_vector.hpp>

#include <condition_variable>

namespace tickwork::detail {
namespace {

/// The name in quotes. If it is the path of a module, such as a device, what that module says of itself follows.
std::string describeParty(const Simulation& simulation, std::string_view name) {
    std::string state;
    try {
        state = simulation.find(name).str();
    } catch (const Error&) {
        // The party is a thread or a client.
    }
    return state.empty() ? fmt::format("'{}'", name) : fmt::format("'{}' ({})", name, state);
}

}  // namespace

/// One party. The list's lock guards its members.
class LockStepParties::Holder final : public Party {
public:
    Holder(std::shared_ptr<LockStepParties> list, std::string ownName, Stamp start)
        : name(std::make_shared<const std::string>(std::move(ownName))), grant(start), list_(std::move(list)) {}

    SchedulingCode submit(HandleCall&& call, std::optional<EventKey> key) override;
    void advanceTo(SimTime time) override;
    bool wait() override;
    void release() override;
    void fail(std::string cause) override;
    SimTime getTime() const override;
    bool isReached() const override;
    void callWhenReached(std::function<void()> action) override;

    const std::shared_ptr<const std::string> name;
    Stamp grant;
    std::atomic<bool> isCaughtUp = false;  ///< The run has reached `grant`.
    /// Shared, because it is notified after the lock is released, when the party may be gone.
    const std::shared_ptr<std::condition_variable> wakeUp = std::make_shared<std::condition_variable>();
    std::function<void()> onReached;
    Duration silence;  ///< For how long the loop has waited for this party since its last call.

private:
    /// The time may be the one that is granted already, which lets just the party's injections run.
    /// It unlocks.
    void grantUpTo(SimTime time, Lock& lock);

    std::shared_ptr<LockStepParties> list_;
    ShortSpin spin_;
    bool hasInjected_ = false;  ///< For the round after `grant`.
    bool isReleased_ = false;
};

SchedulingCode LockStepParties::Holder::submit(HandleCall&& call, std::optional<EventKey> key) {
    const Lock lock{list_->mutex_};
    if (isReleased_) return SchedulingCode::Closed;
    if (grant.time == SimTime::never()) return SchedulingCode::InvalidTime;
    const std::optional<SimTime> time = call.deadline ? call.deadline->resolve(grant.time) : grant.time;
    if (call.deadline && time <= grant.time) return SchedulingCode::InvalidTime;
    silence = {};
    hasInjected_ |= !call.deadline;
    const Stamp stamp{*time, call.deadline ? 0 : grant.round + 1};
    list_->calls_.emplace(Place{stamp, name, ++list_->lastCallNumber_}, WaitingCall{std::move(call), std::move(key)});
    return SchedulingCode::Ok;
}

void LockStepParties::Holder::advanceTo(SimTime time) {
    Lock lock{list_->mutex_};
    if (isReleased_) throw SchedulingError(SchedulingCode::Closed, fmt::format("'{}' has released its hold", *name));
    if (time < grant.time) {
        throw SchedulingError(
            SchedulingCode::InvalidTime,
            fmt::format("'{}' cannot advance to t={}, as it has let time run to t={}", *name, time, grant.time));
    }
    grantUpTo(time, lock);
}

void LockStepParties::Holder::grantUpTo(SimTime time, Lock& lock) {
    silence = {};
    if (time == grant.time && !hasInjected_) return lock.unlock();
    hasInjected_ = false;
    isCaughtUp = false;
    const Stamp horizon = list_->getHorizon();
    auto entry = list_->grants_.extract({grant, this});
    entry.value().first = grant = {time, time == grant.time ? grant.round + 1 : 0};
    list_->grants_.insert(std::move(entry));
    list_->getHorizon() != horizon ? list_->noteChange(lock) : lock.unlock();
}

bool LockStepParties::Holder::wait() {
    Lock lock{list_->mutex_};
    if (isReleased_) return false;
    grantUpTo(grant.time, lock);
    const auto isOver = [this] { return isCaughtUp || list_->isClosed_; };
    if (!spin_.waitUntil(isOver)) {
        lock.lock();
        wakeUp->wait(lock, isOver);
    }
    return !list_->isClosed_;
}

void LockStepParties::Holder::release() {
    Lock lock{list_->mutex_};
    if (std::exchange(isReleased_, true)) return;
    const Stamp horizon = list_->getHorizon();
    list_->grants_.erase({grant, this});
    list_->names_.erase(*name);
    if (grant.time != SimTime::never()) list_->latestGrant_ = std::max(list_->latestGrant_, grant.time);
    if (list_->getHorizon() != horizon) list_->noteChange(lock);
}

void LockStepParties::Holder::fail(std::string cause) {
    Lock lock{list_->mutex_};
    if (isReleased_ || !list_->failure_.empty()) return;
    list_->failure_ = fmt::format("the party '{}' has failed while it held time at t={}: {}", *name, grant.time, cause);
    list_->noteChange(lock);
}

SimTime LockStepParties::Holder::getTime() const {
    const Lock lock{list_->mutex_};
    return isReleased_ ? SimTime::never() : grant.time;
}

bool LockStepParties::Holder::isReached() const {
    const Lock lock{list_->mutex_};
    return isCaughtUp && !hasInjected_ && !isReleased_ && !list_->isClosed_;
}

void LockStepParties::Holder::callWhenReached(std::function<void()> action) {
    const Lock lock{list_->mutex_};
    std::swap(onReached, action);
}

LockStepParties::LockStepParties(Simulation& simulation, Duration timeout)
    : simulation_(simulation), timeout_(timeout), cleared_{simulation.getStartTime()}, latestGrant_(cleared_.time) {}

std::shared_ptr<Party> LockStepParties::join(std::string name, SimTime now) {
    Lock lock{mutex_};
    if (name.empty()) throw Error("a party needs a name, which gives its input a place among that of the others");
    if (!names_.insert(name).second) throw Error(fmt::format("a party named '{}' holds time already", name));
    auto party = std::make_shared<Holder>(shared_from_this(), std::move(name), std::max(cleared_, Stamp{now}));
    grants_.emplace(party->grant, party.get());
    if (party->grant == getHorizon()) noteChange(lock);
    return party;
}

std::size_t LockStepParties::countWaitingCalls() const {
    const Lock lock{mutex_};
    return calls_.size();
}

std::optional<std::string> LockStepParties::findActiveParty() const {
    const Lock lock{mutex_};
    if (!names_.empty()) return *names_.begin();
    for (const auto& [place, waiting] : calls_) {
        if (!waiting.key || waiting.key->isPending()) return *place.party;
    }
    return std::nullopt;
}

void LockStepParties::close() {
    Lock lock{mutex_};
    isClosed_ = true;
    const std::map<Place, WaitingCall> dropped = std::exchange(calls_, {});
    for (const auto& [grant, party] : grants_) party->wakeUp->notify_all();
    lock.unlock();
    // Waits for a party that is still waking the loop.
    { const std::lock_guard lastWaking{wakingMutex_}; }
    for (const auto& [place, waiting] : dropped) {
        if (waiting.key) waiting.key->cancel();
    }
}

void LockStepParties::noteChange(Lock& lock) {
    ++changes_;
    if (!std::exchange(isLoopAsleep_, false) || isClosed_) return lock.unlock();
    // A thread that is woken under the lock would only go to sleep again, waiting for that lock.
    const std::lock_guard waking{wakingMutex_};
    lock.unlock();
    // Any interjection ends the loop's sleep.
    simulation_.interject([] {});
}

Stamp LockStepParties::findFirstCall() {
    for (auto first = calls_.begin(); first != calls_.end(); first = calls_.erase(first)) {
        if (!first->second.key || first->second.key->isPending()) return first->first.stamp;
    }
    return noHorizon;
}

/// Has the clock moved to that stamp first, unless it is there.
LockStepParties::Step LockStepParties::approach(Stamp stamp, SimTime now, Step::Kind then) {
    if (stamp.time != cleared_.time || stamp.round > cleared_.round) cleared_ = stamp;
    return {now < stamp.time ? Step::Kind::MoveClock : then, stamp};
}

LockStepParties::Step LockStepParties::decide(const Event* first, SimTime now) {
    using enum Step::Kind;
    Lock lock{mutex_};
    if (!failure_.empty()) throw Error(failure_);
    decidedAt_ = changes_;
    const Stamp horizon = getHorizon();
    const Stamp call = findFirstCall();
    const Stamp event = first != nullptr ? Stamp{first->getArrivalTime()} : noHorizon;

    if (call < noHorizon && call <= horizon && call <= event) {
        return call.round == 0 ? Step{DeliverCalls, call} : approach(call, now, DeliverCalls);
    }
    if (first != nullptr && event <= horizon) {
        const Step step = approach(event, now, TakeEvent);
        // A stop is the last event of its instant, so a party that waits there need not wait for the next stepping
        // call. At the time limit, that party is told of the run's end instead.
        if (!first->isStop() || event != horizon || event.time == simulation_.getTimeLimit()) return {TakeEvent, event};
        if (step.kind == TakeEvent) announceHorizon(lock);
        return step;
    }
    // The run ends at the same time, whether or not the loop got to a party's last grant before the party left.
    if (horizon >= noHorizon) return approach({std::max(latestGrant_, now)}, now, Idle);
    const Step step = approach(horizon, now, Wait);
    if (step.kind == Wait) announceHorizon(lock);
    return step;
}

void LockStepParties::forEachAtHorizon(const auto& use) {
    for (const auto& [grant, party] : grants_) {
        if (grant != getHorizon()) return;
        use(*party);
    }
}

void LockStepParties::announceHorizon(Lock& lock) {
    std::vector<std::function<void()>> actions;
    boost::container::small_vector<std::shared_ptr<std::condition_variable>, 4> wakeUps;
    forEachAtHorizon([&](Holder& party) {
        if (party.isCaughtUp.exchange(true)) return;
        wakeUps.push_back(party.wakeUp);
        if (party.onReached) actions.push_back(party.onReached);
    });
    lock.unlock();
    for (const auto& wakeUp : wakeUps) wakeUp->notify_all();
    for (const auto& action : actions) action();
}

std::vector<LockStepParties::DueCall> LockStepParties::takeDueCalls(Stamp stamp) {
    const Lock lock{mutex_};
    std::vector<DueCall> due;
    while (findFirstCall() == stamp) {
        auto entry = calls_.extract(calls_.begin());
        auto& [call, key] = entry.mapped();
        const std::optional<SimTime> next = call.period ? Deadline{*call.period}.resolve(stamp.time) : std::nullopt;
        if (key && !next && !key->cancel()) continue;
        const auto deadline = call.deadline ? std::optional<Deadline>{stamp.time} : std::nullopt;
        due.push_back(
            {entry.key().party,
             {call.port, deadline, {}, next ? AnyMessage::copyFrom(call.message.view()) : std::move(call.message)}});
        if (!next) continue;
        // Each event of a series takes its place among the other parties' calls for that instant.
        entry.key().stamp = {*next};
        calls_.insert(std::move(entry));
    }
    return due;
}

void LockStepParties::takeBack(SimTime now) {
    const Lock lock{mutex_};
    if (cleared_.time > now) cleared_ = {now};
}

void LockStepParties::checkSilence(Lock& lock) {
    std::set<std::string> silent;
    forEachAtHorizon([&](const Holder& party) {
        if (party.silence >= timeout_) silent.insert(*party.name);
    });
    if (silent.empty()) return;
    const SimTime time = getHorizon().time;
    // A module may ask its hold in order to describe itself.
    lock.unlock();
    std::vector<std::string> parties;
    parties.reserve(silent.size());
    for (const std::string& name : silent) parties.push_back(describeParty(simulation_, name));
    throw Error(
        fmt::format("time is held at t={} by {}, from which nothing has come for {} of wall time; "
                    "lockstep-timeout sets that limit",
                    time, fmt::join(parties, " and "), timeout_));
}

bool LockStepParties::waitForChange(Wait& wait) {
    const auto start = std::chrono::steady_clock::now();
    const auto hasChanged = [this] { return changes_ != decidedAt_; };
    spin_.waitUntil([&] { return hasChanged() || wait.isInterrupted(); });
    if (hasChanged()) return !wait.isInterrupted(false);

    Lock lock{mutex_};
    if (hasChanged()) return !wait.isInterrupted(false);
    checkSilence(lock);
    // A party's call does not end the sleep, which then counts as silence. So each sleep is a small part of the
    // timeout.
    const Duration nap = timeout_ / 16;
    isLoopAsleep_ = true;
    lock.unlock();
    const bool hasSlept = !wait.isInterrupted(false) && wait.sleepUntil(start + nap.to<std::chrono::nanoseconds>());

    lock.lock();
    isLoopAsleep_ = false;
    // Time in which this whole process was stopped, as by a debugger, is not the party's silence.
    const Duration waited = std::min<Duration>(std::chrono::steady_clock::now() - start, nap);
    if (!hasChanged()) forEachAtHorizon([waited](Holder& party) { party.silence += waited; });
    return hasSlept;
}

}  // namespace tickwork::detail
