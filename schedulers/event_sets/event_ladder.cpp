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

/// The default event set. It sorts an event more exactly as its time draws near.
///
/// The events of the current instant, which is the time of the last event that was looked at, stand in their final
/// order in `lane_`. The Mode says what holds the later ones. Two small stores serve in every mode:
///
///   - `newest_` holds the event that came last, until the next one comes. Its time is typically a random draw that the
///     processor is still working on, and a branch on that time would stall the next event.
///   - `overtakers_` is a heap for events that come in ahead of the lane's last. That is rare: it takes an urgent
///     priority, or outside input after a peek.
class EventLadder final : public FutureEventSet {
    using Entry = ladder::Entry;
    using Key = ladder::Key;

    /// What holds the events after the current instant. Those of later eras (see Key) are in `buckets_` in the first
    /// three modes.
    enum class Mode : std::uint8_t {
        List,        ///< Up to 32 events: all are in the sorted `list_`.
        Tournament,  ///< Up to 2,047 events with few ties: all are in `tournament_`.
        Buckets,     ///< More events, or many ties: those up to `listEnd_` are in `list_`, and the rest in `buckets_`.
        Heap,        ///< A few events that lie eras apart: all are in `overtakers_`.
    };

    /// The most events of the List mode. The Tournament mode gives way to it at half as many.
    static constexpr std::size_t handful = 32;
    /// From this many tied events in a row, of one instant or several, the buckets are faster than the tournament.
    static constexpr std::size_t manyTies = 16;
    /// The fewest entries that a refill of the list asks the buckets for.
    static constexpr std::size_t smallBatch = 24;
    static_assert(ladder::RadixBuckets::largestBatch + smallBatch <= ladder::ShortList::capacity);
    /// About as many events, with their modules, as the second-level cache holds.
    static constexpr std::size_t cachedEvents = 4096;
    /// Modules are prefetched for groups of 32 events, and 8 events before the first of the group runs.
    static constexpr std::size_t prefetchGroup = 32;
    static constexpr std::size_t prefetchLead = 8;
    static constexpr std::uint64_t endOfEra = UINT64_MAX;
    static constexpr Key endOfTime{UINT64_MAX, endOfEra};
    static constexpr Entry noEntry = ladder::noEntry;

    void push(Event* event) override {
        const Key key = Key::of(*event);
        if (key.era != instant_.era || key.low < instant_.low) [[unlikely]] {
            return key > instant_ ? pushToLaterEra(key, event) : pushEarly(event);
        }
        if (key.low == instant_.low) return pushNow(event);
        place(std::exchange(newest_, {key.low, event}));
    }

    /// Pops an event from the lane, the list or `newest_`. Null if the first event is elsewhere, or ties with others.
    Event* popUsual() {
        if (hasOvertakers_) [[unlikely]] {
            return nullptr;
        }
        if (!lane_.isEmpty()) return &lane_.takeFirst();
        if (list_.firstKey() < newest_.key && list_.isFirstAlone()) [[likely]] {
            return &beginInstant(list_.takeFirst());
        }
        if (newest_.key < list_.firstKey() && newest_.key <= listEnd_) {
            return &beginInstant(std::exchange(newest_, noEntry));
        }
        return nullptr;
    }

    [[gnu::noinline, gnu::flatten]] Event* popFromTournament() {
        if (const Entry first = tournament_->takeLoneFirst(newest_.key); first.event != nullptr) [[likely]] {
            return skipStale(beginInstant(first));
        }
        if (newest_.event != nullptr && tournament_->isBeforeAll(newest_.key) && tournament_->size() >= handful / 2)
            return skipStale(beginInstant(std::exchange(newest_, noEntry)));
        return FutureEventSet::popLive();
    }

    Event* popLive() override {
        if (list_.size() < nextPrefetchSize_) [[unlikely]] {
            return prefetchAndPop();
        }
        if (Event* event = popUsual()) return skipStale(*event);
        return mode_ == Mode::Tournament && !hasOvertakers_ ? popFromTournament() : FutureEventSet::popLive();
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
        return overtakers_.countStored() + lane_.events().size() + list_.size() + (buckets_ ? buckets_->size() : 0) +
               (mode_ == Mode::Tournament ? tournament_->size() : 0) + (newest_.event != nullptr ? 1 : 0);
    }

    void takeAll(std::vector<Event*>& all) override {
        place(std::exchange(newest_, noEntry));
        all.reserve(all.size() + countStored());
        all.insert(all.end(), lane_.events().begin(), lane_.events().end());
        overtakers_.takeAll(all);
        list_.drain([&all](Entry entry) { all.push_back(entry.event); });
        if (mode_ == Mode::Tournament) {
            for (const Entry entry : tournament_->takeAll()) all.push_back(entry.event);
        }
        if (buckets_) buckets_->takeAll(all);
        restart(mode_ == Mode::Heap ? Mode::Heap : Mode::List, instant_);
    }

