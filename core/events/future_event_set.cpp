#include <tickwork/detail/event_pool.h>
#include <tickwork/extension/future_event_set.h>

namespace tickwork {

std::size_t FutureEventSet::getLength() {
    filter([](Event&) { return true; });
    return countStored();
}

void FutureEventSet::forEach(const std::function<void(Event&)>& visit) {
    filter([&visit](KernelEvent& event) {
        if (event.has(KernelEvent::Postponed)) event.applyPostponement();
        visit(event);
        return true;
    });
}

bool FutureEventSet::isObsolete(const KernelEvent& event) const {
    if (event.has(KernelEvent::Dead)) return true;
    if (!event.has(KernelEvent::ForPort)) return false;
    if (event.getPortSlot() == KernelEvent::unknownSlot) return goneAddresses_.contains(event.getTarget());
    return event.getPortSlot() < isSlotGone_.size() && isSlotGone_[event.getPortSlot()];
}

bool FutureEventSet::setAsideIfStale(KernelEvent& event) {
    if (isObsolete(event)) {
        if (event.has(KernelEvent::Dead) && deadCount_ > 0) --deadCount_;
        pool_->discard(event);
        return true;
    }
    if (!event.has(KernelEvent::Postponed)) return false;
    event.applyPostponement();
    push(&event);
    return true;
}

Event* FutureEventSet::peekPastStale(Event* first) {
    while (first != nullptr &&
           (KernelEvent::of(*first).has(KernelEvent::Postponed) || isObsolete(KernelEvent::of(*first)))) {
        setAsideIfStale(KernelEvent::of(*pop()));
        first = top();
    }
    return first;
}

[[gnu::noinline]] Event* FutureEventSet::popLive() {
    Event* event = pop();
    while (event != nullptr && isSuspect(*event) && setAsideIfStale(KernelEvent::of(*event))) event = pop();
    return event;
}

[[gnu::noinline, gnu::flatten]] Event* FutureEventSet::removePastStale(Event& removed) {
    return setAsideIfStale(KernelEvent::of(removed)) ? FutureEventSet::popLive() : &removed;
}

void FutureEventSet::markDead(KernelEvent& event) {
    event.set(KernelEvent::Dead);
    ++deadCount_;
}

void FutureEventSet::markPortGone(std::uint32_t slot, const detail::Part* address) {
    if (address != nullptr) goneAddresses_.insert(address);
    if (slot >= isSlotGone_.size()) isSlotGone_.resize(2 * std::size_t{slot} + 1);
    isSlotGone_[slot] = true;
    goneSlots_.push_back(slot);
    suspectFlags_ |= KernelEvent::ForPort;
}

bool FutureEventSet::needsSweep() const {
    // A sweep touches every entry, so it waits until it can free a fair share of them.
    constexpr std::size_t tooFewToMatter = 1024;
    const std::size_t waste = deadCount_ + goneSlots_.size();
    if (waste > tooFewToMatter && waste > countStored() / 4 * 3) return true;
    // The number of events for a deleted port is not known, so they may make up all growth since the last sweep.
    return !goneSlots_.empty() && countStored() > 2 * storedAfterSweep_ + tooFewToMatter;
}

std::vector<std::uint32_t> FutureEventSet::sweep() {
    filter([](Event&) { return true; });
    storedAfterSweep_ = countStored();
    for (const std::uint32_t slot : goneSlots_) isSlotGone_[slot] = false;
    goneAddresses_ = {};
    suspectFlags_ &= ~std::uint32_t{KernelEvent::ForPort};
    return std::exchange(goneSlots_, {});
}

void FutureEventSet::filter(const std::function<bool(KernelEvent&)>& keep) {
    deadCount_ = 0;
    std::vector<Event*> events = std::move(spareList_);
    events.clear();
    takeAll(events);
    for (std::size_t i = 0; i < events.size(); ++i) {
        constexpr std::size_t prefetchLead = 32;
        cpu::prefetchToRead(events[std::min(i + prefetchLead, events.size() - 1)]);
        KernelEvent* const event = &KernelEvent::of(*events[i]);
        if (isObsolete(*event)) {
            pool_->discard(*event);
        } else if (keep(*event)) {
            push(event);
        }
    }
    spareList_ = std::move(events);
}

}  // namespace tickwork
