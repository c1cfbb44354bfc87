#pragma once

#include <tickwork/config/error.h>
#include <tickwork/model/date_time.h>
#include <tickwork/model/param.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tickwork {

/// Which part of a date such as 01/02/03 comes first. A month's name or a leading year of four digits needs none.
enum class DateOrder : std::uint8_t { DayFirst, MonthFirst, YearFirst };
enum class DecimalMark : char { Point = '.', Comma = ',' };
enum class LastRow : std::uint8_t { Data, Total };

/// What a file cannot always tell by itself. Where one of these is left out and the file can be read in two ways, the
/// table is refused with both readings.
struct TableOptions {
    /// Without a header, the columns are called "1", "2" and so on.
    bool hasHeader = true;
    /// The default is the option `date-order`.
    std::optional<DateOrder> dateOrder = {};
    /// Once the mark is stated, the other mark, a space or an apostrophe may separate thousands.
    std::optional<DecimalMark> decimalMark = {};
    /// A total is left out. With either value, rows that are labelled "Total" further up count as data.
    std::optional<LastRow> lastRow = {};
};

/// A column's name, or its number, which counts from 1. Notes in brackets may follow the name, as in
/// "wait [min, skip empty]".
struct ColumnKey {
    // NOLINTBEGIN(google-explicit-constructor)
    template <std::convertible_to<std::string_view> Text>
    ColumnKey(const Text& text) : name(text) {}
    ColumnKey(std::integral auto place) : number(static_cast<std::int64_t>(place)) {}
    // NOLINTEND(google-explicit-constructor)

    std::string_view name;
    std::optional<std::int64_t> number;
};

namespace csv {

class File;

/// The unit of a column's bare numbers. A number n stands for n * factor in `unit`: "1/h" is Hz with 1 / 3600.
struct ColumnUnit {
    bool isNone() const { return unit.isNone() && factor == 1; }
    friend bool operator==(const ColumnUnit&, const ColumnUnit&) = default;

    Unit unit = {};
    double factor = 1;
};

/// What the header and the reader's notes say about a column.
struct ColumnFormat {
    ColumnUnit unit = {};
    bool isMinutesAndSeconds = false;  ///< 12:30 is twelve and a half minutes.
    bool skipsEmpty = false;
    TableOptions options = {};
};

/// One column, as one call reads it.
struct Selection {
    std::size_t index = 0;
    ColumnFormat format = {};
    ColumnUnit wanted = {};
};

/// The types of the columns that are kept with their file.
template <class T>
concept KeptValue = std::same_as<T, double> || std::same_as<T, int> || std::same_as<T, std::int64_t> ||
    std::same_as<T, Duration> || std::same_as<T, DateTime>;

}  // namespace csv

template <class T>
concept CellValue = ScalarValue<T> || std::same_as<T, DateTime>;

/// A CSV file, read by column. Immutable, cheap to copy and thread-safe.
///
/// A cell converts to a DateTime, or as a parameter does: to a bool, an integer, a double, a std::string or a Duration,
/// and into the unit that is asked for. Its own unit stands in the cell or in the header, as in `delay [ms]`. An error
/// names the file, the line and the column.
///
/// These make no difference: a byte order mark, the kind of line end, quotes, spaces around a cell, empty rows and the
/// letter case of a name. The separator is a comma, a semicolon or a tab, and is found from the first 200 rows. A title
/// is skipped if it fills fewer cells than the rows of data, or stands above a single column of values.
///
/// These are errors: a file without rows, a row with more cells than the header, a stray quote, UTF-16, more than
/// 256 MiB, and an empty row among the values of a single column, since that is how an empty cell is saved.
///
/// A duration may also be written as `0 days 01:30:00`, or as a time of day such as `4:30 PM`. A date may have the name
/// of a month, as in `15-MAR-27`, and a date with dots starts with the day. An offset from UTC is ignored, and mixed
/// offsets are refused. A column whose numbers all have three decimals needs no note on its decimal mark, if that mark
/// suits the separator.
class Table {
public:
    class Row;

    /// Reads the file, unless a module of the same simulation has already.
    Table(const Module* reader, const std::string& path, TableOptions options = {});
    Table(InputCache& cache, const std::string& path, TableOptions options = {});
    /// Reads the file at every call, for use outside a simulation.
    static Table read(const std::string& path, TableOptions options = {});

