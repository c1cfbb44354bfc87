#include "input_data/csv_layout.h"

#include <algorithm>
#include <map>

#include "input_data/cell_numbers.h"

namespace tickwork::detail {
namespace {

std::size_t sampledRows(const CsvGrid& grid) { return std::min(grid.rowCount(), CsvGrid::sampleRows); }

struct UsualWidth {
    std::size_t width = 1;
    std::size_t rows = 0;
};

/// The commonest width above one, if at least half of the rows have several cells from the first such row on.
UsualWidth findUsualWidth(const CsvGrid& grid, std::size_t (CsvGrid::*widthOf)(std::size_t) const) {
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

std::size_t countNumbers(const CsvGrid& grid, std::size_t row) {
    std::size_t count = 0;
    for (std::size_t column = 0; column < grid.widthOf(row); ++column) {
        if (looksLikeNumber(grid.cell(row, column))) ++count;
    }
    return count;
}

/// Here a title is as wide as the header, so only the numbers below tell them apart.
std::size_t findHeaderOfOneColumn(const CsvGrid& grid) {
    constexpr std::size_t mostTitleRows = 8;
    if (countNumbers(grid, sampledRows(grid) - 1) == 0) return 0;
    for (std::size_t row = 0; row < std::min(grid.rowCount(), mostTitleRows + 2); ++row) {
        if (countNumbers(grid, row) > 0) return row == 0 ? 0 : row - 1;
    }
    return 0;
}

}  // namespace

std::optional<char> findSeparator(std::string_view text) {
    std::optional<char> best;
    std::size_t mostRows = 0;
    // The comma comes last and so loses a tie, since it may be a decimal one.
    for (const char separator : {'\t', ';', ','}) {
        const CsvGrid grid = CsvGrid::sample(text, separator);
        const std::size_t rows = findUsualWidth(grid, &CsvGrid::widthOf).rows;
        if (rows > mostRows && grid.widthOf(findHeader(grid)) > 1) {
            best = separator;
            mostRows = rows;
        }
    }
    return best;
}

std::size_t findHeader(const CsvGrid& grid) {
    const std::size_t width = findUsualWidth(grid, &CsvGrid::filledWidthOf).width;
    if (width == 1) return findHeaderOfOneColumn(grid);
    std::size_t first = 0;
    while (grid.filledWidthOf(first) < width) ++first;
    const std::size_t numbers = countNumbers(grid, first);
    if (numbers == 0) return first;
    // Either the names are numbers, such as hours, or this is data that has more cells than its header.
    for (std::size_t row = first; row-- > 0;) {
        if (countNumbers(grid, row) > 0) continue;
        return numbers == grid.filledWidthOf(first) || grid.filledWidthOf(row) > 1 ? row : first;
    }
    return first;
}

}  // namespace tickwork::detail
