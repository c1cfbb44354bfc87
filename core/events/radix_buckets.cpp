#include "events/radix_buckets.h"

#include <algorithm>

namespace tickwork::ladder {

void RadixBuckets::add(Key key, Event* event) {
    if (key.era == base_.era) return add({key.low, event});
    ++size_;
    append(bucketsPerWord + bucketFor(key.era, base_.era), {key.low, event});
}

Entry* RadixBuckets::addChunk(unsigned bucket) {
    Chunk* chunk = freeChunks_;
    if (chunk != nullptr) {
        freeChunks_ = chunk->link;
    } else {
        chunk = new (arena_.allocate(sizeof(Chunk), alignof(Chunk))) Chunk;
    }
    chunk->link = ends_[bucket] != nullptr ? chunkEndingAt(ends_[bucket]) : nullptr;
    usedBuckets_[bucket / bucketsPerLevel] |= std::uint64_t{1} << bucket % bucketsPerLevel;
    usedLevels_ |= 1U << bucket / bucketsPerLevel;
    return chunk->entries.data();
}

std::uint64_t RadixBuckets::getFirstStart() const {
    const unsigned bucket = first();
    const unsigned shift = bucket / bucketsPerLevel * digitBits;
    return ((base_.low >> shift & ~std::uint64_t{bucketsPerLevel - 1}) | bucket % bucketsPerLevel) << shift;
}

std::span<const Entry> RadixBuckets::viewFirstIfSmall() const {
    const Entry* end = ends_[first()];
    const Chunk& newest = *chunkEndingAt(end);
    if (newest.link != nullptr || !isFirstInEra()) return {};
    return {newest.entries.data(), end};
}

RadixBuckets::Chain RadixBuckets::detachFirst() {
    const unsigned bucket = first();
    std::uint64_t& used = usedBuckets_[bucket / bucketsPerLevel];
    used &= used - 1;
    usedLevels_ &= usedLevels_ - (used == 0 ? 1 : 0);

    Chain chain{nullptr, std::exchange(ends_[bucket], nullptr)};
    for (Chunk* chunk = chunkEndingAt(chain.end); chunk != nullptr;) {
        Chunk* older = std::exchange(chunk->link, chain.oldest);
        chain.oldest = std::exchange(chunk, older);
    }
    return chain;
}

void RadixBuckets::consume(Chain chain, const auto& take) {
    for (Chunk* chunk = chain.oldest; chunk != nullptr;) {
        const std::span<const Entry> entries = chain.entriesOf(*chunk);
        take(entries);
        size_ -= entries.size();
        release(*std::exchange(chunk, chunk->link));
    }
}

void RadixBuckets::dropFirst() {
    consume(detachFirst(), [](std::span<const Entry> /*entries*/) {});
}

void RadixBuckets::openFirst(std::vector<Event*>& ties) {
    const bool isInEra = isFirstInEra();
    const Chain chain = detachFirst();
    const auto forEachEntry = [&chain](const auto& visit) {
        for (const Chunk* chunk = chain.oldest; chunk != nullptr; chunk = chunk->link) {
            for (const Entry& entry : chain.entriesOf(*chunk)) visit(entry);
        }
    };

    if (!isInEra) {
        base_ = {UINT64_MAX, UINT64_MAX};
        forEachEntry([this](Entry entry) { base_ = std::min(base_, Key::of(*entry.event)); });
        return consume(chain, [this](std::span<const Entry> entries) {
            for (const Entry entry : entries) add(Key::of(*entry.event), entry.event);
        });
    }

    std::uint64_t least = UINT64_MAX;
    std::uint64_t most = 0;
    forEachEntry([&](Entry entry) {
        least = std::min(least, entry.key);
        most = std::max(most, entry.key);
    });
    base_.low = least;
    consume(chain, [&](std::span<const Entry> entries) {
        if (least == most) {
            for (const Entry entry : entries) ties.push_back(entry.event);
        } else {
            size_ += entries.size();
            for (const Entry entry : entries) append(bucketFor(entry.key, least), entry);
        }
    });
}

void RadixBuckets::takeAll(std::vector<Event*>& events) {
    while (!isEmpty()) {
        consume(detachFirst(), [&events](std::span<const Entry> entries) {
            for (const Entry entry : entries) events.push_back(entry.event);
        });
    }
}

}  // namespace tickwork::ladder
