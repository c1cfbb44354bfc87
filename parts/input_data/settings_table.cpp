// Reads the table that `settings-file` names, and turns its cells into ini text.

#include <fmt/format.h>
#include <tickwork/config/dates.h>
#include <tickwork/config/error.h>
#include <tickwork/config/settings_table.h>

#include "input_data/cell_text.h"
#include "input_data/csv_file.h"

namespace tickwork::csv {
namespace {

/// Numbers and truth values may be written as a spreadsheet writes them. Any other cell is ini text already.
std::string readSettingCell(const File& file, std::size_t row, std::size_t column) try {
    const std::string_view cell = file.text(row, column);
    if (cell.empty()) throw Error("the cell is empty, but each setting needs a value for each variable");
    ColumnFormat format = file.formatOf(column);
    // In a design such as 10, 20, 30, 60, the last value is no total.
    format.options.lastRow = LastRow::Data;
    const bool isDate = WrittenDate::parse(cell).has_value();
    if (!format.unit.isNone() || (!isDate && looksLikeValue(cell))) return file.number(row, column, format).str();
    // The ini language would take 01/03/2027 for two divisions.
    if (std::string_view rest = cell; isDate && !takeDate(rest)) {
        throw Error(fmt::format("write the date '{}' with its year first, as in 2027-03-01", cell));
    }
    const std::string word = simplify(cell);
    return isAmong(word, "true false") ? word : std::string{cell};
} catch (const Error& error) {
    file.fail(row, column, error.what());
}

std::vector<SettingsColumn> readSettingsTable(const std::string& path) {
    const File file{path, File::Layout::Header, nullptr};
    std::vector<SettingsColumn> columns;
    for (std::string& name : file.listNames()) columns.push_back({std::move(name), {}});
    std::map<std::vector<std::string>, std::size_t> lineOfSetting;
    for (std::size_t row = 0; row < file.rowCount(); ++row) {
        std::vector<std::string> setting;
        for (std::size_t column = 0; column < columns.size(); ++column) {
            setting.push_back(readSettingCell(file, row, column));
            columns[column].values.push_back(setting.back());
        }
        // Results are named and grouped by the values of their variables, so two equal rows would be one setting.
        if (const auto [first, isNew] = lineOfSetting.emplace(std::move(setting), file.lineOf(row)); !isNew) {
            throw Error(
                fmt::format("{}:{}: this setting is on line {} too; delete one and use repeat for replications, or "
                            "add a column that numbers the rows",
                            path, file.lineOf(row), first->second));
        }
    }
    return columns;
}

const SettingsReader settingsReader{readSettingsTable};

}  // namespace
}  // namespace tickwork::csv
