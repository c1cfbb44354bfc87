#include "histogram.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <span>
#include <utility>

namespace tickwork::detail {
namespace {

constexpr std::int64_t maxHistogramCells = 500;
constexpr std::int64_t maxHistogramBins = 50;
constexpr int finestExponent = -307;
constexpr double largestBinnedValue = 1e308;

std::int64_t divideDownwards(std::int64_t a, std::int64_t b) { return a / b - (a % b < 0 ? 1 : 0); }

void setWeights(HistogramResult& result, Weight underflow, std::span<const Weight> bins, Weight overflow, double unit) {
    result.underflow = toDouble(underflow.ticks()) / unit;
    for (const Weight weight : bins) result.bins.push_back(toDouble(weight.ticks()) / unit);
    result.overflow = toDouble(overflow.ticks()) / unit;
}

}  // namespace

FixedHistogram::FixedHistogram(double lower, double upper, int count) : weights_(static_cast<std::size_t>(count) + 2) {
    // In extended precision, so that the edge between 0 and 1 in tenths is the double that a user writes as 0.3.
    const long double width = static_cast<long double>(upper) - lower;
    for (int i = 0; i < count; ++i) edges_.push_back(static_cast<double>(lower + width * i / count));
    edges_.push_back(upper);
}

void FixedHistogram::add(double value, Weight weight) {
    const auto above = std::upper_bound(edges_.begin(), edges_.end(), value);
    weights_[static_cast<std::size_t>(above - edges_.begin())] += weight;
}

void FixedHistogram::merge(const FixedHistogram& other) {
    for (std::size_t i = 0; i < weights_.size(); ++i) weights_[i] += other.weights_[i];
}

void FixedHistogram::fillBins(HistogramResult& result, double unitWeight) const {
    result.edges = edges_;
    setWeights(result, weights_.front(), {weights_.data() + 1, weights_.size() - 2}, weights_.back(), unitWeight);
}

void AutoHistogram::addUnusual(double value, Weight weight) {
    if (std::abs(value) > largestBinnedValue) {
        (value < 0 ? underflow_ : overflow_) += weight;
        return;
    }
    if (!range_.contains(value)) {
        Extremes alone;
        alone.add(value);
        cover(alone);
    }
    hasOnlyIntegers_ = hasOnlyIntegers_ && value == std::floor(value);
    cells_[static_cast<std::size_t>(cellOf(value) - firstCell_)] += weight;
}

void AutoHistogram::merge(const AutoHistogram& other) {
    underflow_ += other.underflow_;
    overflow_ += other.overflow_;
    if (other.cells_.empty()) return;
    hasOnlyIntegers_ = hasOnlyIntegers_ && other.hasOnlyIntegers_;
    cover(other.range_);
    addCells(other.cells_, other.firstCell_, other.exponent_);
}

bool AutoHistogram::isSound() const {
    if (cells_.empty()) {
        Extremes probe = range_;
        probe.add(0);
        return std::isnan(range_.getMin()) && probe.getMin() == 0 && probe.getMax() == 0;
    }
    if (!(range_.getMin() >= -largestBinnedValue && range_.getMax() <= largestBinnedValue)) return false;
    // The range alone decides the cells.
    AutoHistogram fresh;
    fresh.cover(range_);
    return exponent_ == fresh.exponent_ && powerOfTen_ == fresh.powerOfTen_ && firstCell_ == fresh.firstCell_ &&
           cells_.size() == fresh.cells_.size();
}

void AutoHistogram::setExponent(int exponent) {
    exponent_ = exponent;
    powerOfTen_ = std::pow(10.0, std::abs(exponent));
}

/// The double that is nearest to the decimal edge, so that cells of all widths agree on the edges that they share.
double AutoHistogram::edgeOf(std::int64_t cell) const {
    auto edge = static_cast<double>(cell);
    if (constexpr int mostExactDigits = 22; std::abs(exponent_) <= mostExactDigits) {
        return exponent_ < 0 ? edge / powerOfTen_ : edge * powerOfTen_;
    }
    const std::string text = fmt::format("{}e{}", cell, exponent_);
    std::from_chars(text.data(), text.data() + text.size(), edge);
    return edge;
}

std::int64_t AutoHistogram::cellOf(double value) const {
    if (value == 0) return 0;
    const double scaled = exponent_ < 0 ? value * powerOfTen_ : value / powerOfTen_;
    const double whole = std::floor(scaled);
    const auto cell = static_cast<std::int64_t>(whole);
    const double doubt = std::abs(scaled) * 1e-15;
    if (scaled - whole <= doubt && value < edgeOf(cell)) return cell - 1;
    return whole + 1 - scaled <= doubt && value >= edgeOf(cell + 1) ? cell + 1 : cell;
}

void AutoHistogram::cover(const Extremes& values) {
    if (cells_.empty()) setExponent(finestExponent);
    const int oldExponent = exponent_;
    range_.merge(values);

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
    addCells(std::exchange(cells_, std::vector<Weight>(size)), std::exchange(firstCell_, first), oldExponent);
}

void AutoHistogram::addCells(const std::vector<Weight>& cells, std::int64_t firstCell, int exponent) {
    for (std::size_t i = 0; i < cells.size(); ++i) {
        std::int64_t cell = firstCell + static_cast<std::int64_t>(i);
        for (int e = exponent; e < exponent_; ++e) cell = divideDownwards(cell, 10);
        cells_[static_cast<std::size_t>(cell - firstCell_)] += cells[i];
    }
}

void AutoHistogram::fillBins(HistogramResult& result, double unitWeight) const {
    std::vector<Weight> bins;
    if (cells_.empty()) return setWeights(result, underflow_, bins, overflow_, unitWeight);

    const double min = range_.getMin();
    const double max = range_.getMax();
    if (hasOnlyIntegers_ && exponent_ < 0) {
        // Whole numbers get bins of width 1 at least. Here they span fewer than maxHistogramBins.
        bins.resize(static_cast<std::size_t>(max - min) + 1);
        for (std::size_t i = 0; i <= bins.size(); ++i) result.edges.push_back(min + static_cast<double>(i));
        for (std::size_t i = 0; i < bins.size(); ++i) {
            bins[i] = cells_[static_cast<std::size_t>(cellOf(result.edges[i]) - firstCell_)];
        }
        return setWeights(result, underflow_, bins, overflow_, unitWeight);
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
    bins.resize(result.edges.size() - 1);
    for (std::int64_t cell = firstCell_; cell <= lastCell; ++cell) {
        bins[static_cast<std::size_t>(divideDownwards(cell, cellsPerBin) - firstBin)] +=
            cells_[static_cast<std::size_t>(cell - firstCell_)];
    }
    setWeights(result, underflow_, bins, overflow_, unitWeight);
}

}  // namespace tickwork::detail
