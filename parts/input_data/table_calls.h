#pragma once

#include <tickwork/config/config.h>
#include <tickwork/model/table.h>

#include <span>
#include <string>
#include <utility>
#include <vector>

/// What `empirical`, `arrivals` and ArrivalReplay share: a column that the ini file names.
namespace tickwork::csv {

/// What the option `date-order` says.
std::optional<DateOrder> readDateOrder(const Config& config);
/// The text of a column argument, which is a name or a number.
std::string columnIn(const Value& argument);
/// What the notes after the column's name say about the whole table.
TableOptions optionsFor(std::string_view column);
/// Leaves out the rows with an empty cell, if the notes ask for that.
Table applySkipping(const Table& table, std::string_view column);
/// What follows a function's own arguments: nothing, or the number of a random stream.
int streamIn(std::span<const Value> rest);

std::vector<double> readFinite(const Table& table, const std::string& column, std::string_view unit);
/// Weights or rates, which `noun` names: none is negative, and not all are zero. Without a unit they are plain numbers.
std::vector<double> readAmounts(const Table& table, const std::string& column, Unit unit, std::string_view noun);
/// Reads one column of timestamps or, for "date + time", a column of dates and one of times of day.
std::vector<DateTime> readTimestamps(const Table& table, std::string_view column);
/// The column of dates and that of times in "date + time". The second is empty for any other name.
std::pair<std::string_view, std::string_view> splitDateAndTime(const Table& table, std::string_view column);

}  // namespace tickwork::csv
