#pragma once

#include <tickwork/config/value.h>
#include <tickwork/model/time.h>

#include <concepts>
#include <string>
#include <string_view>
#include <utility>
#include <variant>

namespace tickwork {

/// A value in the language of the ini file, evaluated in the module that owns the parameter.
struct Expr {
    std::string text;
};

namespace detail {

[[noreturn]] void throwIntegerOutOfRange(const std::string& number, const std::string& least, const std::string& most);

template <class To>
To narrowInteger(std::integral auto number) {
    constexpr To least = std::numeric_limits<To>::min();
    constexpr To most = std::numeric_limits<To>::max();
    if (Ticks{number} < least || Ticks{number} > most) {
        throwIntegerOutOfRange(std::to_string(number), std::to_string(least), std::to_string(most));
    }
    return static_cast<To>(number);
}

template <class T>
Value toValue(const T& value, Unit unit = {}) {
    if constexpr (std::same_as<T, bool>) {
        return Value{value};
    } else if constexpr (std::integral<T>) {
        const bool fits = Ticks{value} <= std::numeric_limits<std::int64_t>::max();
        return fits ? Value{static_cast<std::int64_t>(value), unit} : Value{static_cast<double>(value), unit};
    } else if constexpr (std::floating_point<T>) {
        return {static_cast<double>(value), unit};
    } else if constexpr (std::convertible_to<T, Duration>) {
        return Value::fromPicoseconds(Duration{value}.ticks());
    } else {
        static_assert(std::is_constructible_v<std::string, T>,
                      "an Assign takes a bool, a number, a string, a Duration or an Expr; read a Param by calling it");
        return Value{std::string{value}};
    }
}

}  // namespace detail

/// Passed to any form of `add`, fixes a parameter of the child, whatever the ini file says. A plain number is in the
/// parameter's own unit.
struct Assign {
    Assign(std::string_view parameter, Expr expression) : name(parameter), value(std::move(expression)) {}
    template <class T>
    Assign(std::string_view parameter, const T& constant) : name(parameter), value(detail::toValue(constant)) {}

    std::string name;
    std::variant<Value, Expr> value;
};

}  // namespace tickwork
