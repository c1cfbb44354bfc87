#include <tickwork/config/input_cache.h>
#include <tickwork/model/table.h>

#include <boost/algorithm/string/predicate.hpp>
#include <filesystem>
#include <system_error>

#include "input_data/csv_file.h"

namespace tickwork {
namespace {

detail::CsvFile readCsvFile(InputCache& cache, const std::string& path) { return detail::CsvFile{path, &cache}; }

}  // namespace

Table::Table(InputCache& cache, const std::string& path) {
    // Two spellings of a path share one reading, and a spelling that is known costs no system call.
    *this = *cache.get<Table>(path, [&] {
        std::error_code missing;
        const std::filesystem::path canonical = std::filesystem::canonical(path, missing);
        return *cache.get<Table>(missing ? path : canonical.string(),
                                 [&] { return Table{cache.getShared<detail::CsvFile, readCsvFile>(path)}; });
    });
}

Table Table::read(const std::string& path) { return Table{std::make_shared<const detail::CsvFile>(path, nullptr)}; }

std::size_t Table::size() const { return file_->rowCount(); }

std::vector<std::string> Table::getColumnNames() const { return file_->listNames(); }

bool Table::hasColumn(std::string_view name) const { return file_->hasColumn(name); }

Unit Table::getUnit(std::string_view column) const {
    const std::size_t index = findColumn(column);
    if (!file_->unitInHeader(index).isNone()) return file_->unitInHeader(index);
    try {
        return file_->number(0, index).unit();
    } catch (const Error& error) {
        failAt(0, index, error.what());
    }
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

std::size_t Table::findColumn(std::string_view name) const { return file_->findColumn(name); }

std::string_view Table::textAt(std::size_t rowIndex, std::size_t columnIndex) const {
    return file_->text(rowIndex, columnIndex);
}

bool Table::truthAt(std::size_t rowIndex, std::size_t columnIndex) const {
    const std::string_view text = textAt(rowIndex, columnIndex);
    if (text == "1" || boost::iequals(text, "true") || boost::iequals(text, "yes")) return true;
    if (text == "0" || boost::iequals(text, "false") || boost::iequals(text, "no")) return false;
    throw Error(fmt::format("expected true, false, yes, no, 1 or 0, not '{:.300}'", text));
}

Value Table::numberAt(std::size_t rowIndex, std::size_t columnIndex, Unit wanted) const {
    Value number = file_->number(rowIndex, columnIndex);
    if (number.unit().isNone() && !wanted.isNone()) {
        throw Error(fmt::format("{} needs a unit such as {}, in the cell or in brackets after the column's name",
                                number.str(), wanted.name()));
    }
    return number;
}

void Table::failAt(std::size_t rowIndex, std::size_t columnIndex, std::string_view cause) const {
    file_->fail(rowIndex, columnIndex, cause);
}

}  // namespace tickwork
