#pragma once

#include <tickwork/config/error.h>
#include <tickwork/config/value.h>
#include <tickwork/model/time.h>

#include <concepts>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace tickwork {

/// A value in the language of the ini file, evaluated in the module that owns the parameter.
struct Expr {
    std::string text;
};

/// A type that a single value of the ini file can be read as.
template <class T>
concept ScalarValue =
    std::integral<T> || std::same_as<T, double> || std::same_as<T, std::string> || std::same_as<T, Duration>;

namespace detail {

/// std::filesystem::path, whose header is too heavy for the models that do not use it.
template <class T>
concept PathValue = requires(const T& path) {
    path.lexically_normal();
};

template <class T>
struct ListTraits {
    using Item = T;
    using Leaf = T;
};
template <class T>
struct ListTraits<std::vector<T>> {
    using Item = T;
    using Leaf = typename ListTraits<T>::Leaf;
};
template <class T>
using ItemOf = typename ListTraits<T>::Item;
/// The innermost type of a list of lists. For a type that is no list, that type itself.
template <class T>
using LeafOf = typename ListTraits<T>::Leaf;
template <class T>
concept ListValue = !std::same_as<ItemOf<T>, T>;

[[noreturn]] void throwInElement(std::size_t index, const Error& error);
[[noreturn]] void throwIntegerOutOfRange(Ticks number, Ticks least, Ticks most);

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
    } else if constexpr (ListValue<T>) {
        std::vector<Value> items;
        items.reserve(value.size());
        for (const auto& item : value) items.push_back(toValue<ItemOf<T>>(item, unit));
        return Value::fromList(std::move(items));
    } else {
        static_assert(std::is_constructible_v<std::string, T>,
                      "an Assign takes a bool, a number, a string, a path, a Duration, a vector of those or "
                      "an Expr; read a Param by calling it");
        return Value{std::string{value}};
    }
}

}  // namespace detail

/// Converts to another integer type. A number that does not fit is an Error.
template <class To>
To narrowInteger(std::integral auto number) {
    constexpr To least = std::numeric_limits<To>::min();
    constexpr To most = std::numeric_limits<To>::max();
    if (Ticks{number} < least || Ticks{number} > most) detail::throwIntegerOutOfRange(number, least, most);
    return static_cast<To>(number);
}

/// Reads a value of the ini file as a ScalarValue, or as a vector of them. A number is converted to the unit.
template <class T>
T fromValue(const Value& value, Unit unit) {
    if constexpr (std::same_as<T, bool>) {
        return value.toBool();
    } else if constexpr (std::integral<T>) {
        return narrowInteger<T>(value.toInteger(unit));
    } else if constexpr (std::same_as<T, double>) {
        return value.toDouble(unit);
    } else if constexpr (std::same_as<T, Duration>) {
        return Duration::fromTicks(value.toPicoseconds());
    } else if constexpr (detail::ListValue<T>) {
        T items;
        for (const Value& item : value.toList()) {
            try {
                items.push_back(fromValue<detail::ItemOf<T>>(item, unit));
            } catch (const Error& error) {
                detail::throwInElement(items.size(), error);
            }
        }
        return items;
    } else {
        return value.toString();
    }
}

/// Passed to any form of `add`, fixes a parameter of the child, whatever the ini file says. A plain number is in the
/// parameter's own unit.
struct Assign {
    Assign(std::string_view parameter, Expr expression);
    template <class T>
    Assign(std::string_view parameter, const T& constant) : name(parameter), value(detail::toValue(constant)) {}

    std::string name;
    std::variant<Value, Expr> value;
    bool isDefault = false;  ///< If set, the value holds only where the ini file gives none.
};

/// Passes any number of Assigns to `add`, for when that number is not known at compile time.
struct AssignList {
    std::vector<Assign> assignments;
};

}  // namespace tickwork
