#include "percentile_sketch.h"

#include <tickwork/detail/accumulators.h>

#include <algorithm>
#include <bit>
#include <cmath>

namespace tickwork::detail {
namespace {

/// Rises with the value.
std::uint64_t toOrderedBits(double value) {
    constexpr std::uint64_t sign = std::uint64_t{1} << 63;
    const auto bits = std::bit_cast<std::uint64_t>(value);
    return (bits & sign) != 0 ? ~bits : bits | sign;
}

}  // namespace

void PercentileSketch::add(double value, double weight) {
    const std::uint64_t key = toOrderedBits(value) >> droppedBits_;
    const auto bucket = std::partition_point(buckets_.begin(), buckets_.end(), [&](auto& b) { return b.key < key; });
    if (bucket != buckets_.end() && bucket->key == key) {
        *bucket = {key, std::min(bucket->min, value), std::max(bucket->max, value), bucket->weight + weight};
        return;
    }
    buckets_.insert(bucket, {key, value, value, weight});
    while (buckets_.size() > maxBuckets) coarsen();
}

void PercentileSketch::coarsen() {
    ++droppedBits_;
    std::size_t kept = 0;
    for (Bucket bucket : buckets_) {
        bucket.key >>= 1;
        if (kept > 0 && buckets_[kept - 1].key == bucket.key) {
            buckets_[kept - 1].max = bucket.max;
            buckets_[kept - 1].weight += bucket.weight;
        } else {
            buckets_[kept++] = bucket;
        }
    }
    buckets_.resize(kept);
}

double PercentileSketch::get(double percent) const {
    if (buckets_.empty()) return notANumber;
    double total = 0;
    for (const Bucket& bucket : buckets_) total += bucket.weight;

    // Rounding must not push a rank that is exactly at the end of a bucket, as 99.9% of 1000 is, into the next.
    const double rank = total * percent / 100 * (1 - 1e-14);
    double below = 0;
    for (const Bucket& bucket : buckets_) {
        if (below + bucket.weight >= rank) {
            if (bucket.min == bucket.max || percent >= 100) return bucket.max;
            return std::lerp(bucket.min, bucket.max, (rank - below) / bucket.weight);
        }
        below += bucket.weight;
    }
    return buckets_.back().max;
}

}  // namespace tickwork::detail
