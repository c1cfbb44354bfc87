#include <tickwork/detail/kernel_partition.h>

#include "configured_class.h"
#include "event_loop.h"

#include <bit>

namespace tickwork {
namespace {

const Option eventSetClassOption{{.name = "futureeventset-class",
                                  .type = OptionType::String,
                                  .defaultValue = "EventLadder",
                                  .doc = "The registered class that stores pending events."}};

}  // namespace

Partition::Partition(Simulation& simulation, int index, std::unique_ptr<Scheduler> scheduler)
    : scheduler_(std::move(scheduler)), simulation_(&simulation), index_(index) {
    if (scheduler_) scheduler_->partition_ = this;
}

Partition::~Partition() = default;

namespace detail {

void TieBreaker::chooseSenderOrder(std::uint32_t modules) {
    outsideRank_ = SenderRank{modules};
    rankUnit_ = OrderKey{1} << (64 - std::bit_width(modules + 1));
    mostCalls_ = rankUnit_ - reservedKeys;
}

void TieBreaker::throwOutOfKeys() const {
    throw Error(fmt::format(
        "a partition has made {} scheduling calls, which is all that `tie-order = sender` can tell apart in "
        "a network of this size; use more partitions, or `tie-order = scheduled`",
        calls_));
}

KernelPartition::KernelPartition(RunContext& run, int index, std::unique_ptr<Scheduler> scheduler)
    : Partition(run.simulation, index, std::move(scheduler)), run_(run), loop_(std::make_unique<EventLoop>(*this)) {
    now_ = run.startTime;
    events_ = findConfiguredClass<FutureEventSet>(run.config, eventSetClassOption).create<FutureEventSet>();
    store().setPool(pool_);
}

KernelPartition::~KernelPartition() = default;

SimTime KernelPartition::afterUnusual(Duration delay) const {
    if (delay < Duration{}) throw Error(fmt::format("cannot schedule into the past: the delay {} is negative", delay));
    return later(now_, delay);
}

SimTime KernelPartition::laterUnusual(SimTime time, Duration delay) {
    if ((time + delay).ticks() >= horizon) throwTimeOverflow();
    return time + delay;
}

bool KernelPartition::admitsUnusual(SimTime time) const {
    if (time == SimTime::never()) return false;
    if (time >= now_) throwTimeOverflow();
    throw Error(fmt::format("cannot schedule into the past: t={} is before the current time", time));
}

void KernelPartition::cancel(KernelEvent& event) {
    store().markDead(event);
    if (store().needsSweep()) loop_->raise(EventLoop::Sweep);
}

void KernelPartition::cancelAllFor(std::uint32_t slot, const Part* address) {
    store().markPortGone(slot, address);
    if (store().needsSweep()) loop_->raise(EventLoop::Sweep);
}

void KernelPartition::discard(const std::function<bool(KernelEvent&)>& isUnwanted) {
    filter([&](KernelEvent& event) {
        if (!isUnwanted(event)) return true;
        pool_.discard(event);
        return false;
    });
}

}  // namespace detail
}  // namespace tickwork
