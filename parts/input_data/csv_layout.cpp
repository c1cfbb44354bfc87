#include "input_data/csv_layout.h"

#include <algorithm>
#include <map>

#include "input_data/cell_numbers.h"

namespace tickwork::csv {
namespace {

std::size_t sampledRows(const Grid& grid) { return std::min(grid.rowCount(), Grid::sampleRows); }

struct UsualWidth {
    std::size_t width = 1;
    std::size_t rows = 0;
};

/// The commonest width above one, if at least half of the rows have several cells from the first such row on.
UsualWidth findUsualWidth(const Grid& grid, std::size_t (Grid::*widthOf)(std::size_t) const) {
    std::map<std::size_t, std::size_t> rowsByWidth;
    std::size_t wideRows = 0;
    std::size_t narrowRows = 0;
    for (std::size_t row = 0; row < sampledRows(grid); ++row) {
        if (const std::size_t width = (grid.*widthOf)(row); width > 1) {
            ++rowsByWidth[width];
            ++wideRows;
        } else if (wideRows > 0) {
            ++narrowRows;
        }
    }
    UsualWidth usual;
    for (const auto& [width, rows] : rowsByWidth) {
        if (wideRows >= narrowRows && rows >= usual.rows) usual = {width, rows};
    }
    return usual;
}

std::size_t countValues(const Grid& grid, std::size_t row) {
    std::size_t count = 0;
    for (std::size_t column = 0; column < grid.widthOf(row); ++column) {
        if (looksLikeValue(grid.cell(row, column))) ++count;
    }
    return count;
}

/// Here a title is as wide as the header, so only the numbers below tell them apart.
std::size_t findHeaderOfOneColumn(const Grid& grid) {
    constexpr std::size_t mostTitleRows = 8;
    if (countValues(grid, sampledRows(grid) - 1) == 0) return 0;
    for (std::size_t row = 0; row < std::min(grid.rowCount(), mostTitleRows + 2); ++row) {
        if (countValues(grid, row) > 0) return row == 0 ? 0 : row - 1;
    }
    return 0;
}

}  // namespace

std::optional<char> findSeparator(std::string_view text, bool hasHeader) {
    std::optional<char> best;
    std::size_t mostRows = 0;
    // The comma comes last and so loses a tie, since it may be a decimal one.
    for (const char separator : {'\t', ';', ','}) {
        const Grid grid = Grid::sample(text, separator);
        const std::size_t rows = findUsualWidth(grid, &Grid::widthOf).rows;
        if (rows > mostRows && (!hasHeader || grid.widthOf(findHeader(grid)) > 1)) {
            best = separator;
            mostRows = rows;
        }
    }
    return best;
}

std::size_t findHeader(const Grid& grid) {
    const std::size_t width = findUsualWidth(grid, &Grid::filledWidthOf).width;
    if (width == 1) return findHeaderOfOneColumn(grid);
    std::size_t first = 0;
    while (grid.filledWidthOf(first) < width) ++first;
    const std::size_t numbers = countValues(grid, first);
    if (numbers == 0) return first;
    // Either the names are numbers, such as hours, or this is data that has more cells than its header.
    for (std::size_t row = first; row-- > 0;) {
        if (countValues(grid, row) > 0) continue;
        return numbers == grid.filledWidthOf(first) || grid.filledWidthOf(row) > 1 ? row : first;
    }
    return first;
}

}  // namespace tickwork::csv