    /// The number of rows of data. Never zero.
    std::size_t size() const { return size_; }
    /// Without their units.
    std::vector<std::string> getColumnNames() const;
    bool hasColumn(std::string_view name) const;
    /// The column's cell in the header, as it is written there.
    std::string_view getHeading(ColumnKey column) const;
    /// The unit in the header or the notes, or else that of the first cell. A rate such as 1/h is in Hz.
    Unit getUnit(ColumnKey column) const;
    /// The same table without the rows in which that cell is empty. It is an error if none is left.
    Table withoutEmpty(ColumnKey column) const;

    /// `unit` is that of the result, such as "ms", "1/h" or "%". For a Duration it is that of bare numbers.
    /// A column of doubles, ints, Durations or DateTimes is converted once for all modules and runs, and then copied.
    template <CellValue T>
    std::vector<T> column(ColumnKey key, std::string_view unit = {}) const {
        if constexpr (csv::KeptValue<T>) {
            return copyKeptColumn<T>(key, unit);
        } else {
            return convertColumn<T>(key, unit);
        }
    }
    /// Counts from 0. An index out of range is an error.
    Row row(std::size_t index) const;
    std::vector<Row> rows() const;
    const TableOptions& getOptions() const { return options_; }

private:
    Table(std::shared_ptr<const csv::File> file, TableOptions options);

    template <csv::KeptValue T>
    std::vector<T> copyKeptColumn(ColumnKey key, std::string_view unit) const;
    template <class T>
    std::vector<T> convertColumn(ColumnKey key, std::string_view unit) const {
        const csv::Selection selection = select(key, unit, std::same_as<T, Duration>);
        const Table filled = selection.format.skipsEmpty ? withoutEmpty(key) : *this;
        std::vector<T> values(filled.size());
        for (std::size_t i = 0; i < values.size(); ++i) values[i] = filled.convert<T>(i, selection);
        return values;
    }
    template <class T>
    T convert(std::size_t index, const csv::Selection& selection) const {
        try {
            if constexpr (std::same_as<T, std::string>) {
                return T{textAt(index, selection.index)};
            } else if constexpr (std::same_as<T, bool>) {
                return truthAt(index, selection.index);
            } else if constexpr (std::same_as<T, DateTime>) {
                return dateAt(index, selection);
            } else {
                return fromValue<T>(numberAt(index, selection), selection.wanted.unit);
            }
        } catch (const Error& error) {
            failAt(index, selection.index, error.what());
        }
    }
    csv::Selection select(ColumnKey key) const;
    csv::Selection select(ColumnKey key, std::string_view unit, bool isDuration) const;
    std::size_t rowInFile(std::size_t index) const { return keptRows_ ? (*keptRows_)[index] : index; }
    std::string_view textAt(std::size_t index, std::size_t columnIndex) const;
    bool truthAt(std::size_t index, std::size_t columnIndex) const;
    DateTime dateAt(std::size_t index, const csv::Selection& selection) const;
    Value numberAt(std::size_t index, const csv::Selection& selection) const;
    [[noreturn]] void failAt(std::size_t index, std::size_t columnIndex, std::string_view cause) const;

    std::shared_ptr<const csv::File> file_;
    std::shared_ptr<const std::vector<std::size_t>> keptRows_;  ///< Null unless rows with empty cells were left out.
    std::size_t size_;
    TableOptions options_;
};

/// One row, which may outlive its Table.
class Table::Row {
public:
    /// An empty cell is an error, except as a string.
    template <CellValue T>
    T get(ColumnKey column, std::string_view unit = {}) const {
        return table_.convert<T>(index_, table_.select(column, unit, std::same_as<T, Duration>));
    }
    bool isEmpty(ColumnKey column) const { return table_.textAt(index_, table_.select(column).index).empty(); }
    /// Throws an Error that names the cell, for a value that the model cannot use.
    [[noreturn]] void fail(ColumnKey column, std::string_view cause) const {
        table_.failAt(index_, table_.select(column).index, cause);
    }
    /// Where the row starts in the file, counting from 1.
    std::size_t getLine() const;

private:
    friend class Table;
    Row(Table table, std::size_t index) : table_(std::move(table)), index_(index) {}

    Table table_;
    std::size_t index_;
};

}  // namespace tickwork
