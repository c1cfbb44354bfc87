#pragma once

#include <tickwork/detail/accumulators.h>
#include <tickwork/embedding/result_data.h>

#include <cstdint>
#include <vector>

namespace tickwork::detail {

/// Bins of equal width between two given edges.
class FixedHistogram {
public:
    FixedHistogram(double lower, double upper, int count);

    /// The value must not be NaN.
    void add(double value, double weight);
    void fillBins(HistogramResult& result) const;

private:
    std::vector<double> edges_;
    std::vector<double> weights_;  ///< Underflow, the bins, overflow.
};

/// A histogram that finds its own range, with round edges and exact counts, whatever the order of the values.
///
/// It counts in fine cells whose width is a power of ten, and merges them ten to one whenever the range outgrows them.
class AutoHistogram {
public:
    /// The value must not be NaN. Infinities count as underflow and overflow.
    void add(double value, double weight);
    void fillBins(HistogramResult& result) const;

private:
    void cover(double value);
    void setExponent(int exponent);
    double edgeOf(std::int64_t cell) const;
    std::int64_t cellOf(double value) const;

    Extremes range_;
    bool hasOnlyIntegers_ = true;
    int exponent_ = 0;
    double powerOfTen_ = 1;  ///< Of the exponent's magnitude, which a double holds exactly where it matters.
    std::int64_t firstCell_ = 0;
    std::vector<double> cells_;
    double underflow_ = 0;
    double overflow_ = 0;
};

}  // namespace tickwork::detail