    /// Stores an event that is due after the current instant and in its era.
    [[gnu::always_inline]] void place(Entry entry) {
        if (entry.event == nullptr) return;
        if (entry.key > listEnd_) return mode_ == Mode::Tournament ? placeInTournament(entry) : buckets_->add(entry);
        if (list_.size() >= listLimit_) [[unlikely]] {
            return leaveFullList(entry);
        }
        list_.insert(entry);
    }

    void placeInTournament(Entry entry) {
        if (tournament_->size() + 1 == ladder::Tournament::capacity) [[unlikely]] {
            return leaveFullTournament(entry);
        }
        tournament_->add(entry);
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

    [[gnu::noinline]] void pushToLaterEra(Key key, Event* event) {
        getBuckets().add(key, event);
        if (erasOpened_ > 8 && countStored() < handful) rebuild(Mode::Heap, instant_);
    }

    /// Stores an event that is before the current instant. In the Heap mode, every event is.
    [[gnu::noinline]] void pushEarly(Event* event) {
        pushOvertaker(event);
        // If the run goes on before the current instant, the ladder is set up anew there, as soon as the heap has done
        // more work than that takes.
        if (++earlyPushes_ % handful != 0) return;
        // A push into a large heap misses the cache many times, so the heap's size counts as well.
        if (earlyPushes_ + 16 * overtakers_.countStored() > 2 * countStored() + 16 * handful) {
            avoidsTournament_ = true;  // It is slow to fill, and this may not be the last time.
            rebuild(Mode::List, Key::of(*overtakers_.top()));
        }
    }

    // The changes of mode.

    /// Sets the mode, and the limits by which push() and place() follow it without a branch of their own.
    void enter(Mode mode) {
        mode_ = mode;
        listEnd_ = mode == Mode::List ? endOfEra : instant_.low;
        if (mode == Mode::List) listLimit_ = handful;
        if (mode == Mode::Heap) instant_ = endOfTime;  // Every event is then early.
    }

    /// Resets a ladder whose events have all been taken out.
    void restart(Mode mode, Key instant) {
        lane_.clear();
        list_.clear();
        instant_ = instant;
        hasOvertakers_ = false;
        earlyPushes_ = erasOpened_ = takenSinceTies_ = 0;
        enter(mode);
        if (buckets_) buckets_->setBase(instant_);
    }

    void rebuild(Mode mode, Key instant) {
        rebuilding_.clear();
        takeAll(rebuilding_);
        restart(mode, instant);
        for (Event* event : rebuilding_) push(event);
    }

    [[gnu::noinline]] void leaveFullList(Entry newcomer) {
        if (mode_ == Mode::List && !avoidsTournament_) {
            if (!tournament_) tournament_ = std::make_unique<ladder::Tournament>();
            tournament_->setBase(instant_.low);
            list_.drain([this](Entry entry) { tournament_->add(entry); });
            tournament_->add(newcomer);
            enter(Mode::Tournament);
        } else {
            list_.drain([this](Entry entry) { getBuckets().add(entry); });
            buckets_->add(newcomer);
            enter(Mode::Buckets);
        }
        batchSize_ = smallBatch;  // The list filled up, so it must cover less time.
    }

    [[gnu::noinline]] void leaveFullTournament(Entry newcomer) {
        moveTournamentToBuckets();
        buckets_->add(newcomer);
    }

    [[gnu::noinline]] void moveTournamentToBuckets() {
        ladder::RadixBuckets& buckets = getBuckets();
        enter(Mode::Buckets);
        for (const Entry entry : tournament_->takeAll()) buckets.add(entry);
    }

    /// Goes back to a mode for fewer events, if the change will pay.
    void shrinkIfSparse() {
        constexpr std::size_t roomy = ladder::Tournament::capacity / 4 * 3;
        if (mode_ == Mode::Tournament && tournament_->size() < handful / 2) {
            enter(Mode::List);
            for (const Entry entry : tournament_->takeAll()) list_.insert(entry);
        } else if (takenSinceTies_ > 4 * roomy && list_.isEmpty() && countStored() < roomy) {
            avoidsTournament_ = false;
            rebuild(Mode::List, instant_);
        }
    }

    ladder::RadixBuckets& getBuckets() {
        if (!buckets_) {
            buckets_ = std::make_unique<ladder::RadixBuckets>();
            buckets_->setBase(instant_);
        }
        return *buckets_;
    }

    // Moving on to the next instant.

    bool isOvertaken() { return hasOvertakers_ && (lane_.isEmpty() || overtakers_.top()->precedes(*lane_.first())); }

    /// Moves on to the time of an entry that ties with no other.
    Event& beginInstant(Entry entry) {
        instant_.low = entry.key;
        return *entry.event;
    }

    /// The usual case of openNextInstant(), for a peek into the tournament.
    bool openLoneInstant() {
        const Entry first = mode_ == Mode::Tournament ? tournament_->takeLoneFirst(newest_.key) : noEntry;
        if (first.event != nullptr) pushNow(&beginInstant(first));
        return first.event != nullptr;
    }

    /// Fills the empty lane. False if no event is left.
    [[gnu::noinline]] bool openNextInstant() {
        if (instant_.low != lastTie_) tiedInARow_ = 0;
        shrinkIfSparse();
        lane_.clear();
        if (newest_.key <= list_.firstKey()) place(std::exchange(newest_, noEntry));
        if (mode_ == Mode::Tournament) {
            instant_.low = tournament_->takeFirstInstant(lane_);
        } else if (list_.isEmpty()) {
            if (!buckets_ || buckets_->isEmpty()) return false;
            refill(*buckets_);
        }
        if (lane_.isEmpty()) {
            instant_.low = list_.firstKey();
            do {
                lane_.append(list_.takeFirst().event);
            } while (list_.firstKey() == instant_.low && !list_.isEmpty());
            lane_.reverse();
        }
        if (lane_.events().size() > 1) orderTies();
        return true;
    }

    void orderTies() {
        lane_.sort();
        lastTie_ = instant_.low;
        tiedInARow_ += lane_.events().size();
        if (tiedInARow_ < manyTies) return;
        avoidsTournament_ = true;
        takenSinceTies_ = 0;
        if (mode_ == Mode::Tournament) moveTournamentToBuckets();
    }

    /// Moves the first buckets to the empty list or, if they hold just one instant, straight to the lane.
    [[gnu::noinline]] void refill(ladder::RadixBuckets& buckets) {
        // The longer the list, the cheaper the sorting; but insertions into it cost more, unless they are rare.
        batchSize_ =
            std::clamp(std::min(batchSize_ + 4, buckets.size() / 6), smallBatch, ladder::RadixBuckets::largestBatch);
        while (lane_.isEmpty() && list_.isEmpty()) {
            if (const auto [entries, least, most] = buckets.takeBatch(batchSize_); !entries.empty()) {
                const bool outgrowsCache = buckets.size() > cachedEvents;
                if (outgrowsCache) {
                    for (const Entry entry : entries) cpu::prefetchToRead(entry.event);
                }
                list_.assign(entries, least, most);
                if (outgrowsCache) prefetchTargets(list_.size());
                listEnd_ = most;
                takenSinceTies_ += entries.size();
            } else {
                buckets.openFirst(lane_);
                if (buckets.getBase().era != instant_.era) ++erasOpened_;
                instant_ = buckets.getBase();
            }
        }
        if (list_.size() < handful) listEnd_ = buckets.getKeyBeforeFirst();
        listLimit_ = list_.size() + smallBatch;
        mode_ = listEnd_ == endOfEra ? Mode::List : Mode::Buckets;
    }

    [[gnu::noinline]] Event* prefetchAndPop() {
        prefetchTargets(std::min(nextPrefetchSize_ - prefetchLead, list_.size()));
        return popLive();
    }

    /// Fetches the modules of one group of events, given how many at the end of the list have not had theirs fetched.
    /// Within a group the waits for memory overlap with each other, and between groups with the handlers.
    void prefetchTargets(std::size_t unfetched) {
        const std::size_t rest = unfetched - std::min(unfetched, prefetchGroup);
        for (; unfetched != rest; --unfetched) prefetchTarget(list_.getFromEnd(unfetched));
        nextPrefetchSize_ = rest != 0 ? rest + prefetchLead : 0;
    }

    Key instant_ = Key::of(SimTime{});
    Entry newest_ = noEntry;
    std::uint64_t listEnd_ = endOfEra;  ///< The latest key that belongs in the list.
    std::size_t listLimit_ = handful;   ///< The size at which the list counts as full.
    std::size_t nextPrefetchSize_ = 0;  ///< Once the list is shorter than this, the next group is fetched.
    Mode mode_ = Mode::List;
    bool hasOvertakers_ = false;
    bool avoidsTournament_ = false;  ///< After many ties or a rebuild, a full list goes straight to the buckets.
    ladder::Lane lane_;
    std::unique_ptr<ladder::RadixBuckets> buckets_;   ///< Made when first needed.
    std::unique_ptr<ladder::Tournament> tournament_;  ///< Likewise.
    std::size_t batchSize_ = 0;
    std::size_t takenSinceTies_ = 0;  ///< Entries that the buckets have given since the last run of many ties.
    std::uint64_t lastTie_ = 0;       ///< The last instant that had more than one event.
    std::size_t tiedInARow_ = 0;
    EventHeap overtakers_;
    std::size_t earlyPushes_ = 0;
    std::size_t erasOpened_ = 0;
    std::vector<Event*> rebuilding_;
    ladder::ShortList list_;
};

TICKWORK_REGISTER_CLASS(EventLadder);
TICKWORK_REGISTER_CLASS(EventHeap);

}  // namespace tickwork
