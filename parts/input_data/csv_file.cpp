#include "input_data/csv_file.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <tickwork/config/error.h>

#include <algorithm>

#include "input_data/cell_text.h"
#include "input_data/column_notes.h"
#include "input_data/csv_layout.h"

namespace tickwork::csv {
namespace {

constexpr std::size_t mostTableMebibytes = 256;
constexpr std::string_view remedyForTotal =
    "delete the row, or say which it is: add [last row is total] or [last row is data] to the column's name in the ini "
    "file, or set lastRow in the TableOptions";

bool isAllDigits(std::string_view text) { return !text.empty() && std::ranges::all_of(text, isDigit); }

bool isEachRowOneDecimal(const Grid& grid) {
    for (std::size_t row = 0; row < grid.rowCount(); ++row) {
        std::string_view whole = grid.cell(row, 0);
        take(whole, "-");
        if (grid.widthOf(row) > 2 || !isAllDigits(whole)) return false;
        if (grid.widthOf(row) == 2 && !isAllDigits(grid.cell(row, 1))) return false;
    }
    return true;
}

}  // namespace

File::File(std::string path, Layout layout, InputCache* cache) : path_(std::move(path)), isShared_(cache != nullptr) {
    const std::string bytes = readInputFile(path_, "table", mostTableMebibytes);
    if (cache != nullptr) cache->noteFile(path_, bytes);
    std::string_view content = bytes;
    if (content.find('\0') != std::string_view::npos) {
        throw Error(fmt::format("{}: the file is a workbook, UTF-16 or not text; save it as CSV in UTF-8", path_));
    }
    take(content, "\uFEFF");
    std::optional<char> separator = findSeparator(content, layout == Layout::Header);
    grid_ = Grid::split(content, separator.value_or(';'), path_);
    if (grid_.rowCount() == 0) throw Error(fmt::format("{}: the table is empty", path_));
    mayBeOneColumn_ = layout != Layout::Header && separator == ',' && isEachRowOneDecimal(grid_);
    if (mayBeOneColumn_ && layout == Layout::NoHeaderAndDecimalCommas) {
        separator.reset();
        grid_ = Grid::split(content, ';', path_);
    }
    if (layout == Layout::Header) firstRow_ = findHeader(grid_) + 1;
    if (rowCount() == 0) failAtGridRow(headerRow(), "the table is empty: no row follows this header");
    nameColumns();
    checkRows();
    chooseDecimalMarks(separator);
    totals_ = Totals::find(*this);
}

std::shared_ptr<const void> File::keep(const std::string& key,
                                       const std::function<std::shared_ptr<const void>()>& make) const {
    const std::lock_guard lock{kept_->mutex};
    std::shared_ptr<const void>& value = kept_->byKey[key];
    if (!value) value = make();
    return value;
}

void File::addColumn(std::string_view heading) {
    const std::size_t column = columns_.size();
    const NotedName noted = NotedName::parse(heading);
    columns_.push_back({std::string{heading}, std::string{noted.name}, noted.format});
    const auto call = [&](std::string_view name) {
        columnsByName_.emplace(simplify(name), column);
        if (const auto [known, isNew] = columnsByExactName_.emplace(name, column); !isNew) known->second.reset();
    };
    call(noted.name);
    if (noted.name != heading) call(heading);
}

void File::nameColumns() {
    if (firstRow_ > 0) {
        while (columnCount() < grid_.filledWidthOf(headerRow())) addColumn(grid_.cell(headerRow(), columnCount()));
        return;
    }
    for (std::size_t row = 0; row < grid_.rowCount(); ++row) {
        while (columnCount() < grid_.filledWidthOf(row)) addColumn(std::to_string(columnCount() + 1));
    }
}

void File::checkRows() {
    for (std::size_t row = headerRow() + 1; row < grid_.rowCount(); ++row) {
        if (columnCount() == 1 && firstEmptyLine_ == 0) firstEmptyLine_ = grid_.emptyLineAbove(row);
        if (firstRow_ == 0 || grid_.filledWidthOf(row) <= grid_.widthOf(headerRow())) continue;
        failAtGridRow(row,
                      fmt::format("the row has {} cells, but the header on line {} has {}; a cell that holds the "
                                  "separator, such as a decimal comma, needs quotes",
                                  grid_.filledWidthOf(row), grid_.lineOf(headerRow()), grid_.widthOf(headerRow())));
    }
}

void File::chooseDecimalMarks(std::optional<char> separator) {
    std::vector<MarkEvidence> evidence(columnCount());
    for (std::size_t row = firstRow_; row < grid_.rowCount(); ++row) {
        for (std::size_t column = 0; column < std::min(columnCount(), grid_.widthOf(row)); ++column) {
            if (!evidence[column].proven) evidence[column].add(grid_.cell(row, column));
        }
    }
    std::string provenMarks;
    for (const DecimalMark mark : {DecimalMark::Point, DecimalMark::Comma}) {
        if (std::ranges::count(evidence, mark, &MarkEvidence::proven) > 0) provenMarks += static_cast<char>(mark);
    }
    for (std::size_t column = 0; column < columnCount(); ++column) {
        columns_[column].mark = evidence[column].decide(separator, provenMarks);
    }
}

std::vector<std::string> File::listNames() const {
    std::vector<std::string> names;
    names.reserve(columns_.size());
    for (const Column& column : columns_) names.push_back(column.name);
    return names;
}

std::vector<std::size_t> File::listColumnsCalled(std::string_view name) const {
    std::vector<std::size_t> columns;
    for (auto [place, end] = columnsByName_.equal_range(simplify(name)); place != end; ++place) {
        columns.push_back(place->second);
    }
    const auto isExact = [&](std::size_t column) { return columns_[column].name == name || headingOf(column) == name; };
    if (std::ranges::any_of(columns, isExact)) std::erase_if(columns, std::not_fn(isExact));
    return columns;
}

bool File::hasColumn(std::string_view name) const {
    return columnsByExactName_.contains(name) || columnsByName_.contains(simplify(name));
}

std::size_t File::findColumn(std::string_view name) const {
    // A model that goes through the rows asks for every cell.
    const auto exact = columnsByExactName_.find(name);
    if (const auto column = exact != columnsByExactName_.end() ? exact->second : std::nullopt) return *column;

    const std::vector<std::size_t> columns = listColumnsCalled(name);
    if (columns.empty() && isAllDigits(name) && name.size() < 10) return findColumn(valueOfDigits(name));
    if (columns.empty()) failAtGridRow(headerRow(), explainMissing(name));
    if (columns.size() > 1) {
        failAtGridRow(headerRow(), fmt::format("columns {} and {} are both called '{}'; rename one, or give its number",
                                               columns[0] + 1, columns[1] + 1, name));
    }
    return columns.front();
}

std::size_t File::findColumn(std::int64_t number) const {
    if (number < 1 || number > std::ssize(columns_)) {
        failAtGridRow(headerRow(),
                      fmt::format("there is no column {}: the columns count from 1 to {}", number, columnCount()));
    }
    const auto column = static_cast<std::size_t>(number - 1);
    if (firstRow_ > 0 && looksLikeValue(headingOf(column))) {
        failAtGridRow(headerRow(),
                      fmt::format("'{0}' can be the name of column {1} or its first value; ask for the column as "
                                  "\"{0}\" or else as \"{1} [no header]\", for which C++ has TableOptions::hasHeader",
                                  headingOf(column), number));
    }
    return column;
}

std::string File::explainMissing(std::string_view name) const {
    const std::string missing = fmt::format("there is no column '{}'", name);
    for (std::size_t row = 0; firstRow_ > 0 && row < std::min(grid_.rowCount(), Grid::sampleRows); ++row) {
        for (std::size_t column = 0; column < grid_.widthOf(row); ++column) {
            if (NotedName::parse(grid_.cell(row, column)).name != name) continue;
            if (row < headerRow() && columnCount() == 1) {
                return fmt::format("column 1 ('{}'): '{:.300}' is not a number", name, headingOf(0));
            }
            return fmt::format("{} in this row, which was taken for the header; if line {} is the header, {}", missing,
                               grid_.lineOf(row),
                               row >= firstRow_ ? "delete the rows above it" : "it has too few cells");
        }
    }
    const std::vector<std::string> names = listNames();
    if (const std::string nearest = suggestNames(name, names); !nearest.empty()) return missing + nearest;
    if (firstRow_ > 0 && std::ranges::all_of(names, looksLikeValue)) {
        return missing + "; the first row must name the columns, unless one is asked for as in \"1 [no header]\"";
    }
    return fmt::format("{}; the columns are '{:.300}'", missing, fmt::to_string(fmt::join(names, "', '")));
}

Value File::number(std::size_t row, std::size_t column, const ColumnFormat& format) const {
    const std::string_view cell = text(row, column);
    if (row + 1 == rowCount() && !format.options.lastRow && std::ranges::count(totals_.summedColumns, column) > 0) {
        throw Error(fmt::format("{} is the sum of the numbers above it, so the row can be a total or data; {}", cell,
                                remedyForTotal));
    }
    if (mayBeOneColumn_ && column == 0 && !format.options.decimalMark) {
        throw Error(
            "rows such as 1,5 can be two columns, or one with a decimal comma; add [decimal point] to the column's "
            "name for the first reading, or [decimal comma] for the second");
    }
    return parseCellNumber(cell, columns_[column].mark, format);
}

DateTime File::date(std::size_t row, std::size_t column, std::optional<DateOrder> order) const {
    const std::string_view cell = text(row, column);
    const std::optional<WrittenDate> written = WrittenDate::parse(cell);
    if (!written && cell.empty()) throw Error(std::string{emptyCellCause});
    if (!written) throw Error(fmt::format("'{:.300}' is not a date, such as 2027-03-01 or 2027-03-01 08:30", cell));
    Dates& dates = *columns_[column].dates;
    std::call_once(dates.once, [&] {
        for (std::size_t each = 0; each < rowCount(); ++each) {
            if (const auto other = WrittenDate::parse(text(each, column))) dates.evidence.add(*other);
        }
    });
    return dates.evidence.read(*written, order);
}

std::optional<double> File::magnitude(std::size_t row, std::size_t column) const {
    const std::string_view cell = text(row, column);
    if (cell.find(':') == std::string_view::npos) {
        // A doubtful mark is taken to separate thousands.
        const DecimalMark unlike = cell.find(',') != std::string_view::npos ? DecimalMark::Point : DecimalMark::Comma;
        return findMagnitude(cell, columns_[column].mark.value_or(unlike));
    }
    const std::optional<Duration> time = parseClockDuration(cell, std::chrono::hours{1});
    // The first column's times are those of the day, which nobody adds up.
    return time && (column > 0 || columnCount() == 1) ? std::optional{time->toSeconds()} : std::nullopt;
}

void File::requireNoTotal() const {
    if (!totals_.labelledRow) return;
    const std::size_t row = *totals_.labelledRow;
    failAtGridRow(firstRow_ + row,
                  fmt::format("the row{} can be a total of the others, or data; {}",
                              text(row, 0).empty() ? " without a label" : fmt::format(" '{:.300}'", text(row, 0)),
                              row + 1 == rowCount() ? remedyForTotal : "delete it, or rename it if it is data"));
}

void File::requireNoEmptyLine() const {
    if (firstEmptyLine_ == 0) return;
    throw Error(
        fmt::format("{}:{}: column 1 ('{}'): {}", path_, firstEmptyLine_, columns_.front().name, emptyCellCause));
}

void File::fail(std::size_t row, std::size_t column, std::string_view cause) const {
    failAtGridRow(firstRow_ + row, fmt::format("column {} ('{}'): {}", column + 1, columns_[column].name, cause));
}

void File::failAtGridRow(std::size_t row, std::string_view cause) const {
    throw Error(fmt::format("{}:{}: {}", path_, grid_.lineOf(row), cause));
}

}  // namespace tickwork::csv
