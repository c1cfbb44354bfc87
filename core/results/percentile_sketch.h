#pragma once

#include <tickwork/detail/accumulators.h>

#include <cstddef>
#include <cstdint>
#include <vector>

namespace tickwork::detail {

/// Percentiles of weighted values in bounded memory, whatever their order.
///
/// Up to `maxBuckets` distinct values it is exact. Beyond that, values share a bucket if their leading bits agree,
/// with as many bits as fit. So the error is relative to the value, in the tails too.
class PercentileSketch {
public:
    static constexpr std::size_t maxBuckets = 2048;

    /// The value must not be NaN, and the weight must be above zero. -0 counts as 0.
    void add(double value, Weight weight) { insert({value + 0.0, value + 0.0, weight}); }
    void merge(const PercentileSketch& other);
    bool isSound() const;
    /// The lowest value with at least `percent` of the weight at or below it; NaN if there is none.
    double get(double percent) const;

private:
    struct Bucket {
        double min = 0;
        double max = 0;
        Weight weight;
        TICKWORK_FIELDS(min, max, weight)
    };

    std::uint64_t keyOf(const Bucket& bucket) const;
    void insert(const Bucket& added);
    void coarsen();

    std::vector<Bucket> buckets_;
    int droppedBits_ = 0;
    TICKWORK_FIELDS(buckets_, droppedBits_)
};

}  // namespace tickwork::detail
