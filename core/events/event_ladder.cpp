#include <tickwork/core/registry.h>

#include "events/event_heap.h"
#include "events/radix_buckets.h"
#include "events/short_list.h"

#include <algorithm>
#include <memory>

namespace tickwork {

/// The default event set. The nearer an event is, the more exactly it is sorted:
///
///   - `lane_`: those of the current instant, in their final order.
///   - `soon_`: the next few, up to `soonEnd_`, by time alone. A small simulation needs nothing else.
///   - `later_`: the rest, in buckets.
///
/// The current instant is that of the last event that was looked at. What comes in ahead of the lane's end is rare (an
/// urgent priority, or outside input after a peek), and goes to the heap `overtakers_`.
class EventLadder final : public FutureEventSet {
    using Entry = ladder::Entry;
    using Key = ladder::Key;

    void push(Event* event) override {
        const Key key = Key::of(*event);
        if (key.era != instant_.era) [[unlikely]] {
            return key.era > instant_.era ? getLater().add(key, event) : pushEarlier(event);
        }
        if (key.low > soonEnd_) return later_->add({key.low, event});
        if (key.low > instant_.low) {
            if (soon_.size() == ladder::ShortList::capacity) [[unlikely]] {
                return overflow({key.low, event});
            }
            return soon_.insert({key.low, event});
        }
        if (key.low != instant_.low) [[unlikely]] {
            return pushEarlier(event);
        }
        pushNow(event);
    }

    Event* pop() override {
        if (overtakers_.countStored() == 0) [[likely]] {
            if (!isLaneEmpty()) return lane_[laneFront_++];
            if (soon_.isFirstAlone()) [[likely]] {
                const Entry first = soon_.takeFirst();
                instant_.low = first.key;
                return first.event;
            }
        }
        return popUnusual();
    }

    Event* top() override {
        if (isOvertaken()) return overtakers_.top();
        return !isLaneEmpty() || openNextInstant() ? lane_[laneFront_] : nullptr;
    }

    std::size_t countStored() const override {
        return overtakers_.countStored() + lane_.size() - laneFront_ + soon_.size() + (later_ ? later_->size() : 0);
    }

    std::vector<Event*> takeAll() override {
        std::vector<Event*> events{laneBegin(), lane_.end()};
        events.reserve(countStored());
        for (Event* event : overtakers_.takeAll()) events.push_back(event);
        for (const Entry entry : soon_.entries()) events.push_back(entry.event);
        if (later_) later_->takeAll(events);
        restartAt(instant_);
        return events;
    }

    bool isLaneEmpty() const { return lane_.data() + laneFront_ == lane_.data() + lane_.size(); }
    std::vector<Event*>::iterator laneBegin() { return lane_.begin() + static_cast<std::ptrdiff_t>(laneFront_); }
    void clearLane() {
        lane_.clear();
        laneFront_ = 0;
    }
    bool isOvertaken() {
        return overtakers_.countStored() != 0 && (isLaneEmpty() || overtakers_.top()->precedes(*lane_[laneFront_]));
    }
    ladder::RadixBuckets& getLater() {
        if (!later_) {
            later_ = std::make_unique<ladder::RadixBuckets>();
            later_->setBase(instant_);
        }
        return *later_;
    }

    void pushNow(Event* event) {
        if (isLaneEmpty()) {
            clearLane();
        } else if (event->precedes(*lane_.back())) [[unlikely]] {
            return pushOvertaker(event);
        }
        if (lane_.size() == lane_.capacity()) [[unlikely]] {
            return growLane(event);
        }
        lane_.push_back(event);
    }

    [[gnu::noinline]] void pushOvertaker(Event* event) { overtakers_.push(event); }

    /// Reuses the front of the lane where it can, as an instant may go on without the lane ever being empty.
    [[gnu::noinline]] void growLane(Event* event) {
        if (laneFront_ > lane_.size() / 2) {
            lane_.erase(lane_.begin(), laneBegin());
            laneFront_ = 0;
        }
        lane_.push_back(event);
    }

    /// If the run goes on before the current instant, the ladder is set up anew there, as soon as the heap has done as
    /// much work as that takes.
    [[gnu::noinline]] void pushEarlier(Event* event) {
        overtakers_.push(event);
        if (++earlyPushes_ < 2 * countStored() + ladder::ShortList::capacity) return;
        const Key earliest = Key::of(*overtakers_.top());
        const std::vector<Event*> events = takeAll();
        restartAt(earliest);
        for (Event* each : events) push(each);
    }

    void restartAt(Key instant) {
        clearLane();
        soon_.clear();
        instant_ = instant;
        soonEnd_ = UINT64_MAX;
        earlyPushes_ = 0;
        if (later_) later_->setBase(instant);
    }

    [[gnu::noinline]] void overflow(Entry newcomer) {
        for (const Entry entry : soon_.entries()) getLater().add(entry);
        later_->add(newcomer);
        soon_.clear();
        soonEnd_ = instant_.low;
    }

    [[gnu::noinline]] Event* popUnusual() {
        if (isOvertaken()) return overtakers_.pop();
        return !isLaneEmpty() || openNextInstant() ? lane_[laneFront_++] : nullptr;
    }

    /// Fills the empty lane. False if no event is left.
    bool openNextInstant() {
        clearLane();
        if (soon_.isEmpty()) {
            if (!later_ || later_->isEmpty()) return false;
            refill();
        }
        if (lane_.empty()) {
            instant_.low = soon_.firstKey();
            do {
                lane_.push_back(soon_.takeFirst().event);
            } while (soon_.firstKey() == instant_.low && !soon_.isEmpty());
        }
        const auto precedes = [](const Event* a, const Event* b) { return a->precedes(*b); };
        if (!std::is_sorted(lane_.begin(), lane_.end(), precedes)) std::sort(lane_.begin(), lane_.end(), precedes);
        return true;
    }

    /// Moves the first buckets to the empty short list or, for a crowded instant, straight to the lane.
    void refill() {
        constexpr std::size_t enough = 8;
        constexpr std::size_t most = 24;
        ladder::RadixBuckets& later = *later_;
        while (soon_.size() < enough && lane_.empty() && !later.isEmpty()) {
            const std::span<const Entry> bucket = later.viewFirstIfSmall();
            if (!bucket.empty() && soon_.size() + bucket.size() <= most) {
                for (const Entry entry : bucket) {
                    __builtin_prefetch(entry.event);
                    soon_.insert(entry);
                }
                later.dropFirst();
            } else if (soon_.isEmpty()) {
                later.openFirst(lane_);
                instant_ = later.getBase();
            } else {
                break;
            }
        }
        soonEnd_ = !later.isEmpty() && later.isFirstInEra() ? later.getFirstStart() - 1 : UINT64_MAX;
    }

    Key instant_ = Key::of(SimTime{});
    std::uint64_t soonEnd_ = UINT64_MAX;
    std::vector<Event*> lane_;
    std::size_t laneFront_ = 0;
    std::unique_ptr<ladder::RadixBuckets> later_;  ///< Made when first needed.
    ladder::ShortList soon_;
    EventHeap overtakers_;
    std::size_t earlyPushes_ = 0;
};

TICKWORK_REGISTER_CLASS(EventLadder);
TICKWORK_REGISTER_CLASS(EventHeap);

}  // namespace tickwork
