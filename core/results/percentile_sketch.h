#pragma once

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

    /// The value must not be NaN, and the weight must be above zero.
    void add(double value, double weight);
    /// The lowest value with at least `percent` of the weight at or below it; NaN if there is none.
    double get(double percent) const;

private:
    struct Bucket {
        std::uint64_t key;
        double min;
        double max;
        double weight;
    };

    void coarsen();

    std::vector<Bucket> buckets_;
    int droppedBits_ = 0;
};

}  // namespace tickwork::detail
