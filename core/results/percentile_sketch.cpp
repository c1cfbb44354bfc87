#include "percentile_sketch.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace tickwork::detail {

/// Rises with the value.
std::uint64_t PercentileSketch::keyOf(const Bucket& bucket) const {
    const auto bits = std::bit_cast<std::int64_t>(bucket.min);
    return static_cast<std::uint64_t>(bits ^ ((bits >> 63) | INT64_MIN)) >> droppedBits_;
}

void PercentileSketch::insert(const Bucket& added) {
    const std::uint64_t key = keyOf(added);
    const auto at = std::partition_point(buckets_.begin(), buckets_.end(), [&](auto& b) { return keyOf(b) < key; });
    if (at != buckets_.end() && keyOf(*at) == key) {
        *at = {std::min(at->min, added.min), std::max(at->max, added.max), at->weight + added.weight};
        return;
    }
    buckets_.insert(at, added);
    while (buckets_.size() > maxBuckets) coarsen();
}

void PercentileSketch::merge(const PercentileSketch& other) {
    while (droppedBits_ < other.droppedBits_) coarsen();
    for (const Bucket& bucket : other.buckets_) insert(bucket);
}

bool PercentileSketch::isSound() const {
    const auto hasWeight = [](const Bucket& bucket) { return bucket.weight > Weight{}; };
    return droppedBits_ >= 0 && droppedBits_ <= 56 && buckets_.size() <= maxBuckets &&
           std::ranges::all_of(buckets_, hasWeight);
}

void PercentileSketch::coarsen() {
    ++droppedBits_;
    std::size_t kept = 0;
    for (const Bucket bucket : buckets_) {
        if (kept > 0 && keyOf(buckets_[kept - 1]) == keyOf(bucket)) {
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
    if (percent >= 100) return buckets_.back().max;
    Weight total;
    for (const Bucket& bucket : buckets_) total += bucket.weight;

    // Rounding must not push a rank that is exactly at the end of a bucket, as 99.9% of 1000 is, into the next.
    const double rank = toDouble(total.ticks()) * percent / 100 * (1 - 1e-14);
    Weight below;
    auto bucket = buckets_.begin();
    while (toDouble((below + bucket->weight).ticks()) < rank) below += (bucket++)->weight;
    if (bucket->min == bucket->max) return bucket->max;
    return std::lerp(bucket->min, bucket->max, (rank - toDouble(below.ticks())) / toDouble(bucket->weight.ticks()));
}

}  // namespace tickwork::detail
