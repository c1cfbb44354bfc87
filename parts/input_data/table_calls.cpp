#include "input_data/table_calls.h"

#include <algorithm>
#include <cmath>

#include "input_data/cell_dates.h"
#include "input_data/column_notes.h"

namespace tickwork::csv {
namespace {

const Option dateOrderOption{
    {.name = "date-order",
     .type = OptionType::String,
     .doc = "How tables and rosters write a date such as 01/02/2027: dmy, mdy or ymd. It is needed only where no date "
            "of the column settles that."}};

}  // namespace

std::optional<DateOrder> readDateOrder(const Config& config) {
    const std::optional<std::string> text =
        config.isSetAnywhere(dateOrderOption) ? config.getString(dateOrderOption) : std::nullopt;
    const std::optional<DateOrder> order = text ? findDateOrder(*text) : std::nullopt;
    if (text && !order) config.find(dateOrderOption)->fail("the choices are dmy, mdy and ymd");
    return order;
}

std::string columnIn(const Value& argument) {
    return argument.isNumber() ? std::to_string(argument.toInteger()) : argument.toString();
}

TableOptions optionsFor(std::string_view column) {
    return combine(NotedName::parse(column).format.options,
                   NotedName::parse(column.substr(0, column.find(" + "))).format.options);
}

std::pair<std::string_view, std::string_view> splitDateAndTime(const Table& table, std::string_view column) {
    const std::size_t plus = column.find(" + ");
    if (plus == std::string_view::npos || table.hasColumn(NotedName::parse(column).name)) return {column, {}};
    return {column.substr(0, plus), column.substr(plus + 3)};
}

Table applySkipping(const Table& table, std::string_view column) {
    const auto [first, second] = splitDateAndTime(table, column);
    if (!NotedName::parse(first).format.skipsEmpty && !NotedName::parse(second).format.skipsEmpty) return table;
    return second.empty() ? table.withoutEmpty(first) : table.withoutEmpty(first).withoutEmpty(second);
}

int streamIn(std::span<const Value> rest) {
    if (rest.size() > 1) throw Error("only a stream's number may follow, as the last argument");
    return rest.empty() ? 0 : fromValue<int>(rest.front(), {});
}

std::vector<double> readFinite(const Table& table, const std::string& column, std::string_view unit) {
    std::vector<double> numbers = table.column<double>(column, unit);
    for (std::size_t i = 0; i < numbers.size(); ++i) {
        if (!std::isfinite(numbers[i])) table.row(i).fail(column, "the number must be finite");
    }
    return numbers;
}

std::vector<double> readAmounts(const Table& table, const std::string& column, Unit unit, std::string_view noun) {
    std::vector<double> amounts = readFinite(table, column, unit.isNone() ? "1" : unit.name());
    for (std::size_t i = 0; i < amounts.size(); ++i) {
        if (amounts[i] < 0) table.row(i).fail(column, fmt::format("a {} cannot be negative", noun));
    }
    if (std::ranges::max(amounts) == 0) table.row(0).fail(column, fmt::format("every {} from here on is zero", noun));
    return amounts;
}

std::vector<DateTime> readTimestamps(const Table& table, std::string_view column) {
    const auto [dates, times] = splitDateAndTime(table, column);
    std::vector<DateTime> timestamps = table.column<DateTime>(dates);
    if (times.empty()) return timestamps;
    const std::vector<std::string> cells = table.column<std::string>(times);
    for (std::size_t i = 0; i < cells.size(); ++i) {
        const std::optional<Duration> time = parseTimeOfDay(cells[i]);
        if (!time) table.row(i).fail(times, fmt::format("'{:.300}' is not a time of day, such as 08:30", cells[i]));
        timestamps[i] = DateTime{timestamps[i].date(), *time};
    }
    return timestamps;
}

}  // namespace tickwork::csv
