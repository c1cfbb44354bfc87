#include "parallel/key_merger.h"

#include <algorithm>

namespace tickwork::parallel {
namespace {

constexpr Stamp partitionMask = mostPartitions - 1;

/// std::merge, for runs that interleave at random: it has no branch to mispredict, and works from both ends at once,
/// as each step has to wait for the one before it.
void mergeStamps(std::span<const Stamp> first, std::span<const Stamp> second, Stamp* out) {
    const Stamp* a = first.data();
    const Stamp* b = second.data();
    const Stamp* aEnd = a + first.size();
    const Stamp* bEnd = b + second.size();
    Stamp* outEnd = out + first.size() + second.size();
    while (aEnd - a > 1 && bEnd - b > 1) {
        const bool startsWithA = *a < *b;
        *out++ = std::min(*a, *b);
        a += startsWithA;
        b += !startsWithA;
        const bool endsWithA = aEnd[-1] > bEnd[-1];
        *--outEnd = std::max(aEnd[-1], bEnd[-1]);
        aEnd -= endsWithA;
        bEnd -= !endsWithA;
    }
    std::merge(a, aEnd, b, bEnd, out);
}

}  // namespace

std::span<const Stamp> KeyMerger::mergeRuns() {
    std::size_t total = 0;
    for (const std::span<const Stamp> run : runs_) total += run.size();
    while (runs_.size() > 1) {
        if (runs_.size() % 2 != 0) runs_.emplace_back();
        merged_.swap(spare_);
        if (merged_.size() < total) merged_.resize(2 * total);
        Stamp* out = merged_.data();
        for (std::size_t pair = 0; pair < runs_.size() / 2; ++pair) {
            const std::size_t size = runs_[2 * pair].size() + runs_[2 * pair + 1].size();
            mergeStamps(runs_[2 * pair], runs_[2 * pair + 1], out);
            runs_[pair] = {out, size};
            out += size;
        }
        runs_.resize(runs_.size() / 2);
    }
    return runs_.front();
}

void KeyMerger::merge(std::span<WindowReport* const> reports, Stamp limit) {
    tracks_.resize(reports.size());
    runs_.clear();
    for (std::size_t partition = 0; partition < reports.size(); ++partition) {
        const CallLog& calls = reports[partition]->calls;
        auto last = calls.stamps.end();
        if (limit != pastAllStamps) last = std::lower_bound(calls.stamps.begin(), last, limit);
        Track& track = tracks_[partition];
        track.firstKey = calls.firstKey;
        track.keys.resize(runs_.emplace_back(calls.stamps.begin(), last).size());
        track.nextToAssign = track.keys.data();
        track.causes = calls.causes.data();
    }

    const std::span<const Stamp> stamps = mergeRuns();
    const Stamp* const end = stamps.data() + stamps.size();
    Track* const tracks = tracks_.data();
    OrderKey key = nextKey_;
    for (const Stamp* first = stamps.data(); first != end;) {
        if (first + 1 != end && (first[0] ^ first[1]) > partitionMask) [[likely]] {
            *tracks[*first++ & partitionMask].nextToAssign++ = key++;
            continue;
        }
        const Stamp* const next =
            std::find_if(first, end, [first](Stamp each) { return (each ^ *first) > partitionMask; });
        key = assignInstant({first, next}, key);
        first = next;
    }
    nextKey_ = key;
}

std::pair<Priority, OrderKey> KeyMerger::readHead(std::size_t partition) const {
    const Track& track = tracks_[partition];
    const Cause& cause = track.causes[track.nextToAssign - track.keys.data()];
    // If the event was itself scheduled in this window, that call came earlier in this log, and has its key by now.
    return {cause.priority, finalize(partition, cause.order)};
}

OrderKey KeyMerger::assignInstant(std::span<const Stamp> stamps, OrderKey key) {
    if (stamps.front() == stamps.back()) {
        OrderKey*& next = tracks_[stamps.front() & partitionMask].nextToAssign;
        for (std::size_t call = 0; call < stamps.size(); ++call) *next++ = key++;
        return key;
    }

    for (const Stamp stamp : stamps) {
        const std::size_t partition = stamp & partitionMask;
        if (contenders_.empty() || contenders_.back().partition != partition) {
            contenders_.push_back({partition, 0, readHead(partition)});
        }
        ++contenders_.back().callsLeft;
    }
    while (!contenders_.empty()) {
        const auto winner = std::min_element(contenders_.begin(), contenders_.end(),
                                             [](const Contender& a, const Contender& b) { return a.head < b.head; });
        *tracks_[winner->partition].nextToAssign++ = key++;
        if (--winner->callsLeft > 0) {
            winner->head = readHead(winner->partition);
        } else {
            *winner = contenders_.back();
            contenders_.pop_back();
        }
    }
    return key;
}

}  // namespace tickwork::parallel
