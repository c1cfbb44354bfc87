#pragma once

#include <tickwork/config/value.h>

#include <compare>
#include <string>
#include <string_view>

namespace tickwork::ini {

struct BinaryOperator {
    std::string_view symbol;
    int precedence;  ///< Higher binds tighter.
    /// Null for `&&` and `||`, which do not always evaluate their right side.
    Value (*apply)(const Value& left, const Value& right);
};

/// The longest operator that the text starts with, or null. A single `=` is among them.
const BinaryOperator* findBinaryOperator(std::string_view text);

Value add(const Value& left, const Value& right);
Value negate(const Value& value);
Value complement(const Value& value);
/// `list[index]`.
Value elementOf(const Value& list, const Value& index);
std::partial_ordering compare(const Value& left, const Value& right);

/// A string that an expression made. Refuses one that is past the limit.
Value computedString(std::string text);

}  // namespace tickwork::ini
