#include <tickwork/extension/processor.h>
#include <tickwork/model/registry.h>

#include "event_heap.h"
#include "lane.h"
#include "radix_buckets.h"
#include "short_list.h"
#include "tournament.h"

#include <algorithm>
#include <memory>

namespace tickwork {

/// The default event set. The nearer an event is, the more exactly it is sorted:
///
///   - `lane_`: those of the current instant, in their final order.
///   - `soon_`: the next ones, up to `soonEnd_`, by time alone. A small simulation needs nothing else.
///   - `later_`: the rest, in buckets.
///
/// Between a handful of events and two thousand, too many for `soon_` and too few to fill buckets well, the
/// `tournament_` stands in for both, as far as the end of the era.
///
/// The current instant is that of the last event that was looked at. What comes in ahead of the lane's end is rare (an
/// urgent priority, or outside input after a peek), and goes to the heap `overtakers_`.
///
/// The `newest_` event waits outside all these until the next one comes. Its time is typically the outcome of a random
/// draw that the processor is still working on, and each branch on it would stall the next event until that is done.
class EventLadder final : public FutureEventSet {
    using Entry = ladder::Entry;
    using Key = ladder::Key;

    /// Up to this many, one sorted array is the fastest.
    static constexpr std::size_t handful = 32;
    /// So many tied events in a row, of one instant or several, get through the buckets faster than the tournament.
    static constexpr std::size_t crowd = 16;
    static constexpr std::size_t smallHarvest = 24;
    static_assert(ladder::RadixBuckets::largestHarvest + smallHarvest <= ladder::ShortList::capacity);
    /// About as many events, with their modules, as the second-level cache holds.
    static constexpr std::size_t cachedEvents = 4096;
    static constexpr Entry noEntry = ladder::noEntry;

    void push(Event* event) override {
        const Key key = Key::of(*event);
        if (key.era != instant_.era || key.low < instant_.low) [[unlikely]] {
            return pushUnusual(event);
        }
        if (key.low == instant_.low) return pushNow(event);
        place(std::exchange(newest_, {key.low, event}));
    }

    /// The usual cases of a pop. Null if it takes more.
    Event* popUsual() {
        if (hasOvertakers_) [[unlikely]] {
            return nullptr;
        }
        if (!lane_.isEmpty()) return &lane_.takeFirst();
        if (soon_.firstKey() < newest_.key && soon_.isFirstAlone()) [[likely]] {
            return &beginInstant(soon_.takeFirst());
        }
        if (newest_.key < soon_.firstKey() && newest_.key <= soonEnd_) {
            return &beginInstant(std::exchange(newest_, noEntry));
        }
        return nullptr;
    }

    [[gnu::noinline]] Event* popFromTournament() {
        if (const Entry first = tournament_->takeLoneFirst(newest_.key); first.event != nullptr) [[likely]] {
            return skipStale(beginInstant(first));
        }
        if (newest_.event != nullptr && tournament_->isBeforeAll(newest_.key) && tournament_->size() >= handful / 2)
            return skipStale(beginInstant(std::exchange(newest_, noEntry)));
        return FutureEventSet::popLive();
    }

    Event* popLive() override {
        if (Event* event = popUsual()) return skipStale(*event);
        return isInTournament_ && !hasOvertakers_ ? popFromTournament() : FutureEventSet::popLive();
    }

    Event* pop() override {
        if (Event* event = popUsual()) return event;
        if (isOvertaken()) {
            hasOvertakers_ = overtakers_.countStored() > 1;
            return overtakers_.pop();
        }
        return !lane_.isEmpty() || openNextInstant() ? &lane_.takeFirst() : nullptr;
    }

    Event* top() override {
        if (isOvertaken()) return overtakers_.top();
        return !lane_.isEmpty() || openLoneInstant() || openNextInstant() ? lane_.first() : nullptr;
    }

    std::size_t countStored() const override {
        return overtakers_.countStored() + lane_.events().size() + soon_.size() + (later_ ? later_->size() : 0) +
               (isInTournament_ ? tournament_->size() : 0) + (newest_.event != nullptr ? 1 : 0);
    }

    void takeAll(std::vector<Event*>& all) override {
        place(std::exchange(newest_, noEntry));
        all.reserve(all.size() + countStored());
        all.insert(all.end(), lane_.events().begin(), lane_.events().end());
        overtakers_.takeAll(all);
        soon_.drain([&all](Entry entry) { all.push_back(entry.event); });
        if (isInTournament_) leaveTournament([&all](Entry entry) { all.push_back(entry.event); });
        if (later_) later_->takeAll(all);
        restartAt(instant_);
    }

