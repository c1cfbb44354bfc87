#include "input_data/cell_numbers.h"

#include <fmt/format.h>
#include <tickwork/config/error.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <string>

#include "input_data/cell_dates.h"
#include "input_data/cell_text.h"
#include "input_data/column_notes.h"

namespace tickwork::csv {
namespace {

constexpr std::size_t npos = std::string_view::npos;

bool isDigitOrMark(char c) { return isDigit(c) || c == '.' || c == ','; }

/// The digits and marks at the start, after any sign.
std::string_view digitsOf(std::string_view cell) {
    if (!cell.empty() && !isDigit(cell.front()))
        static_cast<void>(take(cell, "-") || take(cell, "+") || take(cell, "\u2212"));
    return takeWhile(cell, isDigitOrMark);
}

bool mayHaveThousands(std::string_view digits) {
    const std::size_t mark = digits.find_first_of(".,");
    return mark >= 1 && mark <= 3 && digits.size() == mark + 4 && digits.find_last_of(".,") == mark && digits[0] != '0';
}

[[noreturn]] void throwUnclearMark(std::string_view digits) {
    if (!mayHaveThousands(digits)) {
        throw Error(
            fmt::format("'{}' has a thousands separator, or another decimal mark than the rest of the column; add "
                        "[decimal point] or [decimal comma] to the column's name, or save it without separators",
                        digits));
    }
    const std::size_t mark = digits.size() - 4;
    const bool isPoint = digits[mark] == '.';
    throw Error(
        fmt::format("'{0}' can be {1}.{2} or, with a thousands separator, {1}{2}; add [decimal {3}] to the column's "
                    "name for the first reading, or [decimal {4}] for the second",
                    digits, digits.substr(0, mark), digits.substr(mark + 1), isPoint ? "point" : "comma",
                    isPoint ? "comma" : "point"));
}

/// Removes each separator that stands between a digit and a group of exactly three.
void removeThousandsSeparators(std::string& text, DecimalMark mark) {
    const std::string_view separators = mark == DecimalMark::Point ? ", '" : ". '";
    for (std::size_t at = 1; at + 3 < text.size() && text[at] != static_cast<char>(mark); ++at) {
        std::string_view rest = std::string_view{text}.substr(at + 1);
        if (separators.find(text[at]) == npos || !isDigit(text[at - 1]) || digitsOf(text).starts_with('0')) continue;
        if (takeWhile(rest, isDigit).size() == 3) text.erase(at, 1);
    }
}

Value toCellValue(Duration time, const ColumnFormat& format) {
    if (!format.unit.isNone()) Unit::seconds().requireConvertsTo(format.unit.unit);
    return Value::fromPicoseconds(time.ticks());
}

std::optional<Value> parseClock(std::string_view cell, const ColumnFormat& format) {
    using namespace std::chrono_literals;
    std::optional<Duration> time = parseClockDuration(cell, format.isMinutesAndSeconds ? 1min : 60min);
    const Unit unit = format.unit.unit;
    if (time && std::ranges::count(cell, ':') == 1 && !format.isMinutesAndSeconds && unit.isTime() &&
        unit != Unit{"h"}) {
        throw Error(
            fmt::format("'{}' in a column of {} can be hours and minutes, or minutes and seconds; put [h:mm] or [m:ss] "
                        "in place of the unit",
                        cell, unit.name()));
    }
    if (!time && cell.find(':') != npos) time = parseTimeOfDay(cell);
    return time ? std::optional{toCellValue(*time, format)} : std::nullopt;
}

/// Parsing the digits together with their unit keeps a time exact.
Value parseInUnit(std::string digits, ColumnUnit unit) {
    if (unit.factor == 1)
        return Value::parseNumber(unit.isNone() ? digits : digits.append(" ").append(unit.unit.name()));
    const bool isExactPercent = unit.factor == 0.01 && unit.unit.isNone() && digits.find_first_of("eEn") == npos;
    if (isExactPercent) return Value::parseNumber(digits.append("e-2"));
    return {Value::parseNumber(digits).toDouble() * unit.factor, unit.unit};
}

/// Takes a short number such as 12 or 0.5, which most cells hold. Nothing for any other text.
std::optional<Value> parsePlainNumber(std::string_view cell) {
    constexpr std::size_t longest = 18;
    const bool hasLeadingZero = cell.size() > 1 && cell[0] == '0' && cell[1] != '.';
    if (cell.size() > longest || !isDigit(cell.front()) || !isDigit(cell.back()) || hasLeadingZero) return std::nullopt;
    const char* const end = cell.data() + cell.size();
    if (std::int64_t whole = 0; std::from_chars(cell.data(), end, whole).ptr == end) return Value{whole, Unit{}};
    double number = 0;
    if (std::from_chars(cell.data(), end, number, std::chars_format::fixed).ptr != end) return std::nullopt;
    return Value{number, Unit{}};
}

}  // namespace

void MarkEvidence::add(std::string_view cell) {
    const std::string_view digits = digitsOf(cell);
    const std::size_t last = digits.find_last_of(".,");
    if (last == npos) {
        if (!digits.empty()) (digits.size() > 3 ? hasLargeWhole : hasSmallWhole) = true;
    } else if (mayHaveThousands(digits)) {
        doubtful = DecimalMark{digits[last]};
        hasTrailingZero = hasTrailingZero || digits.ends_with('0');
        allAreHundreds = allAreHundreds && digits.ends_with("00");
    } else if (last + 1 < digits.size() && digits.find(digits[last]) == last) {
        // A mark that comes twice belongs to a date, an address or millions.
        proven = DecimalMark{digits[last]};
    }
}

std::optional<DecimalMark> MarkEvidence::decide(std::optional<char> separator, std::string_view elsewhere) const {
    if (proven || !doubtful) return proven.value_or(DecimalMark::Point);
    // No format writes both 500 and 9.000 for nine.
    if (hasSmallWhole && hasTrailingZero) return std::nullopt;
    const bool isComma = doubtful == DecimalMark::Comma;
    if (elsewhere.find(isComma ? '.' : ',') != npos) return std::nullopt;
    if (!elsewhere.empty()) return doubtful;
    // Semicolons go with decimal commas, and all else with points. That is trusted only for numbers that are all
    // written alike, and that do not look like round thousands in a file whose separator tells nothing.
    const bool isUsual = isComma == (separator == ';');
    const bool looksRound = allAreHundreds && separator != ';' && separator != ',';
    return isUsual && (hasLargeWhole ? !hasTrailingZero : !hasSmallWhole && !looksRound) ? doubtful : std::nullopt;
}

Value parseCellNumber(std::string_view cell, std::optional<DecimalMark> mark, const ColumnFormat& format) {
    if (cell.empty()) throw Error(std::string{emptyCellCause});
    if (format.unit.isNone() &&
        (format.options.decimalMark ? format.options.decimalMark : mark) == DecimalMark::Point) {
        if (std::optional<Value> number = parsePlainNumber(cell)) return *number;
    }
    if (cell.front() == 'P' || cell.find(':') != npos) {
        if (std::optional<Value> time = parseClock(cell, format)) return *time;
    }
    std::string text = withPlainSigns(cell);
    if (format.options.decimalMark) {
        mark = format.options.decimalMark;
        removeThousandsSeparators(text, *mark);
    }
    const std::string_view digits = digitsOf(text);
    if (digits.find_first_of(!mark ? ".," : mark == DecimalMark::Comma ? "." : ",") != npos) throwUnclearMark(digits);
    if (mark == DecimalMark::Comma) std::ranges::replace(text, ',', '.');

    const auto end = static_cast<std::size_t>(digits.data() + digits.size() - text.data());
    if (!digits.empty() && end == text.size()) return parseInUnit(std::move(text), format.unit);
    const std::string_view suffix = trimSpaces(std::string_view{text}.substr(end));
    if (const auto time = std::ranges::any_of(suffix, isDigit) ? parseDurationInParts(cell) : std::nullopt) {
        return toCellValue(*time, format);
    }
    const auto own = digits.empty() ? std::nullopt : findUnit(suffix);
    Value number = own ? parseInUnit(text.substr(0, end), *own) : Value::parseNumber(text);
    if (std::isnan(number.toDouble(number.unit()))) throw Error("the cell holds NaN, which is no number");
    if (format.unit.isNone()) return number;
    if (!own && number.unit().isNone()) return parseInUnit(std::move(text), format.unit);
    number.unit().requireConvertsTo(format.unit.unit);
    return number;
}

std::optional<double> findMagnitude(std::string_view cell, DecimalMark mark) {
    std::string text = withPlainSigns(cell);
    removeThousandsSeparators(text, mark);
    std::ranges::replace(text, static_cast<char>(mark), '.');
    double number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    const bool isWhole = *end == '\0' || *end == '%' || *end == ' ' || isLetter(*end);
    return error == std::errc{} && isWhole && std::isfinite(number) ? std::optional{number} : std::nullopt;
}

bool looksLikeValue(std::string_view cell) {
    if (std::ranges::none_of(cell, isDigit)) return false;
    if (WrittenDate::parse(cell)) return true;
    if (digitsOf(cell).empty()) return false;
    try {
        const Unit unit =
            parseCellNumber(cell, cell.find(',') != npos ? DecimalMark::Comma : DecimalMark::Point, {}).unit();
        return unit.isNone() || unit.isKnown();
    } catch (const Error&) {
        return false;
    }
}

}  // namespace tickwork::csv
