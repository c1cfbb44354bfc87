#pragma once

#include "ini_limits.h"
#include "text.h"

#include <string>
#include <string_view>

namespace tickwork::ini {

enum class Spelling {
    Braced,  ///< Only `${name}`, as in values.
    Either   ///< `$name` too, as in items, constraints and run filters.
};

/// For when the substitutions of one list or run add up to more than limits::totalBytes.
[[noreturn]] inline void throwTooMuchText() {
    fail("the variables add more text in all than the limit of {} MiB", limits::totalBytes / limits::mebibyte);
}

/// Replaces each reference to a variable by `lookUp(name)`.
std::string substitute(std::string_view text, Spelling spelling, const auto& lookUp) {
    std::string result;
    std::size_t pasted = 0;
    while (true) {
        result += takeWhile(text, [](char c) { return c != '$'; });
        if (!takePrefix(text, "$")) return result;
        const std::size_t sizeBefore = result.size();
        if (takePrefix(text, "{")) {
            const std::string_view name = takeWhile(text, [](char c) { return c != '}'; });
            if (!takePrefix(text, "}")) fail("a '${{' is not closed");
            result += lookUp(trim(name));
        } else if (spelling == Spelling::Either && !text.empty() && isNamePart(text.front())) {
            result += lookUp(takeWhile(text, isNamePart));
        } else {
            result += '$';
        }
        pasted += result.size() - sizeBefore;
        if (pasted > limits::computedStringBytes) {
            fail("the variables add more text than the limit of {} bytes", limits::computedStringBytes);
        }
    }
}

}  // namespace tickwork::ini
