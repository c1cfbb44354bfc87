#pragma once

#include <tickwork/detail/accumulators.h>
#include <tickwork/embedding/result_data.h>

#include <cstdint>
#include <vector>

// In `fillBins`, `unitWeight` is the number of ticks that make a weight of 1.

namespace tickwork::detail {

/// Bins of equal width between two given edges.
class FixedHistogram {
public:
    FixedHistogram() = default;
    FixedHistogram(double lower, double upper, int count);

    /// The value must not be NaN.
    void add(double value, Weight weight);
    bool isSound() const { return !edges_.empty() && weights_.size() == edges_.size() + 1; }
    bool hasBinsOf(const FixedHistogram& other) const { return edges_ == other.edges_; }
    /// The other must have the same bins.
    void merge(const FixedHistogram& other);
    void fillBins(HistogramResult& result, double unitWeight) const;

private:
    std::vector<double> edges_;
    std::vector<Weight> weights_;  ///< Underflow, the bins, overflow.
    TICKWORK_FIELDS(edges_, weights_)
};

/// A histogram that finds its own range, with round edges and exact counts, whatever the order of the values.
///
/// It counts in fine cells whose width is a power of ten, and merges them ten to one whenever the range outgrows them.
class AutoHistogram {
public:
    /// The value must not be NaN. Infinities count as underflow and overflow.
    [[gnu::always_inline]] void add(double value, Weight weight) {
        if (!range_.contains(value) || value < 0) [[unlikely]] {
            return addUnusual(value, weight);
        }
        const double scaled = exponent_ <= 0 ? value * powerOfTen_ : value / powerOfTen_;
        const double doubt = scaled * 1e-15;
        const auto cell = static_cast<std::int64_t>(scaled);
        const double rest = scaled - static_cast<double>(cell);
        // A whole number is scaled exactly. Any other value that is this close to an edge may lie on its other side.
        if (!(value < 1e13 && value == static_cast<double>(static_cast<std::int64_t>(value)))) {
            if (hasOnlyIntegers_ || rest <= doubt || 1 - rest <= doubt) return addUnusual(value, weight);
        }
        cells_[static_cast<std::size_t>(cell - firstCell_)] += weight;
    }
    void merge(const AutoHistogram& other);
    bool isSound() const;
    void fillBins(HistogramResult& result, double unitWeight) const;

private:
    void addUnusual(double value, Weight weight);
    void cover(const Extremes& values);
    /// Adds cells that are no wider than these, and lie in their range.
    void addCells(const std::vector<Weight>& cells, std::int64_t firstCell, int exponent);
    void setExponent(int exponent);
    double edgeOf(std::int64_t cell) const;
    std::int64_t cellOf(double value) const;

    Extremes range_;
    bool hasOnlyIntegers_ = true;
    int exponent_ = 0;
    double powerOfTen_ = 1;  ///< Of the exponent's magnitude.
    std::int64_t firstCell_ = 0;
    std::vector<Weight> cells_;
    Weight underflow_;
    Weight overflow_;
    TICKWORK_FIELDS(range_, hasOnlyIntegers_, exponent_, powerOfTen_, firstCell_, cells_, underflow_, overflow_)
};

}  // namespace tickwork::detail
