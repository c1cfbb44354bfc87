#include "activity_reader.h"

#include <fmt/format.h>
#include <tickwork/config/dates.h>
#include <tickwork/config/error.h>

#include <array>
#include <fstream>

#include "number_text.h"

namespace tickwork::detail {
namespace {

/// Reads a cell and the comma or line end after it. Gives false if the file ends first.
bool readLogCell(std::streambuf& file, std::string& cell) {
    cell.clear();
    bool isQuoted = false;
    for (int c = file.sbumpc(); c != EOF; c = file.sbumpc()) {
        if (!isQuoted && (c == ',' || c == '\n')) return true;
        if (c != '"') {
            cell += static_cast<char>(c);
        } else if (isQuoted && file.sgetc() == '"') {
            cell += static_cast<char>(file.sbumpc());
        } else {
            isQuoted = !isQuoted;
        }
    }
    return false;
}

template <class Number>
Number parseLogNumber(std::string_view cell) {
    if (const auto number = parseNumberText<Number>(cell)) return *number;
    throw Error(fmt::format("'{:.100}' is not a number", cell));
}

double parseLogTime(std::string_view cell, std::optional<Picoseconds> startDate) {
    if (!startDate) return parseLogNumber<double>(cell);
    const std::optional<Picoseconds> date = takeDate(cell);
    if (!date) throw Error(fmt::format("'{:.100}' is not a date", cell));
    return toExactSeconds(*date - *startDate);
}

}  // namespace

void readActivityLog(const std::string& path, std::optional<Picoseconds> startDate,
                     const std::function<void(const LoggedActivity&)>& take) try {
    std::ifstream file{path, std::ios::binary};
    std::string unit, requested, started, ended;
    if (!std::getline(file, unit)) throw Error("it has no header");
    LoggedActivity row;
    const std::array cells{&row.caseName, &row.resource, &unit, &requested, &started, &ended, &row.outcome};
    const auto parseIfAny = [&](const std::string& cell) {
        return cell.empty() ? std::nullopt : std::optional{parseLogTime(cell, startDate)};
    };
    while (file.peek() != EOF) {
        for (std::string* cell : cells) {
            if (!readLogCell(*file.rdbuf(), *cell)) throw Error("its last row is cut off");
        }
        row.unit = unit.empty() ? 0 : parseLogNumber<int>(unit);
        row.requested = parseLogTime(requested, startDate);
        row.started = parseIfAny(started);
        row.ended = parseIfAny(ended);
        take(row);
    }
} catch (const Error& error) {
    throw Error(
        fmt::format("cannot read the activity log '{}': {}; remove it, and do its run again", path, error.what()));
}

}  // namespace tickwork::detail
