#include <tickwork/config/value.h>

#include "text.h"
#include "values/numbers.h"

#include <fmt/format.h>

#include <cmath>
#include <limits>

namespace tickwork {
namespace {

using ini::picosecondsPerSecond;

std::string toStringLiteral(std::string_view text) {
    constexpr std::string_view special = "\"\\\b\f\n\r\t";
    constexpr std::string_view escapes = "\"\\bfnrt";
    std::string literal = "\"";
    for (const char c : text) {
        if (const std::size_t index = special.find(c); index != ini::npos) {
            literal.append({'\\', escapes[index]});
        } else if (ini::isControl(c)) {
            literal += fmt::format("\\x{:02x}", static_cast<int>(c));
        } else {
            literal += c;
        }
    }
    return literal + '"';
}

std::string toListLiteral(std::span<const Value> items) {
    std::string literal = "[";
    for (const Value& item : items) literal.append(literal.size() > 1 ? ", " : "").append(item.str());
    return literal + ']';
}

std::string toExactSeconds(Picoseconds time) {
    const Picoseconds sign = time < 0 ? -1 : 1;
    std::string text = fmt::format("{}{}.{:012}", time < 0 ? "-" : "", time / picosecondsPerSecond * sign,
                                   time % picosecondsPerSecond * sign);
    text.erase(text.find_last_not_of('0') + 1);
    if (text.back() == '.') text.pop_back();
    return text + 's';
}

[[noreturn]] void throwWrongType(const Value& value, std::string_view wanted) {
    ini::fail("expected {}, not {}", wanted, ini::excerpt(value.str()));
}

}  // namespace

std::optional<ini::Wide> ini::convertExactly(std::int64_t number, Unit from, Unit to) {
    if (from == to) return number;
    const double fromSize = from.info().size;
    const double toSize = to.info().size;
    if (from.isLogarithmic() || to.isLogarithmic() || fromSize != std::floor(fromSize) ||
        toSize != std::floor(toSize)) {
        return std::nullopt;
    }
    const auto multiplier = static_cast<Wide>(fromSize);
    const auto divisor = static_cast<Wide>(toSize);
    if (multiplier % divisor == 0) return multiplyExactly(number, multiplier / divisor);
    const auto product = multiplyExactly(number, multiplier);
    return product && *product % divisor == 0 ? std::optional{*product / divisor} : std::nullopt;
}

Value ini::withQuotient(const Value& time, Wide dividend, Wide divisor) {
    Wide quotient = dividend / divisor;
    const Wide remainder = dividend % divisor;
    if (remainder > 0 && remainder >= divisor - remainder) ++quotient;
    if (remainder < 0 && -remainder > divisor + remainder) --quotient;
    return time.withPicoseconds(quotient, remainder == 0);
}

Value::Value(std::string text) : contents_(std::make_shared<const std::string>(std::move(text))), type_(Type::String) {}

Value Value::fromPicoseconds(Picoseconds time) {
    return Value{static_cast<double>(time) / picosecondsPerSecond, Unit::seconds()}.withPicoseconds(time);
}

Value Value::fromList(std::vector<Value> items) {
    Value list;
    list.contents_ = std::make_shared<const std::vector<Value>>(std::move(items));
    list.type_ = Type::List;
    return list;
}

bool Value::toBool() const {
    if (type_ != Type::Bool) throwWrongType(*this, "true or false");
    return integer_ != 0;
}

std::string Value::toString() const {
    if (type_ != Type::String) throwWrongType(*this, "a string in quotes");
    return *static_cast<const std::string*>(contents_.get());
}

std::span<const Value> Value::toList() const {
    if (type_ != Type::List) throwWrongType(*this, "a list in brackets, such as [1, 2]");
    return *static_cast<const std::vector<Value>*>(contents_.get());
}

void Value::requireNumberIn(Unit unit) const {
    if (!isNumber()) throwWrongType(*this, unit.isNone() ? "a number" : fmt::format("a number in {}", unit.name()));
    if (unit_.isNone() && !unit.isNone()) {
        // "infbps" would be a name.
        ini::fail("{0} needs a unit, as in {0}{1}{2}", str(), std::isfinite(toDouble()) ? "" : " ", unit.name());
    }
    unit_.requireConvertsTo(unit);
}

double Value::convertToDouble(Unit unit) const {
    if (type_ == Type::Integer && unit == unit_) return static_cast<double>(integer_);
    requireNumberIn(unit);
    return unit_.convert(type_ == Type::Integer ? static_cast<double>(integer_) : real_, unit);
}

std::int64_t Value::convertToInteger(Unit unit) const {
    const double converted = convertToDouble(unit);
    std::optional<ini::Wide> exact;
    if (type_ == Type::Integer) {
        exact = ini::convertExactly(integer_, unit_, unit);
    } else if (precision_ == Precision::Exact && unit.info().size >= ini::attosecondsPerPicosecond) {
        const Picoseconds size = static_cast<Picoseconds>(unit.info().size) / ini::attosecondsPerPicosecond;
        if (picoseconds_ % size == 0) exact = picoseconds_ / size;
    } else if (std::abs(converted) < 0x1p63 || converted == -0x1p63) {
        // 1.1kB is 1100B, although the product of the doubles is not quite.
        const double slack = unit == unit_ ? 0 : 2 * std::numeric_limits<double>::epsilon() * std::abs(converted);
        if (std::abs(converted - std::round(converted)) <= slack) exact = ini::asWhole(std::round(converted));
    }
    if (!exact && type_ == Type::Integer && (unit.isLogarithmic() || unit_.isLogarithmic())) {
        exact = ini::asWhole(converted);
    }
    if (const auto whole = exact ? ini::narrow(*exact) : std::nullopt) return *whole;
    if (std::abs(converted) >= 0x1p63) ini::fail("{} does not fit a 64-bit integer", str());
    ini::fail("{} is not a whole number{}{}; int() rounds down", str(), unit.isNone() ? "" : " of ", unit.name());
}

std::optional<Picoseconds> Value::exactPicoseconds() const {
    if (precision_ == Precision::Exact) return picoseconds_;
    if (type_ != Type::Integer || !unit_.isTime()) return std::nullopt;
    static const Unit picosecond{"ps"};
    return ini::convertExactly(integer_, unit_, picosecond);
}

Value Value::withPicoseconds(Picoseconds time, bool isExact) const {
    Value fixed = *this;
    fixed.picoseconds_ = time;
    fixed.precision_ = isExact ? Precision::Exact : Precision::Rounded;
    return fixed;
}

Picoseconds Value::convertToPicoseconds() const {
    if (!unit_.isTime()) requireNumberIn(Unit::seconds());
    if (const auto exact = exactPicoseconds()) return *exact;
    const double number = ini::magnitude(*this);
    if (std::isnan(number)) ini::fail("a time cannot be NaN");
    if (std::isinf(number)) ini::fail("a time cannot be infinite");

    const double size = unit_.info().size / ini::attosecondsPerPicosecond;
    if (std::abs(number) * size >= 0x1p126) ini::fail("{} is too long a time", str());
    if (size < 1) return static_cast<Picoseconds>(std::floor(number * size + 0.5));
    // Scaling the whole part as an integer keeps every digit that the double has.
    const double whole = std::trunc(number);
    return static_cast<Picoseconds>(whole) * static_cast<Picoseconds>(size) +
           static_cast<Picoseconds>(std::floor((number - whole) * size + 0.5));
}

std::string Value::str() const {
    if (type_ == Type::Bool) return integer_ != 0 ? "true" : "false";
    if (type_ == Type::String) return toStringLiteral(toString());
    if (type_ == Type::List) return toListLiteral(toList());
    if (type_ == Type::Integer) return fmt::format("{}{}", integer_, unit_.name());
    if (precision_ == Precision::Exact && unit_ == Unit::seconds()) return toExactSeconds(picoseconds_);
    const std::string_view gap = std::isfinite(real_) || unit_.isNone() ? "" : " ";
    return fmt::format("{}{}{}", std::isnan(real_) ? std::abs(real_) : real_, gap, unit_.name());
}

}  // namespace tickwork