    void place(Entry entry) {
        if (entry.event == nullptr) return;
        if (entry.key > soonEnd_) return isInTournament_ ? placeInTournament(entry) : later_->add(entry);
        if (soon_.size() >= soonLimit_) [[unlikely]] {
            return overflow(entry);
        }
        soon_.insert(entry);
    }

    void pushNow(Event* event) {
        if (lane_.isEmpty()) {
            lane_.clear();
        } else if (event->precedesTie(*lane_.last())) [[unlikely]] {
            return pushOvertaker(event);
        }
        lane_.append(event);
    }

    [[gnu::noinline]] void pushOvertaker(Event* event) {
        overtakers_.push(event);
        hasOvertakers_ = true;
    }

    [[gnu::noinline]] void pushUnusual(Event* event) {
        if (const Key key = Key::of(*event); key > instant_) {
            getLater().add(key, event);
            // For a handful of events that keep leaving the era, the heap is faster. It gets all that is "earlier".
            if (erasOpened_ > 8 && countStored() < handful) rebuildAt({UINT64_MAX, UINT64_MAX});
            return;
        }
        pushOvertaker(event);
        // If the run goes on before the current instant, the ladder is set up anew there, as soon as the heap has done
        // more work than that takes.
        if (++earlyPushes_ % handful != 0) return;
        // A push into a large heap misses the cache many times, so the heap's size counts as well.
        if (earlyPushes_ + 16 * overtakers_.countStored() > 2 * countStored() + 16 * handful) {
            shunsTournament_ = true;  // It is slow to fill, and this may not be the last time.
            rebuildAt(Key::of(*overtakers_.top()));
        }
    }

    void rebuildAt(Key instant) {
        rebuilding_.clear();
        takeAll(rebuilding_);
        restartAt(instant);
        for (Event* event : rebuilding_) push(event);
    }

    void restartAt(Key instant) {
        lane_.clear();
        soon_.clear();
        instant_ = instant;
        soonEnd_ = UINT64_MAX;
        soonLimit_ = handful;
        hasOvertakers_ = false;
        earlyPushes_ = erasOpened_ = harvestedSinceCrowd_ = 0;
        if (later_) later_->setBase(instant);
    }

    ladder::RadixBuckets& getLater() {
        if (!later_) {
            later_ = std::make_unique<ladder::RadixBuckets>();
            later_->setBase(instant_);
        }
        return *later_;
    }

    [[gnu::noinline]] void overflow(Entry newcomer) {
        const bool suitsTournament = soonEnd_ == UINT64_MAX && !shunsTournament_;
        if (suitsTournament) {
            if (!tournament_) tournament_ = std::make_unique<ladder::Tournament>();
            tournament_->setBase(instant_.low);
            soon_.drain([this](Entry entry) { tournament_->add(entry); });
            tournament_->add(newcomer);
        } else {
            soon_.drain([this](Entry entry) { getLater().add(entry); });
            later_->add(newcomer);
        }
        isInTournament_ = suitsTournament;
        soonEnd_ = instant_.low;
        // Many events land within this stretch, so it must be cut finer.
        harvestSize_ = smallHarvest;
    }

    void placeInTournament(Entry entry) {
        tournament_->add(entry);
        if (tournament_->size() == ladder::Tournament::capacity) [[unlikely]] {
            leaveTournamentForBuckets();
        }
    }

    void leaveTournament(const auto& take) {
        isInTournament_ = false;
        for (const Entry entry : tournament_->takeAll()) take(entry);
    }

    [[gnu::noinline]] void leaveTournamentForBuckets() {
        leaveTournament([&later = getLater()](Entry entry) { later.add(entry); });
        soonEnd_ = instant_.low;
    }

    /// Changes to the structure that suits the number of events, if the change will pay.
    void adapt() {
        constexpr std::size_t roomy = ladder::Tournament::capacity / 4 * 3;
        if (isInTournament_ && tournament_->size() < handful / 2) {
            leaveTournament([this](Entry entry) { soon_.insert(entry); });
            soonEnd_ = UINT64_MAX;
            soonLimit_ = handful;
        } else if (harvestedSinceCrowd_ > 4 * roomy && soon_.isEmpty() && countStored() < roomy) {
            shunsTournament_ = false;
            rebuildAt(instant_);
        }
    }

    bool isOvertaken() { return hasOvertakers_ && (lane_.isEmpty() || overtakers_.top()->precedes(*lane_.first())); }

    /// For an entry that has its instant to itself.
    Event& beginInstant(Entry entry) {
        instant_.low = entry.key;
        return *entry.event;
    }

