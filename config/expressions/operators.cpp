#include "expressions/operators.h"

#include "ini_limits.h"
#include "patterns/pattern_set.h"
#include "text.h"
#include "values/numbers.h"
#include "values/products.h"

#include <cmath>
#include <limits>

namespace tickwork::ini {
namespace {

using Operand = const Value&;

bool areBoth(Value::Type type, Operand left, Operand right) { return left.type() == type && right.type() == type; }

[[noreturn]] void failOperation(Operand left, std::string_view symbol, Operand right, std::string_view cause) {
    fail("{} {} {}: {}", excerpt(left.str()), symbol, excerpt(right.str()), cause);
}

void requireArithmetic(Operand left, std::string_view symbol, Operand right) {
    if (!left.isNumber() || !right.isNumber()) {
        failOperation(left, symbol, right,
                      symbol == "+" ? "this needs two numbers or two strings" : "this needs two numbers");
    }
    if (left.unit().isLogarithmic() || right.unit().isLogarithmic()) {
        failOperation(left, symbol, right, "a logarithmic unit allows no arithmetic");
    }
}

void requireSameMeasure(Operand left, std::string_view symbol, Operand right) {
    if (!left.unit().convertsTo(right.unit())) failOperation(left, symbol, right, "the units do not convert");
}

/// Two integers in the smaller of their units.
struct AlignedIntegers {
    Wide left;
    Wide right;
    Unit unit;
};

std::optional<AlignedIntegers> alignIntegers(Operand left, Operand right) {
    if (!areBoth(Value::Type::Integer, left, right)) return std::nullopt;
    const Unit unit = right.unit().info().size < left.unit().info().size ? right.unit() : left.unit();
    const auto a = convertExactly(left.toInteger(left.unit()), left.unit(), unit);
    const auto b = convertExactly(right.toInteger(right.unit()), right.unit(), unit);
    if (!a || !b) return std::nullopt;
    return AlignedIntegers{*a, *b, unit};
}

/// A time may outgrow 64 bits, since it stays exact in picoseconds; then this gives nothing.
std::optional<Value> integerResult(Wide number, Unit unit) {
    if (const auto narrowed = narrow(number)) return Value{*narrowed, unit};
    if (!unit.isTime()) fail("integer overflow: the result does not fit 64 bits");
    return std::nullopt;
}

std::optional<std::int64_t> wholeFactor(Operand value) {
    return value.type() == Value::Type::Integer ? value.toInteger() : asWhole(value.toDouble());
}

Value addOrSubtract(Operand left, std::string_view symbol, Operand right) {
    requireArithmetic(left, symbol, right);
    requireSameMeasure(left, symbol, right);
    const bool isSum = symbol.front() == '+';
    Wide exact = 0;
    const auto fits = [&](Wide a, Wide b) {
        return !(isSum ? __builtin_add_overflow(a, b, &exact) : __builtin_sub_overflow(a, b, &exact));
    };
    if (const auto both = alignIntegers(left, right); both && fits(both->left, both->right)) {
        if (auto result = integerResult(exact, both->unit)) return *result;
    }
    const double other = right.toDouble(left.unit());
    Value result{magnitude(left) + (isSum ? other : -other), left.unit()};
    if (!left.unit().isTime()) return result;
    const auto a = left.exactPicoseconds();
    const auto b = a ? right.exactPicoseconds() : std::nullopt;
    return a && b && fits(*a, *b) ? result.withPicoseconds(exact) : result;
}

Value subtract(Operand left, Operand right) { return addOrSubtract(left, "-", right); }

Value multiply(Operand left, Operand right) {
    requireArithmetic(left, "*", right);
    if (!left.unit().isNone() && !right.unit().isNone()) {
        if (auto product = multiplyQuantities(left, right)) return *product;
        failOperation(left, "*", right, "no unit is known for this product; dropUnit() gives a plain number");
    }
    Operand quantity = left.unit().isNone() ? right : left;
    Operand factor = left.unit().isNone() ? left : right;
    const Unit unit = quantity.unit();
    if (areBoth(Value::Type::Integer, left, right)) {
        if (auto result = integerResult(Wide{quantity.toInteger(unit)} * factor.toInteger(), unit)) return *result;
    }
    Value result{magnitude(quantity) * factor.toDouble(), unit};
    const auto whole = unit.isTime() ? wholeFactor(factor) : std::nullopt;
    const auto time = whole ? quantity.exactPicoseconds() : std::nullopt;
    const auto product = whole && time ? multiplyExactly(*time, *whole) : std::nullopt;
    return product ? result.withPicoseconds(*product) : result;
}

Value divide(Operand left, Operand right) {
    static_assert(std::numeric_limits<double>::is_iec559, "dividing by zero must give infinity or NaN");
    requireArithmetic(left, "/", right);
    if (!right.unit().isNone()) {
        if (left.unit().convertsTo(right.unit())) return {magnitude(left) / right.toDouble(left.unit())};
        if (auto quotient = divideQuantities(left, right)) return *quotient;
        failOperation(left, "/", right, "no unit is known for this quotient; dropUnit() gives a plain number");
    }
    Value result{magnitude(left) / right.toDouble(), left.unit()};
    const auto time = left.exactPicoseconds();
    const auto divisor = wholeFactor(right);
    return time && divisor && *divisor > 0 ? withQuotient(result, *time, *divisor) : result;
}

Value modulo(Operand left, Operand right) {
    requireArithmetic(left, "%", right);
    requireSameMeasure(left, "%", right);
    const auto both = alignIntegers(left, right);
    if (!both) failOperation(left, "%", right, "this needs two integers; fmod() takes doubles");
    if (both->right == 0) failOperation(left, "%", right, "division by zero");
    // The remainder is no larger than either side, and one of them fits.
    return {static_cast<std::int64_t>(both->left % both->right), both->unit};
}

Value power(Operand left, Operand right) {
    if (!areBoth(Value::Type::Integer, left, right)) return {std::pow(left.toDouble(), right.toDouble())};
    std::int64_t base = left.toInteger();
    std::int64_t exponent = right.toInteger();
    if (exponent < 0) failOperation(left, "^", right, "an integer has no negative power; write the base as a double");
    std::int64_t result = 1;
    for (; exponent > 0; exponent /= 2) {
        if ((exponent % 2 == 1 && __builtin_mul_overflow(result, base, &result)) ||
            (exponent > 1 && __builtin_mul_overflow(base, base, &base))) {
            failOperation(left, "^", right, "integer overflow");
        }
    }
    return {result};
}

std::int64_t bitsOf(Operand value) {
    if (value.type() != Value::Type::Integer) fail("a bit operation needs integers, not {}", excerpt(value.str()));
    return value.toInteger();
}

std::int64_t shiftCount(Operand value) {
    const std::int64_t count = bitsOf(value);
    if (count < 0) fail("cannot shift by {} bits", count);
    return std::min<std::int64_t>(count, 64);
}

Value shiftLeft(Operand left, Operand right) {
    const auto result = narrow(Wide{bitsOf(left)} << shiftCount(right));
    if (!result) failOperation(left, "<<", right, "integer overflow");
    return {*result};
}

Value shiftRight(Operand left, Operand right) {
    return {static_cast<std::int64_t>(Wide{bitsOf(left)} >> shiftCount(right))};
}

Value threeWay(Operand left, Operand right) {
    const std::partial_ordering order = compare(left, right);
    if (order == std::partial_ordering::unordered) return {std::numeric_limits<double>::quiet_NaN()};
    if (std::is_eq(order)) return {0.0};
    return {std::is_lt(order) ? -1.0 : 1.0};
}

Value matchPattern(Operand left, Operand right) {
    return Value{PatternSet{right.toString()}.matchesAny(left.toString())};
}

Value isEqual(Operand left, Operand right) { return Value{std::is_eq(compare(left, right))}; }

// Longer symbols come before their prefixes.
constexpr BinaryOperator binaryOperators[] = {
    {"||", 1, nullptr},
    {"&&", 2, nullptr},
    {"==", 3, isEqual},
    {"!=", 3, [](Operand a, Operand b) { return Value{std::is_neq(compare(a, b))}; }},
    {"<=>", 5, threeWay},
    {"=~", 6, matchPattern},
    {"=", 3, isEqual},
    {"<<", 9, shiftLeft},
    {">>", 9, shiftRight},
    {"<=", 4, [](Operand a, Operand b) { return Value{std::is_lteq(compare(a, b))}; }},
    {">=", 4, [](Operand a, Operand b) { return Value{std::is_gteq(compare(a, b))}; }},
    {"<", 4, [](Operand a, Operand b) { return Value{std::is_lt(compare(a, b))}; }},
    {">", 4, [](Operand a, Operand b) { return Value{std::is_gt(compare(a, b))}; }},
    {"|", 7, [](Operand a, Operand b) { return Value{bitsOf(a) | bitsOf(b)}; }},
    {"&", 8, [](Operand a, Operand b) { return Value{bitsOf(a) & bitsOf(b)}; }},
    {"+", 10, add},
    {"-", 10, subtract},
    {"*", 11, multiply},
    {"/", 11, divide},
    {"%", 11, modulo},
    {"^", 12, power},
};

}  // namespace

const BinaryOperator* findBinaryOperator(std::string_view text) {
    if (text.empty()) return nullptr;
    for (const BinaryOperator& candidate : binaryOperators) {
        if (candidate.symbol.front() == text.front() && text.starts_with(candidate.symbol)) return &candidate;
    }
    return nullptr;
}

Value add(const Value& left, const Value& right) {
    if (areBoth(Value::Type::String, left, right)) return computedString(left.toString() + right.toString());
    return addOrSubtract(left, "+", right);
}

Value negate(const Value& value) {
    if (value.type() == Value::Type::Integer) {
        if (auto result = integerResult(-Wide{value.toInteger(value.unit())}, value.unit())) return *result;
    }
    Value result{-magnitude(value), value.unit()};
    const auto time = value.exactPicoseconds();
    const auto negated = time ? multiplyExactly(*time, -1) : std::nullopt;
    return negated ? result.withPicoseconds(*negated) : result;
}

Value complement(const Value& value) { return {~bitsOf(value)}; }

Value elementOf(const Value& list, const Value& index) {
    const std::span<const Value> items = list.toList();
    const std::int64_t position = index.toInteger();
    if (position < 0 || position >= std::ssize(items)) {
        fail("there is no element {} in {}, whose size is {}", position, excerpt(list.str()), items.size());
    }
    return items[static_cast<std::size_t>(position)];
}

std::partial_ordering compare(const Value& left, const Value& right) {
    if (areBoth(Value::Type::String, left, right)) return left.toString() <=> right.toString();
    if (areBoth(Value::Type::Bool, left, right)) return left.toBool() <=> right.toBool();
    if (!left.isNumber() || !right.isNumber() || !left.unit().convertsTo(right.unit())) {
        fail("cannot compare {} with {}", excerpt(left.str()), excerpt(right.str()));
    }
    if (const auto both = alignIntegers(left, right)) return both->left <=> both->right;
    const auto a = left.exactPicoseconds();
    const auto b = right.exactPicoseconds();
    if (a && b) return *a <=> *b;
    return magnitude(left) <=> right.toDouble(left.unit());
}

Value computedString(std::string text) {
    if (text.size() > limits::computedStringBytes) {
        fail("a computed string is longer than the limit of {} bytes", limits::computedStringBytes);
    }
    return Value{std::move(text)};
}

}  // namespace tickwork::ini
