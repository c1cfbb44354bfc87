#pragma once

#include <tickwork/config/input_cache.h>

#include <tickwork/config/value.h>

#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "input_data/cell_numbers.h"
#include "input_data/csv_grid.h"

namespace tickwork::detail {

/// A CSV file as named columns. Rows count from the first one below the header. Immutable.
class CsvFile {
public:
    /// The cache, if there is one, learns what the file held.
    CsvFile(std::string path, InputCache* cache);

    std::size_t rowCount() const { return grid_.rowCount() - header_ - 1; }
    std::vector<std::string> listNames() const;
    bool hasColumn(std::string_view name) const { return !listColumnsCalled(name).empty(); }
    /// A name that no column has, or several, is an error.
    std::size_t findColumn(std::string_view name) const;

    std::string_view text(std::size_t row, std::size_t column) const { return grid_.cell(header_ + 1 + row, column); }
    /// Throws with the cause alone.
    Value number(std::size_t row, std::size_t column) const {
        return parseCellNumber(text(row, column), columns_[column].mark, columns_[column].unit);
    }
    Unit unitInHeader(std::size_t column) const { return columns_[column].unit; }
    [[noreturn]] void fail(std::size_t row, std::size_t column, std::string_view cause) const;

private:
    struct Column {
        std::string name;  ///< Without the unit.
        Unit unit = {};
        DecimalMark mark = DecimalMark::Point;
    };

    static Column parseHeading(std::string_view heading);
    void nameColumns();
    void checkRows() const;
    void chooseDecimalMarks(std::optional<char> separator);
    /// Letter case counts only among columns that differ in nothing else.
    std::vector<std::size_t> listColumnsCalled(std::string_view name) const;
    std::string explainMissing(std::string_view name) const;
    [[noreturn]] void failAtGridRow(std::size_t row, std::string_view cause) const;

    std::string path_;
    CsvGrid grid_;
    std::size_t header_ = 0;
    std::vector<Column> columns_;
    std::map<std::string, std::optional<std::size_t>, std::less<>> columnsByExactName_;  ///< Nothing for several.
    std::multimap<std::string, std::size_t, std::less<>> columnsByName_;                 ///< In lower case.
};

}  // namespace tickwork::detail
