#include "stretch_grid.h"

#include <algorithm>
#include <utility>

namespace tickwork::detail {

void mergeStretch(VectorStretch& into, const VectorStretch& other) {
    const double weight = into.weight + other.weight;
    into.min = std::min(into.min, other.min);
    into.max = std::max(into.max, other.max);
    if (into.weight == 0) {
        into.mean = other.mean;
    } else if (other.weight > 0) {
        const double mean = into.mean * (into.weight / weight) + other.mean * (other.weight / weight);
        into.mean = std::clamp(mean, into.min, into.max);
    }
    into.weight = weight;
    into.begin = std::min(into.begin, other.begin);
    into.end = std::max(into.end, other.end);
}

void StretchGrid::add(const VectorStretch& stretch) {
    const Ticks first = stretch.begin.ticks();
    const Ticks last = holdsValue_ ? std::max(first, stretch.end.ticks() - 1) : first;
    if (!cells_.empty()) {
        auto& [start, latest] = *cells_.rbegin();
        if (first >= start && last < start + width_) return mergeStretch(latest, stretch);
    }
    while ((last - first) / width_ >= Ticks{VectorOutline::mostStretches}) widen();
    for (Ticks start = first - first % width_; start <= last; start += width_) {
        VectorStretch piece = stretch;
        if (first < start || last >= start + width_) {
            piece.begin = std::max(stretch.begin, SimTime::fromTicks(start));
            piece.end = std::min(stretch.end, SimTime::fromTicks(start + width_));
            piece.weight *= (piece.end - piece.begin) / (stretch.end - stretch.begin);
            piece.followsGap = stretch.followsGap && first >= start;
        }
        addToCell(start, piece);
    }
    while (cells_.size() > VectorOutline::mostStretches) widen();
}

void StretchGrid::add(const VectorOutline& outline) {
    while (width_ < outline.width.ticks()) widen();
    for (const VectorStretch& stretch : outline.stretches) add(stretch);
}

void StretchGrid::writeTo(VectorOutline& outline) const {
    outline.width = Duration::fromTicks(width_);
    outline.stretches.clear();
    for (const auto& cell : cells_) outline.stretches.push_back(cell.second);
}

void StretchGrid::addToCell(Ticks start, const VectorStretch& stretch) {
    const auto [cell, isNew] = cells_.try_emplace(start, stretch);
    if (!isNew) mergeStretch(cell->second, stretch);
}

void StretchGrid::widen() {
    width_ *= isPowerOfTen_ ? 5 : 2;
    isPowerOfTen_ = !isPowerOfTen_;
    for (const auto& [start, stretch] : std::exchange(cells_, {})) addToCell(start - start % width_, stretch);
}

}  // namespace tickwork::detail
