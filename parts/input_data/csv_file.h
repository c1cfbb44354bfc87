#pragma once

#include <tickwork/config/input_cache.h>
#include <tickwork/config/value.h>

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "input_data/cell_dates.h"
#include "input_data/cell_numbers.h"
#include "input_data/csv_grid.h"
#include "input_data/csv_totals.h"

namespace tickwork::csv {

/// A CSV file as named columns. Rows count from the first one below the header. Immutable and thread-safe.
class File {
public:
    /// What a reader states that changes how the text is split into cells.
    enum class Layout : char { Header = 'h', NoHeader = 'n', NoHeaderAndDecimalCommas = 'c' };

    /// The cache, if there is one, learns what the file held.
    File(std::string path, Layout layout, InputCache* cache);

    /// Empty unless a cache has read the file, and so may keep it for later runs.
    std::string_view getSharedPath() const { return isShared_ ? path_ : std::string_view{}; }
    /// What `make` gave when this key was first asked for.
    std::shared_ptr<const void> keep(const std::string& key,
                                     const std::function<std::shared_ptr<const void>()>& make) const;

    std::size_t rowCount() const { return grid_.rowCount() - firstRow_; }
    std::size_t columnCount() const { return columns_.size(); }
    std::size_t lineOf(std::size_t row) const { return grid_.lineOf(firstRow_ + row); }
    std::vector<std::string> listNames() const;
    std::string_view headingOf(std::size_t column) const { return columns_[column].heading; }
    const ColumnFormat& formatOf(std::size_t column) const { return columns_[column].format; }
    bool hasColumn(std::string_view name) const;
    /// A name that no column has, or several, is an error. A name of digits that no column has is a number.
    std::size_t findColumn(std::string_view name) const;
    /// Counts from 1.
    std::size_t findColumn(std::int64_t number) const;

    std::string_view text(std::size_t row, std::size_t column) const { return grid_.cell(firstRow_ + row, column); }
    /// These two throw with the cause alone.
    Value number(std::size_t row, std::size_t column, const ColumnFormat& format) const;
    DateTime date(std::size_t row, std::size_t column, std::optional<DateOrder> order) const;
    std::optional<double> magnitude(std::size_t row, std::size_t column) const;

    /// Throws if a row is labelled as a total.
    void requireNoTotal() const;
    /// Throws if the file has one column, and an empty line among its values.
    void requireNoEmptyLine() const;
    [[noreturn]] void fail(std::size_t row, std::size_t column, std::string_view cause) const;

private:
    struct Dates {
        std::once_flag once;
        DateEvidence evidence;
    };
    struct Kept {
        std::mutex mutex;
        std::map<std::string, std::shared_ptr<const void>> byKey;
    };
    struct Column {
        std::string heading;
        std::string name;  ///< Without the notes.
        ColumnFormat format;
        std::optional<DecimalMark> mark = {};  ///< Nothing if the column can be read in two ways.
        /// Gathered when the first date is read, since most columns hold none.
        std::unique_ptr<Dates> dates = std::make_unique<Dates>();
    };

    void addColumn(std::string_view heading);
    void nameColumns();
    void checkRows();
    void chooseDecimalMarks(std::optional<char> separator);
    /// Letter case counts only among columns that differ in nothing else.
    std::vector<std::size_t> listColumnsCalled(std::string_view name) const;
    std::string explainMissing(std::string_view name) const;
    /// The row of the grid that an error about the columns names.
    std::size_t headerRow() const { return firstRow_ == 0 ? 0 : firstRow_ - 1; }
    [[noreturn]] void failAtGridRow(std::size_t row, std::string_view cause) const;

    std::string path_;
    bool isShared_;
    std::unique_ptr<Kept> kept_ = std::make_unique<Kept>();
    Grid grid_;
    std::size_t firstRow_ = 0;        ///< In the grid. Zero if there is no header.
    std::size_t firstEmptyLine_ = 0;  ///< Among the values of a single column. Zero if there is none.
    bool mayBeOneColumn_ = false;     ///< There is no header, and each row is like 1,5.
    Totals totals_;
    std::vector<Column> columns_;
    std::map<std::string, std::optional<std::size_t>, std::less<>> columnsByExactName_;  ///< Nothing for several.
    std::multimap<std::string, std::size_t, std::less<>> columnsByName_;                 ///< Simplified.
};

}  // namespace tickwork::csv
