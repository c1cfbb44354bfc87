#pragma once

#include <tickwork/runner/run_summary.h>

#include <map>

namespace tickwork::detail {

/// Merges stretches into cells of time, which widen so that there are never more than an outline holds.
///
/// Cells start at multiples of their width, which is 1, 5, 10, 50... picoseconds. So a wider cell is a union of
/// narrower ones, also of another run's.
class StretchGrid {
public:
    /// A stretch that `holdsValue` is spread over the cells that it spans.
    explicit StretchGrid(bool holdsValue) : holdsValue_(holdsValue) {}

    void add(const VectorStretch& stretch);
    void add(const VectorOutline& outline);
    /// Replaces the outline's stretches.
    void writeTo(VectorOutline& outline) const;

private:
    void addToCell(Ticks start, const VectorStretch& stretch);
    void widen();

    bool holdsValue_;
    Ticks width_ = 1;
    bool isPowerOfTen_ = true;
    std::map<Ticks, VectorStretch> cells_;  ///< By their start.
};

/// Adds a stretch to another, which then covers both.
void mergeStretch(VectorStretch& into, const VectorStretch& other);

}  // namespace tickwork::detail
