#include <tickwork/detail/event_pool.h>
#include <tickwork/extension/future_event_set.h>
#include <tickwork/extension/processor.h>

namespace tickwork {

std::size_t FutureEventSet::getLength() {
    filter([](Event&) { return true; });
    return countStored();
}

bool FutureEventSet::isObsolete(const Event& event) const {
    if (event.has(Event::Dead)) return true;
    return event.has(Event::ForPort) && event.getPortSlot() < isSlotGone_.size() && isSlotGone_[event.getPortSlot()];
}

bool FutureEventSet::setAsideIfStale(Event& event) {
    if (isObsolete(event)) {
        if (event.has(Event::Dead) && deadCount_ > 0) --deadCount_;
        pool_->discard(event);
        return true;
    }
    if (!event.has(Event::Postponed)) return false;
    event.applyPostponement();
    push(&event);
    return true;
}

Event* FutureEventSet::peekPastStale(Event* first) {
    while (first != nullptr && (first->has(Event::Postponed) || isObsolete(*first))) {
        setAsideIfStale(*pop());
        first = top();
    }
    return first;
}

[[gnu::noinline]] Event* FutureEventSet::popLive() {
    Event* event = pop();
    while (isSuspect(event) && setAsideIfStale(*event)) event = pop();
    return event;
}

[[gnu::noinline]] Event* FutureEventSet::removePastStale(Event& removed) {
    return setAsideIfStale(removed) ? FutureEventSet::popLive() : &removed;
}

void FutureEventSet::markDead(Event& event) {
    event.set(Event::Dead);
    ++deadCount_;
}

void FutureEventSet::markPortGone(std::uint32_t slot) {
    if (slot >= isSlotGone_.size()) isSlotGone_.resize(2 * std::size_t{slot} + 1);
    isSlotGone_[slot] = true;
    goneSlots_.push_back(slot);
    suspectFlags_ |= Event::ForPort;
}

bool FutureEventSet::needsSweep() const {
    // A sweep touches every entry, so it waits until it can free a fair share of them.
    constexpr std::size_t tooFewToMatter = 1024;
    const std::size_t waste = deadCount_ + goneSlots_.size();
    return waste > tooFewToMatter && waste > countStored() / 4 * 3;
}

std::vector<std::uint32_t> FutureEventSet::sweep() {
    filter([](Event&) { return true; });
    for (const std::uint32_t slot : goneSlots_) isSlotGone_[slot] = false;
    suspectFlags_ &= ~std::uint32_t{Event::ForPort};
    return std::exchange(goneSlots_, {});
}

void FutureEventSet::filter(const std::function<bool(Event&)>& keep) {
    deadCount_ = 0;
    std::vector<Event*> events = std::move(spareList_);
    events.clear();
    takeAll(events);
    for (std::size_t i = 0; i < events.size(); ++i) {
        constexpr std::size_t prefetchLead = 32;
        cpu::prefetchToRead(events[std::min(i + prefetchLead, events.size() - 1)]);
        Event* const event = events[i];
        if (isObsolete(*event)) {
            pool_->discard(*event);
        } else if (keep(*event)) {
            push(event);
        }
    }
    spareList_ = std::move(events);
}

}  // namespace tickwork
