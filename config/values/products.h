#pragma once

#include <tickwork/config/value.h>

#include <optional>

/// Arithmetic that changes the measure, such as data over a data rate. The operands are numbers in linear units. Each
/// function gives nothing if no known unit fits the result.
namespace tickwork::ini {

std::optional<Value> multiplyQuantities(const Value& left, const Value& right);
std::optional<Value> divideQuantities(const Value& dividend, const Value& divisor);

}  // namespace tickwork::ini
