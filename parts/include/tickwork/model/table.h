#pragma once

#include <tickwork/config/error.h>
#include <tickwork/model/param.h>

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace tickwork {

namespace detail {
class CsvFile;
}

/// A CSV file, read by column name. Immutable, cheap to copy and thread-safe.
///
/// A cell converts as a parameter does: to a bool, an integer, a double, a std::string or a Duration, and into the unit
/// that is asked for. Its own unit stands in the cell or in the header, as in `delay [ms]`. An error names the file,
/// the line and the column.
class Table {
public:
    class Row;

    /// Reads the file, unless a module of the same simulation has already.
    Table(const Module* reader, const std::string& path) : Table(getInputCache(*reader), path) {}
    Table(InputCache& cache, const std::string& path);
    /// Reads the file at every call, for use outside a simulation.
    static Table read(const std::string& path);

    /// The number of rows below the header. Never zero.
    std::size_t size() const;
    /// Without their units.
    std::vector<std::string> getColumnNames() const;
    bool hasColumn(std::string_view name) const;
    /// The unit in the header, or else that of the first cell.
    Unit getUnit(std::string_view column) const;

    template <ScalarValue T>
    std::vector<T> column(std::string_view name, std::string_view unit = {}) const {
        const std::size_t index = findColumn(name);
        const Unit wanted{unit};
        std::vector<T> values(size());
        for (std::size_t i = 0; i < values.size(); ++i) values[i] = convert<T>(i, index, wanted);
        return values;
    }
    /// Counts from 0. An index out of range is an error.
    Row row(std::size_t index) const;
    std::vector<Row> rows() const;

private:
    explicit Table(std::shared_ptr<const detail::CsvFile> file) : file_(std::move(file)) {}

    template <class T>
    T convert(std::size_t rowIndex, std::size_t columnIndex, Unit unit) const {
        try {
            if constexpr (std::same_as<T, std::string>) {
                return T{textAt(rowIndex, columnIndex)};
            } else if constexpr (std::same_as<T, bool>) {
                return truthAt(rowIndex, columnIndex);
            } else {
                if constexpr (std::same_as<T, Duration>) unit = Unit::seconds();
                return fromValue<T>(numberAt(rowIndex, columnIndex, unit), unit);
            }
        } catch (const Error& error) {
            failAt(rowIndex, columnIndex, error.what());
        }
    }
    std::size_t findColumn(std::string_view name) const;
    std::string_view textAt(std::size_t rowIndex, std::size_t columnIndex) const;
    bool truthAt(std::size_t rowIndex, std::size_t columnIndex) const;
    Value numberAt(std::size_t rowIndex, std::size_t columnIndex, Unit wanted) const;
    [[noreturn]] void failAt(std::size_t rowIndex, std::size_t columnIndex, std::string_view cause) const;

    std::shared_ptr<const detail::CsvFile> file_;
};

/// One row, which may outlive its Table.
class Table::Row {
public:
    /// An empty cell is an error, except as a string.
    template <ScalarValue T>
    T get(std::string_view column, std::string_view unit = {}) const {
        return table_.convert<T>(index_, table_.findColumn(column), Unit{unit});
    }
    bool isEmpty(std::string_view column) const { return table_.textAt(index_, table_.findColumn(column)).empty(); }
    /// Throws an Error that names the cell, for a value that the model cannot use.
    [[noreturn]] void fail(std::string_view column, std::string_view cause) const {
        table_.failAt(index_, table_.findColumn(column), cause);
    }

private:
    friend class Table;
    Row(Table table, std::size_t index) : table_(std::move(table)), index_(index) {}

    Table table_;
    std::size_t index_;
};

}  // namespace tickwork
