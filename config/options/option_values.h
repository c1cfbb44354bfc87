#pragma once

#include "text.h"

#include <tickwork/config/entry.h>

#include <cstdint>
#include <string>

/// The value of an option's entry. Errors name the place.
namespace tickwork::ini {

/// Evaluates the entry outside any module, and gives `convert(value)`.
auto readValue(const Entry& entry, const auto& convert) {
    const Expression& expression = entry.expression();
    return blame(entry, [&] { return convert(expression.evaluate()); });
}

inline bool readBool(const Entry& entry) {
    return readValue(entry, [](const Value& value) { return value.toBool(); });
}

inline std::int64_t readInteger(const Entry& entry) {
    return readValue(entry, [](const Value& value) { return value.toInteger(); });
}

/// The text as it stands, unless it starts with a double quote, which makes it an expression.
std::string readString(const Entry& entry);

}  // namespace tickwork::ini
