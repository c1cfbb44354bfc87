#include "input_data/cell_numbers.h"

#include <fmt/format.h>
#include <tickwork/config/error.h>

#include <algorithm>
#include <cmath>
#include <string>

namespace tickwork::detail {
namespace {

bool isMark(char c) { return c == '.' || c == ','; }
bool isDigitOrMark(char c) { return (c >= '0' && c <= '9') || isMark(c); }

/// The digits and marks at the start, after any sign.
std::string_view digitsOf(std::string_view cell) {
    if (cell.starts_with('-') || cell.starts_with('+')) cell.remove_prefix(1);
    return {cell.begin(), std::find_if_not(cell.begin(), cell.end(), isDigitOrMark)};
}

}  // namespace

std::optional<DecimalMark> findDecimalMark(std::string_view cell) {
    const std::string_view digits = digitsOf(cell);
    const auto last = std::find_if(digits.rbegin(), digits.rend(), isMark);
    if (last == digits.rend() || last == digits.rbegin()) return std::nullopt;
    const char mark = *last;
    const auto decimals = static_cast<std::size_t>(last - digits.rbegin());
    const std::string_view whole = digits.substr(0, digits.size() - decimals - 1);
    if (whole.find(mark) != std::string_view::npos) return std::nullopt;  // A date, an address or millions.
    const bool mayBeThousands = decimals == 3 && !whole.empty() && whole.size() <= 3 && whole.front() != '0';
    return mayBeThousands ? std::nullopt : std::optional{DecimalMark{mark}};
}

Value parseCellNumber(std::string_view cell, DecimalMark mark, Unit unit) {
    if (cell.empty()) throw Error("the cell is empty");
    const bool usesComma = mark == DecimalMark::Comma;
    const std::string_view digits = digitsOf(cell);
    if (digits.find(usesComma ? '.' : ',') != std::string_view::npos) {
        throw Error(fmt::format(
            "'{}' has a {}, but this column's decimals are taken to follow a {}; save the numbers without thousands "
            "separators, and all with the same decimal mark",
            digits, usesComma ? "point" : "comma", usesComma ? "comma" : "point"));
    }
    std::string text{cell};
    if (usesComma) std::replace(text.begin(), text.end(), ',', '.');
    if (text.ends_with('%') && !digits.empty()) text.replace(text.find_last_not_of("% ") + 1, text.size(), "e-2");
    // Parsing the digits with their unit keeps a time exact.
    const auto parseWithUnit = [&] { return Value::parseNumber(text.append(1, ' ').append(unit.name())); };
    if (!unit.isNone() && !digits.empty() && digits.end() == cell.end()) return parseWithUnit();

    Value number = Value::parseNumber(text);
    if (std::isnan(number.toDouble(number.unit()))) throw Error("the cell holds NaN, which is no number");
    if (unit.isNone()) return number;
    if (number.unit().isNone()) return parseWithUnit();
    number.unit().requireConvertsTo(unit);
    return number;
}

bool looksLikeNumber(std::string_view cell) {
    if (digitsOf(cell).empty()) return false;
    try {
        const bool hasComma = cell.find(',') != std::string_view::npos;
        const Unit unit = parseCellNumber(cell, hasComma ? DecimalMark::Comma : DecimalMark::Point, {}).unit();
        return unit.isNone() || unit.isKnown();
    } catch (const Error&) {
        return false;
    }
}

}  // namespace tickwork::detail