    /// The usual case of the following, for a peek into the tournament.
    bool openLoneInstant() {
        const Entry first = isInTournament_ ? tournament_->takeLoneFirst(newest_.key) : noEntry;
        if (first.event != nullptr) pushNow(&beginInstant(first));
        return first.event != nullptr;
    }

    /// Fills the empty lane. False if no event is left.
    [[gnu::noinline]] bool openNextInstant() {
        if (instant_.low != lastTie_) tiedInARow_ = 0;
        adapt();
        lane_.clear();
        if (newest_.key <= soon_.firstKey()) place(std::exchange(newest_, noEntry));
        if (isInTournament_) {
            instant_.low = tournament_->takeFirstInstant(lane_);
        } else if (soon_.isEmpty()) {
            if (!later_ || later_->isEmpty()) return false;
            refill(*later_);
        }
        if (lane_.isEmpty()) {
            instant_.low = soon_.firstKey();
            do {
                lane_.append(soon_.takeFirst().event);
            } while (soon_.firstKey() == instant_.low && !soon_.isEmpty());
            lane_.reverse();
        }
        if (lane_.events().size() > 1) orderTies();
        return true;
    }

    void orderTies() {
        lane_.sort();
        lastTie_ = instant_.low;
        tiedInARow_ += lane_.events().size();
        if (tiedInARow_ < crowd) return;
        shunsTournament_ = true;
        harvestedSinceCrowd_ = 0;
        if (isInTournament_) leaveTournamentForBuckets();
    }

    /// Moves the first buckets to the empty short list or, for a crowded instant, straight to the lane.
    [[gnu::noinline]] void refill(ladder::RadixBuckets& later) {
        // The longer the list, the cheaper the sorting; but insertions into it cost more, unless they are rare.
        harvestSize_ = std::clamp(std::min(harvestSize_ + 4, later.size() / 6), smallHarvest,
                                  ladder::RadixBuckets::largestHarvest);
        while (lane_.isEmpty() && soon_.isEmpty()) {
            if (const auto [entries, least, most] = later.harvest(harvestSize_); !entries.empty()) {
                if (later.size() > cachedEvents) prefetch(entries);
                soon_.assign(entries, least, most);
                soonEnd_ = most;
                harvestedSinceCrowd_ += entries.size();
            } else {
                later.openFirst(lane_);
                if (later.getBase().era != instant_.era) ++erasOpened_;
                instant_ = later.getBase();
            }
        }
        if (soon_.size() < handful) soonEnd_ = later.getKeyBeforeFirst();
        soonLimit_ = soon_.size() + smallHarvest;
    }

    /// Fetching many at once overlaps the waits for memory, which one event after another would suffer in turn. A
    /// module's state is taken to lie around its input or timer, and a timer to have others behind it.
    static void prefetch(std::span<const Entry> entries) {
        for (const Entry entry : entries) cpu::prefetchToRead(entry.event);
        for (const Entry entry : entries) {
            const detail::KernelEvent& event = detail::KernelEvent::of(*entry.event);
            const bool isLarge = event.getKind().sizeClass > 0;
            cpu::prefetchToRead(entry.event, isLarge ? cpu::cacheLineSize : 0);
            for (const int line : {-1, 0, 1, event.has(detail::KernelEvent::ForPort) ? 0 : 2})
                cpu::prefetchToRead(event.getTarget(), line * cpu::cacheLineSize);
        }
    }

    Key instant_ = Key::of(SimTime{});
    Entry newest_ = noEntry;
    std::uint64_t soonEnd_ = UINT64_MAX;
    std::size_t soonLimit_ = handful;
    bool hasOvertakers_ = false;
    bool isInTournament_ = false;
    bool shunsTournament_ = false;
    ladder::Lane lane_;
    std::unique_ptr<ladder::RadixBuckets> later_;     ///< Made when first needed.
    std::unique_ptr<ladder::Tournament> tournament_;  ///< Likewise.
    std::size_t harvestSize_ = 0;
    std::size_t harvestedSinceCrowd_ = 0;
    std::uint64_t lastTie_ = 0;  ///< The last instant that had more than one event.
    std::size_t tiedInARow_ = 0;
    EventHeap overtakers_;
    std::size_t earlyPushes_ = 0;
    std::size_t erasOpened_ = 0;
    std::vector<Event*> rebuilding_;
    ladder::ShortList soon_;
};

TICKWORK_REGISTER_CLASS(EventLadder);
TICKWORK_REGISTER_CLASS(EventHeap);

}  // namespace tickwork
