#include "radix_buckets.h"

#include <tickwork/extension/processor.h>

#include <algorithm>
#include <cstring>

namespace tickwork::ladder {

void RadixBuckets::add(Key key, Event* event) {
    if (key.era == base_.era) return add({key.low, event});
    ++size_;
    append(bucketsPerWord + bucketFor(key.era, base_.era), {key.low, event});
}

std::size_t RadixBuckets::sizeOf(unsigned bucket) const {
    const Chunk& newest = *chunkEndingAt(ends_[bucket]);
    return newest.olderSize + (ends_[bucket] - newest.entries.data());
}

std::uint64_t RadixBuckets::startOf(unsigned bucket) const {
    const unsigned shift = bucket / bucketsPerLevel * digitBits;
    return ((base_.low >> shift & ~std::uint64_t{bucketsPerLevel - 1}) | bucket % bucketsPerLevel) << shift;
}

std::uint64_t RadixBuckets::getKeyBeforeFirst() const {
    return !isEmpty() && first() < bucketsPerWord ? startOf(first()) - 1 : UINT64_MAX;
}

[[gnu::noinline]] void RadixBuckets::appendToNewChunk(unsigned bucket, Entry entry) {
    Chunk* chunk = freeChunks_;
    if (chunk != nullptr) {
        freeChunks_ = chunk->link;
        cpu::prefetchToWrite(freeChunks_);
    } else {
        chunk = new (arena_.allocate(sizeof(Chunk), alignof(Chunk))) Chunk;
    }
    chunk->link = ends_[bucket] != nullptr ? std::exchange(chunkEndingAt(ends_[bucket])->link, chunk) : chunk;
    chunk->olderSize = ends_[bucket] != nullptr ? sizeOf(bucket) : 0;
    chunk->entries[0] = entry;
    ends_[bucket] = &chunk->entries[1];
    usedBuckets_[bucket / bucketsPerLevel] |= std::uint64_t{1} << bucket % bucketsPerLevel;
    usedLevels_ |= 1U << bucket / bucketsPerLevel;
}

inline RadixBuckets::Chain RadixBuckets::detach(unsigned firstBucket) {
    size_ -= sizeOf(firstBucket);
    std::uint64_t& used = usedBuckets_[firstBucket / bucketsPerLevel];
    used &= used - 1;
    usedLevels_ &= usedLevels_ - (used == 0 ? 1 : 0);

    const Entry* end = std::exchange(ends_[firstBucket], nullptr);
    return {std::exchange(chunkEndingAt(end)->link, nullptr), end};
}

void RadixBuckets::consume(Chain chain, const auto& take) {
    for (Chunk* chunk = chain.oldest; chunk != nullptr;) {
        if (chunk->link != nullptr) cpu::prefetch(chunk->link, chunkSize);
        take(chain.entriesOf(*chunk));
        Chunk* newer = std::exchange(chunk->link, freeChunks_);
        freeChunks_ = std::exchange(chunk, newer);
    }
}

RadixBuckets::Batch RadixBuckets::takeBatch(std::size_t count) {
    const unsigned level = first() / bucketsPerLevel;
    if (level >= levelsPerWord) return {};
    const std::uint64_t least = startOf(first());
    Entry* end = batch_.data();
    unsigned last = 0;
    while (usedBuckets_[level] != 0) {
        const unsigned bucket = level * bucketsPerLevel + static_cast<unsigned>(std::countr_zero(usedBuckets_[level]));
        if (sizeOf(bucket) > count) break;
        count -= sizeOf(bucket);
        last = bucket;
        consume(detach(bucket), [&end](std::span<const Entry> entries) {
            // In blocks, which overshoot harmlessly: a loop whose length varies less is predicted better.
            constexpr std::size_t block = 7;
            static_assert(chunkCapacity % block == 0);
            for (std::size_t done = 0; done < entries.size(); done += block) {
                std::memcpy(end + done, entries.data() + done, block * sizeof(Entry));
            }
            end += entries.size();
        });
    }
    return {{batch_.data(), end}, least, startOf(last) + ((std::uint64_t{1} << level * digitBits) - 1)};
}

void RadixBuckets::openFirst(Lane& ties) {
    const unsigned bucket = first();
    const Chain chain = detach(bucket);
    if (bucket >= bucketsPerWord) return openEra(chain, ties);

    cpu::prefetch(chain.oldest, chunkSize);
    // The keys are looked through only while they are so close that starting at the least one would skip a level.
    const std::uint64_t closeness = std::uint64_t{1} << bucket / bucketsPerLevel * digitBits >> digitBits;
    std::uint64_t least = UINT64_MAX;
    std::uint64_t most = 0;
    for (const Chunk* chunk = chain.oldest; chunk != nullptr; chunk = chunk->link) {
        for (const Entry& entry : chain.entriesOf(*chunk)) {
            least = std::min(least, entry.key);
            most = std::max(most, entry.key);
        }
        if (most - least > closeness) {
            least = std::max(base_.low, startOf(bucket));
            break;
        }
    }

    base_.low = least;
    consume(chain, [&](std::span<const Entry> entries) {
        if (least == most) {
            for (const Entry entry : entries) ties.append(entry.event);
        } else {
            size_ += entries.size();
            for (const Entry entry : entries) append(bucketFor(entry.key, least), entry);
        }
    });
}

/// The entries hold too little of their keys, so this reads the events.
void RadixBuckets::openEra(Chain chain, Lane& ties) {
    if (const std::span<const Entry> oldest = chain.entriesOf(*chain.oldest); oldest.size() == 1) {
        base_ = Key::of(*oldest.front().event);
        return consume(chain, [&ties](std::span<const Entry> sole) { ties.append(sole.front().event); });
    }
    base_ = {UINT64_MAX, UINT64_MAX};
    for (const Chunk* chunk = chain.oldest; chunk != nullptr; chunk = chunk->link) {
        for (const Entry& entry : chain.entriesOf(*chunk)) base_ = std::min(base_, Key::of(*entry.event));
    }
    consume(chain, [this](std::span<const Entry> entries) {
        for (const Entry entry : entries) add(Key::of(*entry.event), entry.event);
    });
}

void RadixBuckets::takeAll(std::vector<Event*>& events) {
    while (!isEmpty()) {
        consume(detach(first()), [&events](std::span<const Entry> entries) {
            for (const Entry entry : entries) events.push_back(entry.event);
        });
    }
}

}  // namespace tickwork::ladder
