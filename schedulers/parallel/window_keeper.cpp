#include "parallel/window_keeper.h"

#include <tickwork/core/processor.h>

#include <algorithm>

namespace tickwork::parallel {
namespace {

/// Empties a buffer that other cores have read, and takes its first cache lines back from them all at once.
template <class T>
void reclaim(std::vector<T>& buffer) {
    const auto size = std::min<std::ptrdiff_t>(buffer.size() * sizeof(T), 2048);
    for (std::ptrdiff_t offset = 0; offset < size; offset += cpu::cacheLineSize)
        cpu::prefetchToWrite(buffer.data(), offset);
    buffer.clear();
}

template <class T>
void prefetchStart(const std::vector<T>& buffer) {
    const auto size = std::min<std::ptrdiff_t>(buffer.size() * sizeof(T), 8192);
    for (std::ptrdiff_t offset = 0; offset < size; offset += cpu::cacheLineSize)
        cpu::prefetchToRead(buffer.data(), offset);
}

}  // namespace

WindowKeeper::WindowKeeper(Partition& partition, Transport& transport, Duration lookahead, bool spansProcesses)
    : partition_(partition),
      transport_(transport),
      windowStart_(partition.getTime()),
      windowEnd_(windowStart_),
      index_(partition.getIndex()),
      lookahead_(lookahead),
      width_(Duration::fromTicks(1)),
      spansProcesses_(spansProcesses),
      merger_(partition.getNextOrderKey()) {
    partition.keepJournal(journal_);
    startDraft();
}

void WindowKeeper::startDraft() {
    draft_ = &transport_.getDraft();
    reclaim(draft_->calls.stamps);
    reclaim(draft_->calls.causes);
    for (std::vector<Letter>& letters : draft_->lettersTo) reclaim(letters);
    journal_.clear();
    firstSent_ = SimTime::never();
    firstUnlogged_ = firstProvisionalKey;
    partition_.setNextOrderKey(firstProvisionalKey);
    // For calls that no event makes: those of an embedding program between two stepping calls.
    stamp_ = index_;
    cause_ = {0, Priority{INT_MIN}};
}

void WindowKeeper::send(const Crossing& crossing) {
    if (crossing.delay < lookahead_) refuseTooEarly(crossing);
    if (spansProcesses_) transport_.checkCarries(crossing);
    const SimTime arrival = partition_.getTime() + crossing.delay;
    if (arrival < firstSent_) firstSent_ = arrival;
    const auto call = static_cast<std::uint32_t>(crossing.order - firstProvisionalKey);
    std::vector<Letter>& letters = draft_->lettersTo[crossing.partition];
    letters.emplace_back(arrival, crossing.input, crossing.priority, call, crossing.message);
    cpu::prefetchToWrite(&letters.back(), 16 * sizeof(Letter));
}

void WindowKeeper::refuseTooEarly(const Crossing& crossing) const {
    throw Error(fmt::format(
        "a message for {} in partition {} takes {}, which is less than the lookahead ({}); set parsim-lookahead to the "
        "least delay of what modules schedule directly, or give both modules the same partition-id",
        crossing.input->getFullPath(), crossing.partition, crossing.delay,
        lookahead_ == Duration::never() ? "none, as no link crosses" : lookahead_.str()));
}

Event* WindowKeeper::takeFromNextWindow(Event* first) {
    FutureEventSet& events = partition_.getFES();
    Simulation& simulation = partition_.getSimulation();
    for (;;) {
        const SimTime pending = first != nullptr ? first->getArrivalTime() : SimTime::never();
        draft_->standing = {std::min(pending, firstSent_), partition_.getTime(), partition_.getEventNumber(),
                            first != nullptr && first->isStop() && pending < firstSent_, simulation.getStopRequest()};
        if (first != nullptr) events.putBackFirst(first);

        const std::span<WindowReport* const> reports = transport_.exchange();
        if (reports.empty()) return nullptr;
        absorb(reports);
        const Standing all = survey(reports);
        startDraft();

        if (all.stopRequest || all.next == SimTime::never() || all.isNextAStop) {
            windowEnd_ = windowStart_;
            if (spansProcesses_) partition_.synchronize(all.now, all.eventCount - partition_.getEventNumber());
            if (all.stopRequest) simulation.requestStop(*all.stopRequest);
            // Every partition has the same stops.
            return all.stopRequest ? nullptr : events.removeFirst();
        }

        windowStart_ = all.next;
        windowEnd_ = windowStart_ + width_;
        first = events.removeFirst();
        if (first != nullptr && first->getArrivalTime() < windowEnd_ && !first->isStop()) {
            noteCause(*first);
            return first;
        }
    }
}

void WindowKeeper::absorb(std::span<WindowReport* const> reports) {
    for (const WindowReport* report : reports) {
        prefetchStart(report->calls.stamps);
        prefetchStart(report->lettersTo[index_]);
    }
    merger_.merge(reports);
    for (Event* event : journal_) event->renumber([this](OrderKey key) { return merger_.finalize(index_, key); });

    constexpr std::size_t lead = 32;
    for (std::size_t sender = 0; sender < reports.size(); ++sender) {
        const std::span letters{reports[sender]->lettersTo[index_]};
        for (std::size_t i = 0; i < letters.size(); ++i) {
            const Port* upcoming = letters[std::min(i + lead, letters.size() - 1)].input;
            cpu::prefetchToRead(upcoming, 0);
            cpu::prefetchToRead(upcoming, sizeof(Port));
            Letter& letter = letters[i];
            partition_.receive(*letter.input, letter.arrival, letter.priority,
                               merger_.getKeyOfCall(sender, letter.call), letter.message.view().data);
        }
    }
}

Standing WindowKeeper::survey(std::span<WindowReport* const> reports) {
    Standing all = reports.front()->standing;
    all.eventCount = 0;
    std::uint64_t busiest = 0;
    eventCounts_.resize(reports.size());
    for (std::size_t partition = 0; partition < reports.size(); ++partition) {
        const Standing& one = reports[partition]->standing;
        if (std::pair{one.next, one.isNextAStop} < std::pair{all.next, all.isNextAStop}) {
            all.next = one.next;
            all.isNextAStop = one.isNextAStop;
        }
        all.now = std::max(all.now, one.now);
        all.eventCount += one.eventCount;
        if (one.stopRequest) all.stopRequest = one.stopRequest;
        busiest = std::max(busiest, one.eventCount - std::exchange(eventCounts_[partition], one.eventCount));
    }

    const std::uint64_t windowEvents = all.eventCount - std::exchange(tally_.events, all.eventCount);
    tally_.windows += windowEvents > 0 ? 1 : 0;
    tally_.eventsOfBusiest += busiest;
    // Enough to make the cost of a meeting vanish, and few enough for the logs to stay in the cache.
    constexpr std::uint64_t plentyPerPartition = 512;
    if (busiest < plentyPerPartition) width_ = std::min({width_ * 2, lookahead_, widestWindow});
    if (busiest > 4 * plentyPerPartition) width_ = std::max(width_ / 2, Duration::fromTicks(1));
    return all;
}

}  // namespace tickwork::parallel
