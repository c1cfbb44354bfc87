#pragma once

#include <tickwork/config/value.h>

#include <optional>
#include <string_view>

/// Numbers as spreadsheets write them.
namespace tickwork::detail {

enum class DecimalMark : char { Point = '.', Comma = ',' };

/// The mark that the cell proves. Nothing for a text, a whole number, or one such as 1,234 that could be either.
std::optional<DecimalMark> findDecimalMark(std::string_view cell);
/// Takes a number with a unit, a percent sign or neither. One without a unit gets `unit`. Throws with the cause.
Value parseCellNumber(std::string_view cell, DecimalMark mark, Unit unit);
/// With either mark, and with no unit or a known one.
bool looksLikeNumber(std::string_view cell);

}  // namespace tickwork::detail
