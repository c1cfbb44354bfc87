#pragma once

#include <tickwork/extension/arena.h>

#include "ladder_key.h"
#include "lane.h"

#include <array>
#include <bit>
#include <span>
#include <vector>

namespace tickwork::ladder {

/// Unsorted buckets for the events that are not due soon.
///
/// No key is below the `base`. An event lies on the level of the highest six-bit digit in which its key differs from
/// the base, in the bucket that its own digit there names. So buckets are ordered by level and digit, and those near
/// the base are narrow. When the first bucket is too full to sort, the base moves up to it, which spreads it over lower
/// levels and leaves all other buckets valid. An event moves at most once a level, and mostly once or twice in all.
class RadixBuckets {
public:
    /// Entries that were taken from the first buckets, and the range that their keys lie in.
    struct Batch {
        std::span<const Entry> entries;
        std::uint64_t least;
        std::uint64_t most;
    };
    static constexpr std::size_t largestBatch = 224;

    bool isEmpty() const { return usedLevels_ == 0; }
    std::size_t size() const { return size_; }
    Key getBase() const { return base_; }
    /// The buckets must be empty.
    void setBase(Key base) { base_ = base; }

    /// Adds an entry whose key is in the era of the base.
    void add(Entry entry) {
        ++size_;
        append(bucketFor(entry.key, base_.low), entry);
    }
    void add(Key key, Event* event);

    /// Gives a key that is below all entries of the base's era, or the largest key if that era has none.
    std::uint64_t getKeyBeforeFirst() const;
    /// Takes the first buckets of one level, as long as they hold at most `count` entries together. The result is valid
    /// until the next call. If it is empty although the buckets are not, call openFirst().
    Batch takeBatch(std::size_t count);
    /// Moves the base up to the first bucket. If all of that is due at one instant, appends its events to
    /// `ties` in the order of their insertion; otherwise spreads it.
    void openFirst(Lane& ties);
    void takeAll(std::vector<Event*>& events);

private:
    static constexpr unsigned digitBits = 6;
    static constexpr unsigned bucketsPerLevel = 1 << digitBits;
    static constexpr unsigned levelsPerWord = 11;
    static constexpr unsigned bucketsPerWord = levelsPerWord * bucketsPerLevel;
    static constexpr std::size_t chunkCapacity = 63;
    static constexpr std::size_t chunkSize = (chunkCapacity + 1) * sizeof(Entry);

    /// A chunk is aligned to its size, so the end pointer of a bucket gives its newest chunk, and shows if that is
    /// full.
    struct alignas(chunkSize) Chunk {
        /// The next newer chunk of the bucket, and for its newest the oldest. In a free chunk, the next free one.
        Chunk* link;
        std::size_t olderSize;  ///< How many entries the older chunks hold.
        std::array<Entry, chunkCapacity> entries;
    };
    /// A detached bucket: its chunks, linked from the oldest, and the end of the newest.
    struct Chain {
        Chunk* oldest;
        const Entry* end;

        std::span<const Entry> entriesOf(const Chunk& chunk) const {
            return {chunk.entries.data(), chunk.link != nullptr ? chunk.entries.data() + chunkCapacity : end};
        }
    };

    static unsigned bucketFor(std::uint64_t word, std::uint64_t baseWord) {
        const auto highestDifference = static_cast<unsigned>(63 ^ std::countl_zero((word ^ baseWord) | 1));
        const unsigned level = highestDifference * 43 >> 8;  // Divides by digitBits, for any bit of a word.
        return level * bucketsPerLevel + static_cast<unsigned>(word >> level * digitBits) % bucketsPerLevel;
    }
    static Chunk* chunkEndingAt(const Entry* end) {
        return reinterpret_cast<Chunk*>((reinterpret_cast<std::uintptr_t>(end) - 1) & ~(chunkSize - 1));
    }
    void append(unsigned bucket, Entry entry) {
        Entry* end = ends_[bucket];
        if (reinterpret_cast<std::uintptr_t>(end) % chunkSize == 0) [[unlikely]] {
            return appendToNewChunk(bucket, entry);
        }
        *end = entry;
        ends_[bucket] = end + 1;
    }
    unsigned first() const {
        const auto level = static_cast<unsigned>(std::countr_zero(usedLevels_));
        return level * bucketsPerLevel + static_cast<unsigned>(std::countr_zero(usedBuckets_[level]));
    }
    std::size_t sizeOf(unsigned bucket) const;
    /// The least key that a bucket in the era of the base could hold.
    std::uint64_t startOf(unsigned bucket) const;
    void appendToNewChunk(unsigned bucket, Entry entry);
    void openEra(Chain chain, Lane& ties);
    Chain detach(unsigned firstBucket);
    /// Hands each run of entries to `take`, oldest first, and frees the chunks.
    void consume(Chain chain, const auto& take);

    Key base_{};
    std::size_t size_ = 0;
    Chunk* freeChunks_ = nullptr;
    std::uint32_t usedLevels_ = 0;
    std::array<std::uint64_t, 2 * levelsPerWord> usedBuckets_{};
    std::array<Entry*, 2 * bucketsPerWord> ends_{};  ///< Null for an empty bucket, which so counts as full.
    std::array<Entry, largestBatch + chunkCapacity> batch_;
    os::Arena arena_;
};

}  // namespace tickwork::ladder
