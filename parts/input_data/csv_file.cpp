#include "input_data/csv_file.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <tickwork/config/error.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <locale>
#include <set>

#include "input_data/csv_layout.h"

namespace tickwork::detail {
namespace {

constexpr std::size_t mostTableMebibytes = 256;

std::string foldCase(std::string_view name) { return boost::to_lower_copy(std::string{name}, std::locale::classic()); }

bool namesTotal(std::string_view cell) {
    if (cell.ends_with(':')) cell.remove_suffix(1);
    constexpr std::string_view words[] = {"total", "totals", "grand total", "sum", "average", "mean"};
    return std::ranges::count(words, foldCase(cell)) > 0;
}

}  // namespace

CsvFile::CsvFile(std::string path, InputCache* cache) : path_(std::move(path)) {
    const std::string bytes = readInputFile(path_, "table", mostTableMebibytes);
    if (cache != nullptr) cache->noteFile(path_, bytes);
    std::string_view content = bytes;
    if (content.find('\0') != std::string_view::npos) {
        throw Error(fmt::format("{}: the file is a workbook, UTF-16 or not text; save it as CSV in UTF-8", path_));
    }
    if (constexpr std::string_view byteOrderMark = "\uFEFF"; content.starts_with(byteOrderMark)) {
        content.remove_prefix(byteOrderMark.size());
    }
    const std::optional<char> separator = findSeparator(content);
    grid_ = CsvGrid::split(content, separator.value_or(';'), path_);
    if (grid_.rowCount() == 0) throw Error(fmt::format("{}: the table is empty", path_));
    header_ = findHeader(grid_);
    if (rowCount() == 0) failAtGridRow(header_, "the table is empty: no row follows this header");
    nameColumns();
    checkRows();
    chooseDecimalMarks(separator);
}

/// Takes `delay`, `delay [ms]` or `delay (ms)`. Brackets that hold no known unit are part of the name.
CsvFile::Column CsvFile::parseHeading(std::string_view heading) {
    // Without the space, `patient(s)` would be a time.
    const std::string_view opener = heading.ends_with(']') ? "[" : " (";
    const std::size_t open = heading.rfind(opener);
    if ((heading.ends_with(']') || heading.ends_with(')')) && open != std::string_view::npos && open > 0) {
        const Unit unit{heading.substr(0, heading.size() - 1).substr(open + opener.size())};
        if (unit.isKnown()) return {std::string{heading.substr(0, heading.find_last_not_of(' ', open - 1) + 1)}, unit};
    }
    return {std::string{heading}};
}

void CsvFile::nameColumns() {
    for (std::size_t column = 0; column < grid_.filledWidthOf(header_); ++column) {
        const std::string_view heading = grid_.cell(header_, column);
        const std::string& name = columns_.emplace_back(parseHeading(heading)).name;
        const auto call = [&](std::string_view text) {
            columnsByName_.emplace(foldCase(text), column);
            if (const auto [known, isNew] = columnsByExactName_.emplace(text, column); !isNew) known->second.reset();
        };
        call(name);
        if (name != heading) call(heading);
    }
}

void CsvFile::checkRows() const {
    for (std::size_t row = header_ + 1; row < grid_.rowCount(); ++row) {
        if (columns_.size() == 1 && grid_.emptyLineAbove(row) != 0) {
            throw Error(fmt::format("{}:{}: column 1 ('{}'): the cell is empty; fill it in, or delete the row", path_,
                                    grid_.emptyLineAbove(row), columns_.front().name));
        }
        if (grid_.filledWidthOf(row) <= grid_.widthOf(header_)) continue;
        failAtGridRow(row, fmt::format("the row has {} cells, but the header on line {} has {}; a cell that holds the "
                                       "separator, such as a decimal comma, needs quotes",
                                       grid_.filledWidthOf(row), grid_.lineOf(header_), grid_.widthOf(header_)));
    }
    if (const std::size_t last = grid_.rowCount() - 1; rowCount() > 1 && namesTotal(grid_.cell(last, 0))) {
        failAtGridRow(last,
                      fmt::format("the last row, '{}', would count as data; delete it, or rename it if it is data",
                                  grid_.cell(last, 0)));
    }
}

/// A column's own numbers decide. Where they cannot, the separator and the other columns do.
void CsvFile::chooseDecimalMarks(std::optional<char> separator) {
    std::vector<std::optional<DecimalMark>> proven(columns_.size());
    std::set<DecimalMark> provenAnywhere;
    for (std::size_t row = header_ + 1; row < grid_.rowCount(); ++row) {
        for (std::size_t column = 0; column < std::min(columns_.size(), grid_.widthOf(row)); ++column) {
            if (proven[column]) continue;
            proven[column] = findDecimalMark(grid_.cell(row, column));
            if (const auto mark = proven[column]) provenAnywhere.insert(*mark);
        }
    }
    DecimalMark usual = separator == ';' ? DecimalMark::Comma : DecimalMark::Point;
    if (separator != ',' && provenAnywhere.size() == 1) usual = *provenAnywhere.begin();
    for (std::size_t column = 0; column < columns_.size(); ++column) {
        columns_[column].mark = proven[column].value_or(usual);
    }
}

std::vector<std::string> CsvFile::listNames() const {
    std::vector<std::string> names;
    names.reserve(columns_.size());
    for (const Column& column : columns_) names.push_back(column.name);
    return names;
}

std::vector<std::size_t> CsvFile::listColumnsCalled(std::string_view name) const {
    std::vector<std::size_t> columns;
    for (auto [place, end] = columnsByName_.equal_range(foldCase(name)); place != end; ++place) {
        columns.push_back(place->second);
    }
    const auto isExact = [&](std::size_t column) {
        return columns_[column].name == name || grid_.cell(header_, column) == name;
    };
    if (std::ranges::any_of(columns, isExact)) std::erase_if(columns, std::not_fn(isExact));
    return columns;
}

std::size_t CsvFile::findColumn(std::string_view name) const {
    // A model that goes through the rows asks for every cell.
    const auto exact = columnsByExactName_.find(name);
    if (const auto column = exact != columnsByExactName_.end() ? exact->second : std::nullopt) return *column;

    const std::vector<std::size_t> columns = listColumnsCalled(name);
    if (columns.empty()) failAtGridRow(header_, explainMissing(name));
    if (columns.size() > 1) {
        failAtGridRow(header_, fmt::format("columns {} and {} are both called '{}'; rename one", columns[0] + 1,
                                           columns[1] + 1, name));
    }
    return columns.front();
}

std::string CsvFile::explainMissing(std::string_view name) const {
    const std::string missing = fmt::format("there is no column '{}'", name);
    for (std::size_t row = 0; row < std::min(grid_.rowCount(), CsvGrid::sampleRows); ++row) {
        for (std::size_t column = 0; column < grid_.widthOf(row); ++column) {
            if (parseHeading(grid_.cell(row, column)).name != name) continue;
            if (row < header_ && columns_.size() == 1) {
                return fmt::format("column 1 ('{}'): '{:.300}' is not a number", name, grid_.cell(header_, 0));
            }
            return fmt::format("{} in this row, which was taken for the header; if line {} is the header, {}", missing,
                               grid_.lineOf(row), row > header_ ? "delete the rows above it" : "it has too few cells");
        }
    }
    const std::vector<std::string> names = listNames();
    if (const std::string nearest = suggestNames(name, names); !nearest.empty()) return missing + nearest;
    if (std::ranges::all_of(names, looksLikeNumber)) return missing + "; the first row must name the columns";
    return fmt::format("{}; the header has '{:.300}'", missing, fmt::to_string(fmt::join(names, "', '")));
}

void CsvFile::fail(std::size_t row, std::size_t column, std::string_view cause) const {
    failAtGridRow(header_ + 1 + row, fmt::format("column {} ('{}'): {}", column + 1, columns_[column].name, cause));
}

void CsvFile::failAtGridRow(std::size_t row, std::string_view cause) const {
    throw Error(fmt::format("{}:{}: {}", path_, grid_.lineOf(row), cause));
}

}  // namespace tickwork::detail
