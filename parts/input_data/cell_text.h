#pragma once

#include <algorithm>
#include <string>
#include <string_view>

/// The small steps of scanning a cell. Each `take` function removes what it gives from the start of the text.
namespace tickwork::csv {

constexpr bool isDigit(char c) { return c >= '0' && c <= '9'; }
/// A lower-case letter, or a byte of a character outside ASCII.
constexpr bool isLetter(char c) { return (c >= 'a' && c <= 'z') || static_cast<unsigned char>(c) >= 0x80; }

inline std::string_view takeWhile(std::string_view& text, bool (*fits)(char)) {
    const std::string_view taken{text.begin(), std::ranges::find_if_not(text, fits)};
    text.remove_prefix(taken.size());
    return taken;
}

inline bool take(std::string_view& text, std::string_view prefix) {
    if (!text.starts_with(prefix)) return false;
    text.remove_prefix(prefix.size());
    return true;
}

inline void skipAny(std::string_view& text, std::string_view characters) {
    text.remove_prefix(std::min(text.find_first_not_of(characters), text.size()));
}

inline std::string_view trimSpaces(std::string_view text) {
    skipAny(text, " ");
    return text.substr(0, text.find_last_not_of(' ') + 1);
}

/// The value of at most nine digits.
constexpr int valueOfDigits(std::string_view digits) {
    int value = 0;
    for (const char digit : digits) value = value * 10 + (digit - '0');
    return value;
}

/// Whether `word` is one of the `words`, which spaces separate.
bool isAmong(std::string_view word, std::string_view words);
/// With a plain space for each no-break space, and a hyphen for each minus sign or dash.
std::string withPlainSigns(std::string_view text);
/// The same, and with the letters of ASCII in lower case.
std::string simplify(std::string_view text);

}  // namespace tickwork::csv
