#include "expressions/literals.h"

#include "expressions/operators.h"
#include "text.h"
#include "values/numbers.h"

#include <algorithm>
#include <charconv>
#include <limits>

namespace tickwork::ini {
namespace {

constexpr int mostWideDigits = 38;

/// A number as it was written: digits * 10^exponent, if it has few enough digits for that.
struct Decimal {
    double approximation = 0;
    std::optional<Wide> digits;
    int exponent = 0;
    bool looksIntegral = false;
};

bool isHexDigit(char c) { return isDigit(c) || (toLower(c) >= 'a' && toLower(c) <= 'f'); }

Wide powerOfTen(int exponent) {
    Wide power = 1;
    while (exponent-- > 0) power *= 10;
    return power;
}

std::optional<Wide> scaleUp(Wide digits, int exponent) {
    return exponent > mostWideDigits ? std::nullopt : multiplyExactly(digits, powerOfTen(exponent));
}

Decimal takeHexadecimal(std::string_view& text) {
    const std::string_view digits = takeWhile(text, isHexDigit);
    std::int64_t number = 0;
    if (std::from_chars(digits.data(), digits.data() + digits.size(), number, 16).ec != std::errc{}) {
        fail("0x{} is not a 64-bit integer", excerpt(digits));
    }
    return {.approximation = static_cast<double>(number), .digits = number, .looksIntegral = true};
}

int takeExponent(std::string_view& text) {
    constexpr std::size_t beyondAnyDouble = 100'000'000;
    std::string_view rest = text;
    if (!takePrefix(rest, "e") && !takePrefix(rest, "E")) return 0;
    const bool isNegative = !takePrefix(rest, "+") && takePrefix(rest, "-");
    const std::string_view digits = takeWhile(rest, isDigit);
    if (digits.empty()) return 0;
    text = rest;
    const auto size = static_cast<int>(std::min(parseCount(digits).value_or(beyondAnyDouble), beyondAnyDouble));
    return isNegative ? -size : size;
}

Decimal takeDecimal(std::string_view& text) {
    if (takePrefix(text, "inf")) return {.approximation = std::numeric_limits<double>::infinity(), .digits = {}};
    if (takePrefix(text, "nan")) return {.approximation = std::numeric_limits<double>::quiet_NaN(), .digits = {}};
    if (takePrefix(text, "0x") || takePrefix(text, "0X")) return takeHexadecimal(text);

    const char* start = text.data();
    const std::string_view whole = takeWhile(text, isDigit);
    std::string_view fraction;
    if (takePrefix(text, ".")) {
        fraction = takeWhile(text, isDigit);
        if (fraction.empty()) fail("a digit must follow the dot in '{}.'", excerpt(whole));
    }
    Decimal number;
    number.exponent = takeExponent(text);
    number.looksIntegral = text.data() == whole.data() + whole.size();
    if (std::from_chars(start, text.data(), number.approximation).ec != std::errc{}) {
        fail("{} is out of the range of a double", excerpt({start, text.data()}));
    }

    while (fraction.ends_with('0')) fraction.remove_suffix(1);
    number.exponent -= static_cast<int>(fraction.size());
    Wide digits = 0;
    for (const std::string_view part : {whole, fraction}) {
        for (const char digit : part) {
            if (__builtin_mul_overflow(digits, 10, &digits) || __builtin_add_overflow(digits, digit - '0', &digits)) {
                return number;
            }
        }
    }
    number.digits = digits;
    return number;
}

std::optional<std::int64_t> wholeValueOf(const Decimal& number) {
    if (!number.digits || number.exponent < -mostWideDigits) return std::nullopt;
    const Wide divisor = powerOfTen(-number.exponent);
    if (*number.digits % divisor != 0) return std::nullopt;
    const auto scaled = scaleUp(*number.digits / divisor, number.exponent);
    return scaled ? narrow(*scaled) : std::nullopt;
}

/// Works out the picoseconds from the digits, so that they never pass through a double.
Value withExactTime(const Value& time, const Decimal& number) {
    // Counted in seconds or else in attoseconds, every unit fits 64 bits, which divide much faster than 128.
    const detail::UnitInfo& unit = time.unit().info();
    auto factor = static_cast<std::int64_t>(unit.seconds >= 1 ? unit.seconds : unit.size);
    int exponent = number.exponent + (unit.seconds >= 1 ? 12 : -6);
    for (; factor % 10 == 0; factor /= 10) ++exponent;
    std::optional<Wide> scaled = number.digits ? multiplyExactly(*number.digits, factor) : std::nullopt;
    if (scaled) scaled = scaleUp(*scaled, exponent);
    if (!scaled || exponent < -mostWideDigits) return time;
    return withQuotient(time, *scaled, powerOfTen(-exponent));
}

/// Digits in the word belong to the unit in `5m2`, but start the next term in `1min30s` and `1min2.5s`.
Unit takeUnit(std::string_view& text) {
    if (text.empty() || !isLetter(text.front())) return {};
    std::string_view rest = text;
    const std::string_view word = takeWhile(rest, isNamePart);
    const bool isOneName = word.find('_') != npos || (isDigit(word.back()) && !rest.starts_with('.'));
    return Unit{takeWhile(text, isOneName ? isNamePart : isLetter)};
}

/// One number, with its unit if it has one.
Value takeTerm(std::string_view& text) {
    const char* start = text.data();
    const Decimal number = takeDecimal(text);
    const std::string_view written{start, text.data()};
    text = trimLeft(text);
    const Unit unit = takeUnit(text);
    if (unit.isNone() && !number.looksIntegral) return {number.approximation, unit};

    const auto whole = wholeValueOf(number);
    if (!whole && unit.isNone()) fail("{} does not fit a 64-bit integer", excerpt(written));
    const Value value = whole ? Value{*whole, unit} : Value{number.approximation, unit};
    return unit.isTime() ? withExactTime(value, number) : value;
}

bool startsWithDigits(std::string_view text) {
    takePrefix(text, ".");
    return !text.empty() && isDigit(text.front());
}

}  // namespace

bool startsWithNumber(std::string_view text) {
    if (startsWithDigits(text)) return true;
    const std::string_view word = takeWhile(text, isNamePart);
    return word == "inf" || word == "nan";
}

Value takeQuantity(std::string_view& text) {
    Value total = takeTerm(text);
    while (!total.unit().isNone() && startsWithDigits(text = trimLeft(text))) {
        const Value term = takeTerm(text);
        total.unit().requireConvertsTo(term.unit().isNone() ? total.unit() : term.unit());
        if (term.unit().isNone() || term.unit().info().size >= total.unit().info().size) {
            fail("{} cannot follow {}: each part of a quantity needs a smaller unit", excerpt(term.str()),
                 excerpt(total.str()));
        }
        total = add(term, total);
        const auto whole = total.type() == Value::Type::Double ? asWhole(magnitude(total)) : std::nullopt;
        if (whole && Value{*whole, total.unit()}.exactPicoseconds() == total.exactPicoseconds()) {
            total = Value{*whole, total.unit()};
        }
    }
    return total;
}

std::string takeString(std::string_view& text) {
    const std::size_t close = findClosingQuote(text, 0);
    if (close == npos) fail("the string {} has no closing quote", excerpt(text));
    const char quote = text.front();
    std::string_view rest = text.substr(1, close - 1);
    text.remove_prefix(close + 1);

    constexpr std::string_view escapes = "\\bfnrt";
    constexpr std::string_view meanings = "\\\b\f\n\r\t";
    std::string result;
    while (true) {
        result += takeWhile(rest, [](char c) { return c != '\\'; });
        if (rest.empty()) return result;
        const char escape = rest[1];
        rest.remove_prefix(2);
        if (const std::size_t index = escapes.find(escape); index != npos) {
            result += meanings[index];
        } else if (escape == quote) {
            result += quote;
        } else if (escape == 'x' && !rest.empty() && isHexDigit(rest.front())) {
            int code = 0;
            const char* end =
                std::from_chars(rest.data(), rest.data() + std::min<std::size_t>(2, rest.size()), code, 16).ptr;
            rest.remove_prefix(static_cast<std::size_t>(end - rest.data()));
            result += static_cast<char>(code);
        } else {
            fail(R"(\{} is no escape in a string; write \\ for a backslash)", excerpt({&escape, 1}));
        }
    }
}

}  // namespace tickwork::ini

tickwork::Value tickwork::Value::parseNumber(std::string_view text) {
    std::string_view rest = ini::trim(text);
    const bool isNegative = !ini::takePrefix(rest, "+") && ini::takePrefix(rest, "-");
    if (ini::startsWithNumber(rest)) {
        const Value number = ini::takeQuantity(rest);
        if (rest.empty()) return isNegative ? ini::negate(number) : number;
    }
    const std::string lookalike = ini::describeLookalike(text);
    ini::fail("\"{}\" is not a number{}{}", ini::excerpt(text), lookalike.empty() ? "" : "; ", lookalike);
}
