#pragma once

#include <tickwork/config/blame.h>
#include <tickwork/config/error.h>
#include <tickwork/config/format_text.h>

#include <fmt/format.h>

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// Small text tools. They know ASCII only, so that the locale never changes what a file means.
namespace tickwork::ini {

inline constexpr std::size_t npos = std::string_view::npos;

constexpr bool isDigit(char c) { return c >= '0' && c <= '9'; }
constexpr bool isLetter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
constexpr bool isNameStart(char c) { return isLetter(c) || c == '_'; }
constexpr bool isNamePart(char c) { return isNameStart(c) || isDigit(c); }
constexpr bool isSpace(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
constexpr bool isAscii(char c) { return static_cast<unsigned char>(c) < 128; }
constexpr bool isControl(char c) { return static_cast<unsigned char>(c) < ' ' || c == '\x7f'; }
constexpr char toLower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }
constexpr char toUpper(char c) { return c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c; }

/// Removes and returns the leading characters that pass the test.
constexpr std::string_view takeWhile(std::string_view& text, auto test) {
    std::size_t length = 0;
    while (length < text.size() && test(text[length])) ++length;
    const std::string_view taken = text.substr(0, length);
    text.remove_prefix(length);
    return taken;
}

/// Removes the prefix if it is there.
constexpr bool takePrefix(std::string_view& text, std::string_view prefix) {
    if (!text.starts_with(prefix)) return false;
    text.remove_prefix(prefix.size());
    return true;
}

constexpr std::string_view trimLeft(std::string_view text) {
    takeWhile(text, isSpace);
    return text;
}

constexpr std::string_view trimRight(std::string_view text) {
    while (!text.empty() && isSpace(text.back())) text.remove_suffix(1);
    return text;
}

constexpr std::string_view trim(std::string_view text) { return trimLeft(trimRight(text)); }

/// The non-empty stretches between white space and any of the further separators.
std::vector<std::string_view> splitWords(std::string_view text, std::string_view separators = {});
/// The first `wanted` that is outside quotes and brackets, or npos.
std::size_t findOutsideBrackets(std::string_view text, std::string_view wanted);
/// The position of the quote that closes the one at `open`, or npos. A backslash protects the next character.
std::size_t findClosingQuote(std::string_view text, std::size_t open);
/// Nothing unless the text is all digits and fits.
std::optional<std::size_t> parseCount(std::string_view digits);
/// Users' text made fit for a message: on one line, without control characters, and cut if it is very long.
std::string excerpt(std::string_view text);
/// Names the first character that word processors put in place of a plain one, and the cure. Empty if there is none.
std::string describeLookalike(std::string_view text);

[[noreturn]] void throwFormatted(fmt::string_view format, fmt::format_args arguments);

template <class... Arguments>
[[noreturn]] void fail(fmt::format_string<const Arguments&...> format, const Arguments&... arguments) {
    throwFormatted(detail::textOfFormat(format), fmt::make_format_args(arguments...));
}

using detail::blame;

}  // namespace tickwork::ini
