#pragma once

#include <tickwork/detail/event_pool.h>
#include <tickwork/extension/partition.h>

#include <functional>
#include <vector>

namespace tickwork::detail {

class QueryScope;
class EventLoop;
struct RunContext;

/// The kernel's side of a Partition: it schedules and cancels events.
class KernelPartition : public Partition {
public:
    KernelPartition(RunContext& run, int index, std::unique_ptr<Scheduler> scheduler);
    ~KernelPartition();

    static KernelPartition& of(Partition& partition) { return static_cast<KernelPartition&>(partition); }
    RunContext& getRun() const { return run_; }
    EventLoop& getLoop() const { return *loop_; }
    EventPool& getPool() { return pool_; }

    /// The time `delay` from now. A negative delay is an error.
    SimTime after(Duration delay) const {
        if (delay.ticks() >> 64 != 0) [[unlikely]] {
            return afterUnusual(delay);
        }
        return later(now_, static_cast<std::uint64_t>(delay.ticks()));
    }
    /// Passing the latest time is an error.
    static SimTime later(SimTime time, std::uint64_t ticks) {
        // The horizon is a multiple of 2^64, so only a carry can reach it.
        std::uint64_t low = 0;
        if (__builtin_add_overflow(static_cast<std::uint64_t>(time.ticks()), ticks, &low)) [[unlikely]] {
            return laterUnusual(time, Duration::fromTicks(ticks));
        }
        return SimTime::fromTicks(time.ticks() >> 64 << 64 | low);
    }
    static SimTime later(SimTime time, Duration delay) {
        return delay.ticks() >> 64 == 0 ? later(time, static_cast<std::uint64_t>(delay.ticks()))
                                        : laterUnusual(time, delay);
    }
    /// False for `never`. A time in the past is an error.
    bool admits(SimTime time) const { return (time >= now_ && time.ticks() < horizon) || admitsUnusual(time); }

    /// Gives the event its order key, and stores it.
    void schedule(SenderRank sender, KernelEvent& event) {
        event.setOrderKey(takeOrderKey(sender, event.getArrivalTime()));
        events_->insert(&event);
    }
    OrderKey takeOrderKey(SenderRank sender, SimTime due) { return ties_.takeKey(sender, due == now_); }
    TieBreaker& getTies() { return ties_; }
    void cancel(KernelEvent& event);
    /// Drops the events for the port in this slot. The slot is taken until sweep() gives it back.
    /// For `address`, see FutureEventSet::markPortGone.
    void cancelAllFor(std::uint32_t slot, const Part* address);
    std::vector<std::uint32_t> sweep() { return store().sweep(); }
    /// As FutureEventSet::filter.
    void filter(const std::function<bool(KernelEvent&)>& keep) { store().filter(keep); }
    /// Drops the events that `isUnwanted` picks.
    void discard(const std::function<bool(KernelEvent&)>& isUnwanted);

    /// Within one handler, grows with each event that is scheduled, moved or cancelled, and with each noteChange().
    std::uint64_t countChanges() const { return peekInstantKey() + store().countDead() + otherChanges_; }
    /// For a call that may change the model or its results, and makes no event.
    void noteChange() { ++otherChanges_; }

    /// Moves the clock between events.
    void setTime(SimTime time) { now_ = time; }
    void setEventNumber(std::uint64_t number) { eventNumber_ = number; }
    void setIndex(int index) { index_ = index; }
    /// The module whose code is running, for messages.
    Module* getCurrentModule() const { return currentModule_; }
    void setCurrentModule(Module* module) { currentModule_ = module; }
    /// That of the query whose handler is running, if any.
    const QueryScope* getInnermostAnswer() const { return innermostAnswer_; }
    void setInnermostAnswer(const QueryScope* answer) { innermostAnswer_ = answer; }

private:
    friend class EventLoop;

    static constexpr Ticks horizon = Ticks{1} << 125;

    static SimTime laterUnusual(SimTime time, Duration delay);
    EventSetAccess store() const { return EventSetAccess{*events_}; }
    SimTime afterUnusual(Duration delay) const;
    bool admitsUnusual(SimTime time) const;
    std::uint32_t getSuspectFlags() const { return store().getSuspectFlags(); }
    bool setAsideIfStale(KernelEvent& event) { return store().setAsideIfStale(event); }

    Module* currentModule_ = nullptr;
    EventPool pool_;
    RunContext& run_;
    std::unique_ptr<EventLoop> loop_;
    std::uint64_t otherChanges_ = 0;
    const QueryScope* innermostAnswer_ = nullptr;
};

}  // namespace tickwork::detail
