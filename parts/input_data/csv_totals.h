#pragma once

#include <cstddef>
#include <optional>
#include <vector>

namespace tickwork::csv {

class File;

/// Rows that may sum up the others, and so would be counted twice.
struct Totals {
    static Totals find(const File& file);

    /// A row whose label says that it is a total, or a last row that adds up and is labelled unlike the others.
    std::optional<std::size_t> labelledRow;
    /// The columns whose last number is the sum of those above it, which is unlikely to be chance.
    std::vector<std::size_t> summedColumns;
};

}  // namespace tickwork::csv
