#include <tickwork/extension/partition.h>

#include "catalogue.h"
#include "event_loop.h"

#include <atomic>

namespace tickwork {
namespace {

/// Neither zero, the home of a port that is never plain, nor the largest value, which matches no port.
std::uint32_t makeUniqueHome() {
    static std::atomic<std::uint32_t> count = 0;
    return count++ % (UINT32_MAX - 1) + 1;
}

}  // namespace

Partition::Partition(Simulation& simulation, int index, std::unique_ptr<FutureEventSet> events,
                     std::unique_ptr<Scheduler> scheduler)
    : now_(simulation.getStartTime()),
      events_(std::move(events)),
      plainHome_(makeUniqueHome()),
      simulation_(&simulation),
      index_(index),
      home_(plainHome_),
      scheduler_(std::move(scheduler)),
      loop_(std::make_unique<EventLoop>(*this)),
      catalogue_(std::make_unique<detail::Catalogue>()) {
    events_->pool_ = &pool_;
    if (scheduler_) scheduler_->partition_ = this;
}

Partition::~Partition() = default;

SimTime Partition::afterUnusual(Duration delay) const {
    if (delay < Duration{}) throw Error(fmt::format("cannot schedule into the past: the delay {} is negative", delay));
    const SimTime time = now_ + delay;
    if (time.ticks() >= horizon) detail::throwTimeOverflow();
    return time;
}

bool Partition::admitsUnusual(SimTime time) const {
    if (time == SimTime::never()) return false;
    if (time >= now_) detail::throwTimeOverflow();
    throw Error(fmt::format("cannot schedule into the past: t={} is before the current time", time));
}

void Partition::keepJournal(std::vector<Event*>& journal) { journal_ = &journal; }

void Partition::addToJournal(Event& event) {
    noteCall();
    journal_->push_back(&event);
}

void Partition::noteCall() {
    if (outsideCallCount_ != nullptr) [[unlikely]] {
        outsideCalls_.push_back((*outsideCallCount_)++);
    }
}

void Partition::cross(const Crossing& crossing) {
    // Otherwise the process that runs the sender sends it.
    if (!isLocal()) return;
    noteCall();
    scheduler_->deliverToPartition(crossing);
}

void Partition::requireReachable(const Port& input) const {
    const Partition& home = input.getOwner()->getPartition();
    if (&home == this || home.simulation_ != simulation_ || simulation_->getTree().isReachedFromOutside(input)) return;
    throw Error(
        fmt::format("cannot schedule directly to {} in partition {}; {}, or give both modules the same partition-id",
                    input.getFullPath(), home.index_,
                    schedulesAcross_ ? "it was added during the run, so send by way of its parent"
                                     : "set parsim-lookahead to the least delay of such calls"));
}

void Partition::dispatch(const Module& sender, Event& delivery) {
    const Port& input = *delivery.getPort();
    const Partition& home = input.getOwner()->getPartition();
    if (input.getKind() == MemberKind::Collector && &home == this) {
        if (delivery.getArrivalTime() != now_) {
            delivery.set(Event::Uncounted);
            return schedule(delivery);
        }
        Module* const running = currentModule_;
        delivery.getKind().execute(delivery, *this);
        currentModule_ = running;
        return;
    }

    const auto observe = [&] {
        for (EventObserver* observer : simulation_->getObservers()) observer->messageSent(sender, delivery, *this);
    };
    if (&home == this) {
        schedule(delivery);
        return observe();
    }
    const detail::Finally release{[&] { pool_.discard(delivery); }};
    if (home.simulation_ != simulation_) {
        throw Error(
            fmt::format("{} belongs to another simulation; its SchedulerHandle reaches it", input.getFullPath()));
    }
    requireReachable(input);
    delivery.setOrderKey(nextOrder_);
    observe();
    cross({delivery.getArrivalTime() - now_, home.index_, delivery.getPriority(), nextOrder_++, delivery.getPort(),
           delivery.getMessage()});
}

void Partition::sendAcross(Port& input, SimTime time, Priority priority, const MessageType& type, void* message) {
    cross({time - now_, atlas_->findPartition(input), priority, nextOrder_++, &input, {&type, message}});
}

void Partition::setObserved(bool isObserved) {
    plainHome_ = isObserved ? UINT32_MAX : home_;
    atlas_ = isObserved ? nullptr : simulation_->getTree().getAtlas();
    loop_->setObserved(isObserved);
}

void Partition::receive(Port& input, SimTime time, Priority priority, OrderKey order, void* message) {
    Event& delivery = input.makeDelivery(*this, time, priority, message);
    if (input.getKind() == MemberKind::Collector) delivery.set(Event::Uncounted);
    delivery.setOrderKey(order);
    events_->insert(&delivery);
}

void Partition::synchronize(SimTime time, std::uint64_t eventsElsewhere) {
    now_ = std::max(now_, time);
    eventsElsewhere_ = eventsElsewhere;
}

void Partition::cancel(Event& event) {
    events_->markDead(event);
    if (events_->needsSweep()) loop_->raise(EventLoop::Sweep);
}

void Partition::retirePort(std::uint32_t slot) {
    noteTopologyChange();
    events_->markPortGone(slot);
    if (events_->needsSweep()) loop_->raise(EventLoop::Sweep);
}

void Partition::sweep() { simulation_->getTree().getPorts().recycle(events_->sweep()); }

void Partition::distributeEvents() {
    events_->filter([this](Event& event) {
        Partition& home = event.isStop() ? *this : event.getModule()->getPartition();
        if (&home != this) home.events_->insert(&event);
        return &home == this;
    });
}

void Partition::dropEvents() {
    filterEvents([this](Event& event) {
        pool_.discard(event);
        return false;
    });
}

}  // namespace tickwork
