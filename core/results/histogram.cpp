#include "histogram.h"

#include <algorithm>
#include <cmath>

namespace tickwork::detail {
namespace {

constexpr std::int64_t maxHistogramCells = 500;
constexpr std::int64_t maxHistogramBins = 50;
constexpr int finestExponent = -300;
constexpr double largestBinnedValue = 1e300;

std::int64_t divideDownwards(std::int64_t a, std::int64_t b) { return a / b - (a % b < 0 ? 1 : 0); }

}  // namespace

FixedHistogram::FixedHistogram(double lower, double upper, int count) : weights_(static_cast<std::size_t>(count) + 2) {
    // In extended precision, so that the edge between 0 and 1 in tenths is the double that a user writes as 0.3.
    const long double width = static_cast<long double>(upper) - lower;
    for (int i = 0; i < count; ++i) edges_.push_back(static_cast<double>(lower + width * i / count));
    edges_.push_back(upper);
}

void FixedHistogram::add(double value, double weight) {
    const auto above = std::upper_bound(edges_.begin(), edges_.end(), value);
    weights_[static_cast<std::size_t>(above - edges_.begin())] += weight;
}

void FixedHistogram::fillBins(HistogramResult& result) const {
    result.edges = edges_;
    result.underflow = weights_.front();
    result.bins.assign(weights_.begin() + 1, weights_.end() - 1);
    result.overflow = weights_.back();
}

void AutoHistogram::add(double value, double weight) {
    if (std::abs(value) > largestBinnedValue) {
        (value < 0 ? underflow_ : overflow_) += weight;
        return;
    }
    if (!(value >= range_.getMin() && value <= range_.getMax())) cover(value);
    hasOnlyIntegers_ = hasOnlyIntegers_ && value == std::floor(value);
    cells_[static_cast<std::size_t>(cellOf(value) - firstCell_)] += weight;
}

void AutoHistogram::setExponent(int exponent) {
    exponent_ = exponent;
    powerOfTen_ = std::pow(10.0, std::abs(exponent));
}

double AutoHistogram::edgeOf(std::int64_t cell) const {
    return exponent_ < 0 ? static_cast<double>(cell) / powerOfTen_ : static_cast<double>(cell) * powerOfTen_;
}

std::int64_t AutoHistogram::cellOf(double value) const {
    const auto cell = static_cast<std::int64_t>(std::floor(exponent_ < 0 ? value * powerOfTen_ : value / powerOfTen_));
    if (value < edgeOf(cell)) return cell - 1;
    return value >= edgeOf(cell + 1) ? cell + 1 : cell;
}

void AutoHistogram::cover(double value) {
    if (cells_.empty()) setExponent(finestExponent);
    const int oldExponent = exponent_;
    const Extremes oldRange = range_;
    range_.add(value);

    // Cells stay wide enough that doubles can tell their edges apart.
    const double magnitude = std::max(std::abs(range_.getMin()), std::abs(range_.getMax()));
    if (magnitude > 0) setExponent(std::max(exponent_, static_cast<int>(std::floor(std::log10(magnitude))) - 13));
    while (cellOf(range_.getMax()) - cellOf(range_.getMin()) >= maxHistogramCells) setExponent(exponent_ + 1);

    const std::int64_t first = cellOf(range_.getMin());
    const auto size = static_cast<std::size_t>(cellOf(range_.getMax()) - first + 1);
    if (exponent_ == oldExponent && first == firstCell_) {
        cells_.resize(size);
        return;
    }
    std::vector<double> merged(size);
    for (std::size_t i = 0; i < cells_.size(); ++i) {
        std::int64_t cell = firstCell_ + static_cast<std::int64_t>(i);
        for (int e = oldExponent; e < exponent_; ++e) cell = divideDownwards(cell, 10);
        // Beyond 1e22 a power of ten is rounded, and the edges of two widths may differ in the last place.
        cell = std::clamp(cell, cellOf(oldRange.getMin()), cellOf(oldRange.getMax()));
        merged[static_cast<std::size_t>(cell - first)] += cells_[i];
    }
    cells_ = std::move(merged);
    firstCell_ = first;
}

void AutoHistogram::fillBins(HistogramResult& result) const {
    result.underflow = underflow_;
    result.overflow = overflow_;
    if (cells_.empty()) return;

    const double min = range_.getMin();
    const double max = range_.getMax();
    if (hasOnlyIntegers_ && exponent_ < 0) {
        // Whole numbers get bins of width 1 at least. Here they span fewer than maxHistogramBins.
        result.bins.resize(static_cast<std::size_t>(max - min) + 1);
        for (std::size_t i = 0; i <= result.bins.size(); ++i) result.edges.push_back(min + static_cast<double>(i));
        for (std::size_t i = 0; i < result.bins.size(); ++i) {
            result.bins[i] = cells_[static_cast<std::size_t>(cellOf(result.edges[i]) - firstCell_)];
        }
        return;
    }

    const std::int64_t lastCell = firstCell_ + static_cast<std::int64_t>(cells_.size()) - 1;
    std::int64_t cellsPerBin = 1;
    for (const std::int64_t candidate : {1, 2, 5, 10, 20}) {
        cellsPerBin = candidate;
        if (divideDownwards(lastCell, candidate) - divideDownwards(firstCell_, candidate) < maxHistogramBins) break;
    }
    const std::int64_t firstBin = divideDownwards(firstCell_, cellsPerBin);
    const std::int64_t lastBin = divideDownwards(lastCell, cellsPerBin);
    for (std::int64_t bin = firstBin; bin <= lastBin + 1; ++bin) result.edges.push_back(edgeOf(bin * cellsPerBin));
    result.bins.resize(result.edges.size() - 1);
    for (std::int64_t cell = firstCell_; cell <= lastCell; ++cell) {
        result.bins[static_cast<std::size_t>(divideDownwards(cell, cellsPerBin) - firstBin)] +=
            cells_[static_cast<std::size_t>(cell - firstCell_)];
    }
}

}  // namespace tickwork::detail
