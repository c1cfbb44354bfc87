#include <tickwork/config/input_cache.h>
#include <tickwork/embedding/simulation.h>
#include <tickwork/model/table.h>

#include <boost/algorithm/string/predicate.hpp>
#include <filesystem>
#include <system_error>

#include "input_data/column_notes.h"
#include "input_data/csv_file.h"
#include "input_data/table_calls.h"

namespace tickwork {
namespace {

csv::File::Layout layoutOf(const TableOptions& options) {
    using enum csv::File::Layout;
    return options.hasHeader ? Header : options.decimalMark == DecimalMark::Comma ? NoHeaderAndDecimalCommas : NoHeader;
}

/// The key is the layout's letter, and then the path.
csv::File readKeyedFile(InputCache& cache, const std::string& key) {
    return {key.substr(1), csv::File::Layout{key.front()}, &cache};
}

std::shared_ptr<const csv::File> readOnce(InputCache& cache, const std::string& path, csv::File::Layout layout) {
    // Two spellings of a path share one reading, and a spelling that is known costs no system call.
    using SharedFile = std::shared_ptr<const csv::File>;
    const auto keyOf = [layout](const std::string& spelling) { return static_cast<char>(layout) + spelling; };
    return *cache.get<SharedFile>(keyOf(path), [&] {
        std::error_code missing;
        const std::filesystem::path canonical = std::filesystem::canonical(path, missing);
        return *cache.get<SharedFile>(keyOf(missing ? path : canonical.string()),
                                      [&] { return cache.getShared<csv::File, readKeyedFile>(keyOf(path)); });
    });
}

}  // namespace

Table::Table(const Module* reader, const std::string& path, TableOptions options)
    : Table(getInputCache(*reader), path,
            csv::combine(options, {.dateOrder = csv::readDateOrder(reader->getSimulation()->getConfig())})) {}

Table::Table(InputCache& cache, const std::string& path, TableOptions options)
    : Table(readOnce(cache, path, layoutOf(options)), options) {}

Table Table::read(const std::string& path, TableOptions options) {
    return {std::make_shared<const csv::File>(path, layoutOf(options), nullptr), options};
}

Table::Table(std::shared_ptr<const csv::File> file, TableOptions options)
    : file_(std::move(file)), size_(file_->rowCount()), options_(options) {
    if (!options.lastRow) file_->requireNoTotal();
    if (options.lastRow == LastRow::Total && --size_ == 0) file_->fail(0, 0, "the table has no row but its total");
}

std::vector<std::string> Table::getColumnNames() const { return file_->listNames(); }

bool Table::hasColumn(std::string_view name) const { return file_->hasColumn(name); }

std::string_view Table::getHeading(ColumnKey column) const { return file_->headingOf(select(column).index); }

Unit Table::getUnit(ColumnKey column) const {
    const csv::Selection selection = select(column);
    if (!selection.format.unit.isNone()) return selection.format.unit.unit;
    std::size_t first = 0;
    while (first + 1 < size() && textAt(first, selection.index).empty()) ++first;
    try {
        return file_->number(rowInFile(first), selection.index, selection.format).unit();
    } catch (const Error& error) {
        failAt(first, selection.index, error.what());
    }
}

Table Table::withoutEmpty(ColumnKey column) const {
    const std::size_t columnIndex = select(column).index;
    std::vector<std::size_t> kept;
    for (std::size_t index = 0; index < size(); ++index) {
        if (!textAt(index, columnIndex).empty()) kept.push_back(rowInFile(index));
    }
    if (kept.empty()) failAt(0, columnIndex, "every cell of the column is empty");
    Table filled = *this;
    filled.size_ = kept.size();
    filled.keptRows_ = std::make_shared<const std::vector<std::size_t>>(std::move(kept));
    return filled;
}

Table::Row Table::row(std::size_t index) const {
    if (index >= size()) throw Error(fmt::format("there is no row {}: the table has rows 0 to {}", index, size() - 1));
    return {*this, index};
}

std::vector<Table::Row> Table::rows() const {
    std::vector<Row> all;
    all.reserve(size());
    for (std::size_t index = 0; index < size(); ++index) all.push_back({*this, index});
    return all;
}

csv::Selection Table::select(ColumnKey key) const {
    csv::NotedName asked = csv::NotedName::parse(key.name);
    if (asked.name != key.name && file_->hasColumn(key.name)) asked = {key.name};
    const std::size_t index = key.number ? file_->findColumn(*key.number) : file_->findColumn(asked.name);

    csv::ColumnFormat format = file_->formatOf(index);
    if (!asked.format.unit.isNone()) {
        if (!format.unit.isNone() && format.unit != asked.format.unit) {
            failAt(0, index,
                   fmt::format("'{}' gives the column another unit than its heading '{}' does", key.name,
                               file_->headingOf(index)));
        }
        format.unit = asked.format.unit;
    }
    if ((!asked.format.options.hasHeader && options_.hasHeader) ||
        (asked.format.options.lastRow && asked.format.options.lastRow != options_.lastRow)) {
        throw Error(
            fmt::format("a note in '{}' is about the whole table; give it to the Table as TableOptions", key.name));
    }
    format.isMinutesAndSeconds |= asked.format.isMinutesAndSeconds;
    format.skipsEmpty |= asked.format.skipsEmpty;
    format.options = csv::combine(asked.format.options, csv::combine(format.options, options_));
    return {index, format};
}

csv::Selection Table::select(ColumnKey key, std::string_view unit, bool isDuration) const {
    csv::Selection selection = select(key);
    if (!keptRows_ && !selection.format.skipsEmpty) file_->requireNoEmptyLine();
    csv::ColumnUnit& own = selection.format.unit;
    // "1" asks for plain numbers, and says that 30 % is to be 0.3.
    if (!unit.empty() && unit != "1") selection.wanted = csv::findUnit(unit).value_or(csv::ColumnUnit{Unit{unit}});
    if (isDuration) {
        if (own.isNone()) own = selection.wanted;
        selection.wanted = {Unit::seconds()};
    } else if (unit.empty() && !own.isNone() && key.name == file_->headingOf(selection.index)) {
        // The caller has spelt out the unit, and gets the numbers as they are written.
        selection.wanted = own;
        if (own.unit.isNone()) {
            failAt(
                0, selection.index,
                "30 in this column can be read as 30 or as 0.3; ask for the unit \"%\" for the first reading, or for "
                "the column by its name without the brackets for the second");
        }
    }
    return selection;
}

std::string_view Table::textAt(std::size_t index, std::size_t columnIndex) const {
    return file_->text(rowInFile(index), columnIndex);
}

bool Table::truthAt(std::size_t index, std::size_t columnIndex) const {
    const std::string_view text = textAt(index, columnIndex);
    if (text == "1" || boost::iequals(text, "true") || boost::iequals(text, "yes")) return true;
    if (text == "0" || boost::iequals(text, "false") || boost::iequals(text, "no")) return false;
    throw Error(fmt::format("expected true, false, yes, no, 1 or 0, not '{:.300}'", text));
}

DateTime Table::dateAt(std::size_t index, const csv::Selection& selection) const {
    return file_->date(rowInFile(index), selection.index, selection.format.options.dateOrder);
}

Value Table::numberAt(std::size_t index, const csv::Selection& selection) const {
    Value number = file_->number(rowInFile(index), selection.index, selection.format);
    const auto [unit, factor] = selection.wanted;
    if (number.unit().isNone() && !unit.isNone()) {
        throw Error(fmt::format("{} needs a unit such as {}, in the cell or in brackets after the column's name",
                                number.str(), unit.name()));
    }
    if (factor == 1) return number;
    // Fifteen digits take back the rounding of the two factors, so that 7 % is 7 again.
    return {Value::parseNumber(fmt::format("{:.15g}", number.toDouble(unit) / factor)).toDouble(), unit};
}

void Table::failAt(std::size_t index, std::size_t columnIndex, std::string_view cause) const {
    file_->fail(rowInFile(index), columnIndex, cause);
}

std::size_t Table::Row::getLine() const { return table_.file_->lineOf(table_.rowInFile(index_)); }

}  // namespace tickwork
