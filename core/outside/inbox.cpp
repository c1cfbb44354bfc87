#include "inbox.h"

#include <tickwork/extension/processor.h>

#include "event_loop.h"

#include <algorithm>

namespace tickwork::detail {
namespace {

const Option outsideInputLimitOption{
    {.name = "outside-input-limit",
     .type = OptionType::Integer,
     .defaultValue = "4000000",
     .doc = "How many events from handles may be pending. At the limit a call waits for the loop to catch up."}};

/// With the first number of calls queued, the loop is made to fetch them. With the second, callers wait for that.
constexpr std::size_t callsWorthFetching = 1024;
constexpr std::size_t mostQueuedCalls = 16384;

std::uint64_t readOutsideInputLimit(const Config& config) {
    const std::int64_t limit = *config.getInteger(outsideInputLimitOption);
    if (limit < 1) config.find(outsideInputLimitOption)->fail("the limit must be at least 1");
    return static_cast<std::uint64_t>(limit);
}

}  // namespace

Inbox::Inbox(ModelPartition& partition, OutsideInput& input, bool hasStarted)
    : hasStarted_(hasStarted),
      input_(input),
      events_(partition),
      loop_(&partition.getLoop()),
      simulationId_(partition.getRun().id),
      limit_(readOutsideInputLimit(partition.getRun().config)) {
    publish(partition.getTime(), SimTime::never());
}

/// The lock is held for some tens of nanoseconds, so a short spin nearly always spares the thread a sleep.
Inbox::Lock Inbox::acquire() {
    constexpr int tries = 200;
    for (int i = 0; i < tries; ++i) {
        if (mutex_.try_lock()) return Lock{mutex_, std::adopt_lock};
        cpu::relax();
    }
    return Lock{mutex_};
}

SimTime Inbox::readTime(std::uint64_t word) {
    if (followed_ == nullptr) return SimTime::fromTicks(sharedOrigin_.ticks() + (word >> 1));
    return followedTime_ = std::max(followedTime_, std::min((*followed_)(), followedEnd_));
}

SimTime Inbox::pin() {
    const std::uint64_t word = word_;
    return readTime((word & pinned) != 0 ? word : word_.fetch_or(pinned));
}

void Inbox::publish(SimTime time, SimTime fence) {
    time_ = origin_ = sharedOrigin_ = time;
    fence_ = fence;
    const bool isNear = fence < SimTime::fromTicks(time.ticks() + widestOffset);
    fenceOffset_ = isNear ? static_cast<std::uint64_t>((fence - time).ticks()) : widestOffset;
    loopsWord_ = 0;
    word_.store(calls_.empty() ? 0 : pinned, std::memory_order_relaxed);
}

SimTime Inbox::getTime() {
    const Lock lock = acquire();
    return readTime(word_);
}

SchedulingCode Inbox::waitForRoom(Lock& lock) {
    const auto isAtLimit = [this] {
        // The loop's count is on a busy cache line, so it is only read when the old value no longer suffices.
        return accepted_ - knownDone_ >= limit_ && accepted_ - (knownDone_ = events_.countDone()) >= limit_;
    };
    while (state_ < State::Over && (calls_.size() >= mostQueuedCalls || isAtLimit())) {
        if (isLoopThread() || loopThread_ == std::thread::id{}) {
            return isAtLimit() ? SchedulingCode::Full : SchedulingCode::Ok;
        }
        // The loop does not signal when events have run and made room, so the wait has a timeout.
        roomMade_.wait_for(lock, std::chrono::milliseconds{1});
    }
    return SchedulingCode::Ok;
}

SchedulingCode Inbox::submit(HandleCall&& request, const std::shared_ptr<KeyState>& key, Party* party) {
    if (request.period && *request.period <= Duration{}) return SchedulingCode::InvalidPeriod;
    if (request.port.simulation != simulationId_) return SchedulingCode::ForeignPort;
    if (isModelCalling()) return submitOwn(std::move(request), key);

    Lock lock = acquire();
    if (party != nullptr && state_ == State::Open) {
        // A party cannot wait for room, as the loop may be waiting for it.
        if (accepted_ - events_.countDone() + parties_->countWaitingCalls() >= limit_) return SchedulingCode::Full;
        return party->submit(std::move(request), key ? std::optional{EventKey{key}} : std::nullopt);
    }
    if (const SchedulingCode code = waitForRoom(lock); code != SchedulingCode::Ok) return code;
    if (state_ == State::Closed) return SchedulingCode::Closed;
    if (state_ == State::Unsupported || isReplay_) return SchedulingCode::Unsupported;
    if (state_ != State::Open && !request.deadline) return SchedulingCode::Closed;

    SimTime now = readTime(word_);
    std::optional<SimTime> time = request.deadline ? request.deadline->resolve(now) : now;
    if (!request.deadline || time < fence_ || calls_.size() == callsWorthFetching) {
        now = pin();
        time = request.deadline ? request.deadline->resolve(now) : now;
    }
    if (request.deadline && time <= now) return SchedulingCode::InvalidTime;
    if (state_ == State::Over) {
        // Like any other event past the end of the run, it never happens.
        if (key) key->settle(KeyState::Status::Over);
        return SchedulingCode::Ok;
    }

    ++accepted_;
    if (key) key->id = KeyState::makeId(accepted_, false);
    followedEnd_ = std::min(followedEnd_, *time);
    enqueue({*time, request.period.value_or(Duration{}), std::move(request.message), key, request.port.key,
             request.deadline ? Call::Type::Schedule : Call::Type::Inject});
    // The calls of a watch's handler are admitted after it, so that any other change that it makes stands out.
    if (isLoopThread() && !isWaiting_ && !input_.isServing()) admitAt(time_, lock);
    return SchedulingCode::Ok;
}

bool Inbox::isModelCalling() const {
    if (!isLoopThread() || state_ >= State::Over) return false;
    const bool isInModule = !hasStarted_ || loop_->getPartition().getCurrentModule() != nullptr;
    return isInModule && !input_.isServing();
}

void Inbox::admitBeforeOwnCall() {
    Lock lock = acquire();
    admitAt(time_, lock, true);
}

SchedulingCode Inbox::submitOwn(HandleCall&& request, const std::shared_ptr<KeyState>& key) {
    const std::optional<SimTime> time = request.deadline ? request.deadline->resolve(time_) : time_;
    if (request.deadline && time <= time_) return SchedulingCode::InvalidTime;
    admitBeforeOwnCall();
    ++ownCalls_;
    if (key) {
        key->id = KeyState::makeId(ownCalls_, true);
        if (isReplay_) input_.remember(key);
    }
    Call call{*time, request.period.value_or(Duration{}), std::move(request.message), key, request.port.key};
    accept(call);
    return SchedulingCode::Ok;
}

void Inbox::accept(Call& call) {
    if (call.type != Call::Type::Cancel) {
        const Lock lock = acquire();
        ++accepted_;
    }
    carryOut(call);
}

bool Inbox::askOwnKey(const KeyState& key, const auto& test) {
    admitBeforeOwnCall();
    const bool answer = test();
    // Another thread's cancellation has decided the answer, so it must be on record as having come first.
    if (!answer && key.event != nullptr) admitBeforeOwnCall();
    ++ownCalls_;
    return answer;
}

bool Inbox::isPending(const KeyState& key) {
    return key.isOwn() && isModelCalling() ? askOwnKey(key, [&] { return key.isPending(); }) : key.isPending();
}

bool Inbox::cancel(const std::shared_ptr<KeyState>& key) {
    const auto settle = [&] { return key->settle(KeyState::Status::Cancelled); };
    if (key->id == 0) return settle();  // The call of a party, which is not in the event set yet.
    if (key->isOwn() && isModelCalling()) {
        const bool hasPrevented = askOwnKey(*key, settle);
        events_.cancel(*key);
        return hasPrevented;
    }
    // A key from outside does not exist in a replay, so cancelling it is outside input even if a handler does it.
    const Lock lock = acquire();
    if (state_ >= State::Over || isReplay_ || !settle()) return false;
    enqueue({pin(), {}, {}, key, {}, Call::Type::Cancel});
    return true;
}

void Inbox::enqueue(Call&& call) {
    calls_.push_back(std::move(call));
    if (isWaiting_ && calls_.size() == 1) loop_->raise(EventLoop::Input);
}

void Inbox::injectFromOutside(PortId port, AnyMessage message) {
    Lock lock = acquire();
    ++accepted_;
    enqueue({time_, {}, std::move(message), nullptr, port.key, Call::Type::Inject});
    admitAt(time_, lock);
}

void Inbox::halt() {
    const Lock lock = acquire();
    if (loop_ != nullptr) loop_->raise(EventLoop::Halt);
}

std::string Inbox::describe() {
    const Lock lock = acquire();
    const char* state = loop_ == nullptr ? ", closed" : loop_->isRaised(EventLoop::Halt) ? ", halt pending" : "";
    return fmt::format("SchedulerHandle(t={}{})", readTime(word_), state);
}

void Inbox::enter() { loopThread_.store(std::this_thread::get_id(), std::memory_order_relaxed); }

void Inbox::leave() { loopThread_.store({}, std::memory_order_relaxed); }

bool Inbox::isOpen() const { return state_ == State::Open; }

void Inbox::startReporting() {
    const Lock lock = acquire();
    isReporting_ = true;
    isReplay_ = input_.isReplaced();
}

void Inbox::admitAtStart() {
    admit();
    hasStarted_ = true;
}

bool Inbox::admit() {
    Lock lock = acquire();
    return admitAt(time_, lock);
}

bool Inbox::admitBefore(KernelEvent& event) {
    Lock lock = acquire();
    const bool isCancelled = OutsideEvents::isKeyed(event) && OutsideEvents::isCancelled(event);
    SimTime next = isCancelled ? time_ : event.getArrivalTime();
    if (injectionInstant_ != time_) injectionsAtInstant_ = 0;
    injectionInstant_ = time_;
    // Injections keep the time from advancing, but only so many of them, or a flood would stop it for good.
    const bool mayHold = injectionsAtInstant_ < callsWorthFetching;
    for (const Call& call : calls_) {
        if (call.type == Call::Type::Inject) ++injectionsAtInstant_;
        const bool isLive = call.type == Call::Type::Schedule && (!call.key || call.key->isPending());
        if (isLive || (call.type == Call::Type::Inject && mayHold)) next = std::min(next, call.time);
    }
    // Before the calls are admitted, as one of them may cancel this very event.
    loop_->getPartition().getScheduler().putBackEvent(&event);
    admitAt(next, lock);
    return false;
}

bool Inbox::admitAt(SimTime time, Lock& lock, bool isForOwnCall) {
    std::vector<Call> calls = std::exchange(calls_, std::move(spareCalls_));
    const bool hasFence = !calls.empty() && calls.back().type == Call::Type::Schedule && calls.back().time > time;
    publish(time, hasFence ? calls.back().time : SimTime::never());
    loop_->getPartition().setTime(time);
    lock.unlock();
    if (calls.size() >= mostQueuedCalls) roomMade_.notify_all();

    if (isReporting_ && state_ < State::Over) {
        using Gap = InputPlace::Gap;
        const Gap gap = isForOwnCall ? Gap::BeforeOwnCall : hasStarted_ ? Gap::BetweenEvents : Gap::BeforeStart;
        try {
            input_.admit({gap, ownCalls_}, calls);
        } catch (...) {
            for (const Call& call : calls) {
                if (call.key) call.key->settle(KeyState::Status::Over);
            }
            throw;
        }
    }
    for (Call& call : calls) carryOut(call);
    const bool hadCalls = !calls.empty();
    calls.clear();
    spareCalls_ = std::move(calls);
    return hadCalls;
}

void Inbox::carryOut(Call& call) {
    if (call.type == Call::Type::Cancel) return events_.cancel(*call.key);
    events_.schedule(call.port, call.type == Call::Type::Inject ? time_ : call.time, call.period,
                     std::move(call.message), std::move(call.key));
}

void Inbox::beginWait(const std::function<SimTime()>* currentTime, SimTime firstEvent) {
    const Lock lock = acquire();
    isWaiting_ = true;
    if (!calls_.empty()) return loop_->raise(EventLoop::Input);
    followed_ = currentTime;
    followedTime_ = time_;
    followedEnd_ = firstEvent;
}

void Inbox::endWait() {
    const Lock lock = acquire();
    const SimTime time = readTime(word_);
    isWaiting_ = false;
    followed_ = nullptr;
    publish(time, SimTime::never());
    loop_->getPartition().setTime(time);
}

bool Inbox::endAndAdmit() {
    Lock lock = acquire();
    if (state_ != State::Open) return false;
    state_ = State::Ending;
    return admitAt(time_, lock);
}

void Inbox::dropPending() {
    Lock lock = acquire();
    if (state_ >= State::Over) return;
    state_ = State::Over;
    admitAt(time_, lock);
    if (parties_) parties_->close();
    hasDroppedEvents_ = accepted_ != events_.countDone();
    if (hasDroppedEvents_) events_.dropAll();
}

void Inbox::close() {
    dropPending();
    const Lock lock = acquire();
    state_ = State::Closed;
    loop_ = nullptr;
}

bool Inbox::refuseScheduling() {
    const Lock lock = acquire();
    if (accepted_ != events_.countDone()) return true;
    state_ = State::Unsupported;
    return false;
}

void Inbox::showTime(SimTime time) {
    const Lock lock = acquire();
    publish(time, SimTime::never());
}

}  // namespace tickwork::detail
