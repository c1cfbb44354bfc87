#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "input_data/csv_grid.h"

/// Works out how a spreadsheet laid out a file, from its first rows. Columns are asked for by name, so a wrong guess
/// ends in an error about a missing column, not in wrong numbers.
namespace tickwork::csv {

/// A tab, a semicolon or a comma. Nothing for a single column, whose commas are decimal ones.
std::optional<char> findSeparator(std::string_view text, bool hasHeader);
/// The row that names the columns, below any title. The grid is not empty.
std::size_t findHeader(const Grid& grid);

}  // namespace tickwork::csv
