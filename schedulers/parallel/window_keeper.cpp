#include "parallel/window_keeper.h"

#include <tickwork/extension/processor.h>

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

WindowKeeper::WindowKeeper(Partition& partition, Transport& transport, const WindowRules& rules)
    : partition_(detail::Agenda::of(partition)),
      group_(partition.getSimulation().getPartitions()),
      transport_(transport),
      windowStart_(partition.getTime()),
      windowEnd_(windowStart_),
      index_(partition.getIndex()),
      rules_(rules),
      width_(Duration::fromTicks(1)),
      merger_(partition_.nextOrder) {
    partition_.journal = &journal_;
    startWindow();
}

void WindowKeeper::switchDraft() {
    draft_ = &transport_.getDraft();
    reclaim(draft_->calls.stamps);
    reclaim(draft_->calls.causes);
    for (std::vector<Letter>& letters : draft_->lettersTo) reclaim(letters);
}

void WindowKeeper::startWindow() {
    switchDraft();
    draft_->calls.firstKey = firstProvisionalKey;
    pausingKey_ = firstProvisionalKey + rules_.pausingLogSize;
    journal_.clear();
    firstSent_ = SimTime::never();
    firstUnlogged_ = firstProvisionalKey;
    partition_.nextOrder = firstProvisionalKey;
    // For calls that no event makes: those of an embedding program between two stepping calls.
    stamp_ = index_;
    cause_ = {firstProvisionalKey - 1, Priority{INT_MIN}};
}

void WindowKeeper::continueWindow() {
    const std::size_t merged = merger_.countMerged(index_);
    const CallLog& calls = draft_->calls;
    CallLog rest{calls.firstKey + merged, {}, {}};
    for (std::size_t call = merged; call < calls.stamps.size(); ++call) {
        rest.stamps.push_back(calls.stamps[call]);
        rest.causes.push_back({merger_.finalize(index_, calls.causes[call].order), calls.causes[call].priority});
    }
    // The others are still reading these letters, but leave the messages of the later calls alone.
    std::vector<std::vector<Letter>> unsent(draft_->lettersTo.size());
    for (std::size_t receiver = 0; receiver < unsent.size(); ++receiver) {
        for (Letter& letter : draft_->lettersTo[receiver]) {
            if (letter.call < merged) continue;
            unsent[receiver].emplace_back(letter.arrival, letter.input, letter.priority, letter.call - merged,
                                          letter.message.view());
        }
    }
    // A call makes one entry at most, so the entries of the later calls are among these.
    journal_.erase(journal_.begin(), journal_.end() - std::min(std::ssize(journal_), std::ssize(rest.stamps)));
    pausingKey_ = rest.firstKey + rules_.pausingLogSize;
    switchDraft();
    draft_->calls = std::move(rest);
    draft_->lettersTo = std::move(unsent);
}

void WindowKeeper::send(const Crossing& crossing) {
    if (crossing.delay < rules_.lookahead) refuseTooEarly(crossing);
    if (rules_.spansProcesses) transport_.checkCarries(crossing);
    const SimTime arrival = partition_.getTime() + crossing.delay;
    if (arrival < firstSent_) firstSent_ = arrival;
    const auto call = static_cast<std::uint32_t>(crossing.order - draft_->calls.firstKey);
    std::vector<Letter>& letters = draft_->lettersTo[crossing.partition];
    letters.emplace_back(arrival, crossing.input, crossing.priority, call, crossing.message);
    cpu::prefetchToWrite(&letters.back(), 16 * sizeof(Letter));
}

void WindowKeeper::refuseTooEarly(const Crossing& crossing) const {
    throw Error(fmt::format(
        "a message for {} in partition {} takes {}, which is less than the lookahead ({}); set parsim-lookahead to the "
        "least delay of what modules schedule directly, or give both modules the same partition-id",
        crossing.input->getFullPath(), crossing.partition, crossing.delay,
        rules_.lookahead == Duration::never() ? "none, as no link crosses" : rules_.lookahead.str()));
}

bool WindowKeeper::mayRun(Event* event) {
    if (!isInWindow(event)) return false;
    if (firstUnlogged_ < pausingKey_) return true;
    if (event->getArrivalTime() != partition_.getTime()) return false;

    const std::vector<Stamp>& stamps = draft_->calls.stamps;
    const std::size_t most = rules_.mostCallsPerInstant;
    if (stamps.size() <= most || stamps[stamps.size() - most - 1] != stamps.back()) return true;
    partition_.getFES().putBackFirst(event);
    throw Error(fmt::format(
        "partition {} has scheduled over {} events in one instant, and the next is for {}; look for a loop without "
        "delay, or raise parsim-max-calls-per-instant",
        index_, most, event->getModule()->getFullPath()));
}

std::span<WindowReport* const> WindowKeeper::meet(Event* first) {
    auto cause = draft_->calls.causes.begin();
    for (const std::uint64_t number : std::exchange(partition_.outsideCalls, {})) (cause++)->order = number;
    const SimTime pending = first != nullptr ? first->getArrivalTime() : SimTime::never();
    draft_->standing = {std::min(pending, firstSent_), partition_.getTime(), partition_.getEventNumber(),
                        first != nullptr && first->isStop() && pending < firstSent_, group_.getStopRequest()};
    if (first != nullptr) partition_.getFES().putBackFirst(first);
    return transport_.exchange();
}

Event* WindowKeeper::takeAfterMeeting(Event* first) {
    FutureEventSet& events = partition_.getFES();
    for (; !mayRun(first); first = events.removeFirst()) {
        const std::span<WindowReport* const> reports = meet(first);
        if (reports.empty()) return nullptr;
        const Standing all = survey(reports);
        if (all.next < windowEnd_ && all.next <= all.now && !all.isNextAStop) [[unlikely]] {
            absorb(reports, stampOf(all.next));
            continueWindow();
            constexpr Duration tick = Duration::fromTicks(1);
            // The next window is no wider than what has just filled a log.
            width_ = std::clamp(all.next - std::exchange(mergedUpTo_, all.next), tick, width_);
            windowEnd_ = all.now + tick;
            continue;
        }
        absorb(reports, pastAllStamps);
        startWindow();

        if (all.stopRequest || all.next == SimTime::never() || all.isNextAStop) {
            windowEnd_ = windowStart_;
            if (rules_.spansProcesses) group_.synchronize(all.now, all.eventCount - partition_.getEventNumber());
            if (all.stopRequest) group_.requestStop(*all.stopRequest);
            // Every partition has the same stops.
            return all.stopRequest ? nullptr : events.removeFirst();
        }
        windowStart_ = mergedUpTo_ = all.next;
        windowEnd_ = windowStart_ + width_;
    }
    noteCause(*first);
    return first;
}

void WindowKeeper::absorb(std::span<WindowReport* const> reports, Stamp limit) {
    for (const WindowReport* report : reports) {
        prefetchStart(report->calls.stamps);
        prefetchStart(report->lettersTo[index_]);
    }
    merger_.merge(reports, limit);
    for (auto* event : journal_) event->renumber([this](OrderKey key) { return merger_.finalize(index_, key); });

    constexpr std::size_t lead = 32;
    for (std::size_t sender = 0; sender < reports.size(); ++sender) {
        const std::span letters{reports[sender]->lettersTo[index_]};
        const std::size_t merged = merger_.countMerged(sender);
        for (std::size_t i = 0; i < letters.size() && letters[i].call < merged; ++i) {
            const Port* upcoming = letters[std::min(i + lead, letters.size() - 1)].input;
            cpu::prefetchToRead(upcoming, 0);
            cpu::prefetchToRead(upcoming, sizeof(Port));
            Letter& letter = letters[i];
            PartitionGroup::receive(partition_, *letter.input, letter.arrival, letter.priority,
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
    if (busiest < plentyPerPartition) width_ = std::min({width_ * 2, rules_.lookahead, widestWindow});
    if (busiest > 4 * plentyPerPartition) width_ = std::max(width_ / 2, Duration::fromTicks(1));
    return all;
}

}  // namespace tickwork::parallel
