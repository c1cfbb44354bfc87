#include "text.h"

#include <charconv>

namespace tickwork::ini {

std::vector<std::string_view> splitWords(std::string_view text, std::string_view separators) {
    const auto separates = [&](char c) { return isSpace(c) || separators.find(c) != npos; };
    std::vector<std::string_view> words;
    for (takeWhile(text, separates); !text.empty(); takeWhile(text, separates)) {
        words.push_back(takeWhile(text, [&](char c) { return !separates(c); }));
    }
    return words;
}

std::size_t findOutsideBrackets(std::string_view text, std::string_view wanted) {
    std::size_t depth = 0;
    for (std::size_t i = 0; i < text.size(); ++i) {
        const char c = text[i];
        if (depth == 0 && text.substr(i).starts_with(wanted)) return i;
        if (c == '(' || c == '[' || c == '{') ++depth;
        if ((c == ')' || c == ']' || c == '}') && depth > 0) --depth;
        if (c == '"' || c == '\'') i = findClosingQuote(text, i);
        if (i == npos) break;
    }
    return npos;
}

std::size_t findClosingQuote(std::string_view text, std::size_t open) {
    for (std::size_t i = open + 1; i < text.size(); ++i) {
        if (text[i] == text[open]) return i;
        if (text[i] == '\\') ++i;
    }
    return npos;
}

std::optional<std::size_t> parseCount(std::string_view digits) {
    std::size_t count = 0;
    const char* end = digits.data() + digits.size();
    const auto result = std::from_chars(digits.data(), end, count);
    return result.ec == std::errc{} && result.ptr == end ? std::optional{count} : std::nullopt;
}

std::string excerpt(std::string_view text) {
    constexpr std::size_t longest = 300;
    std::string shown;
    while (!text.empty()) {
        const char c = text.front();
        const bool continuesCharacter = (c & 0xC0) == 0x80;
        if (shown.size() >= longest + (continuesCharacter ? 3 : 0)) return shown + "...";
        text.remove_prefix(1);
        if (c == '\n') text = trimLeft(text);
        if (c == '\n' || c == '\t') {
            shown += ' ';
        } else if (isControl(c)) {
            shown += fmt::format("\\x{:02x}", static_cast<int>(c));
        } else {
            shown += c;
        }
    }
    return shown;
}

std::string describeLookalike(std::string_view text) {
    struct Lookalike {
        std::string_view character;
        std::string_view cure;
    };
    constexpr std::string_view space = "a no-break space; type a plain space";
    constexpr std::string_view quote = "a curly (smart) quote; type a plain \"";
    constexpr std::string_view dash = "a typographic dash; type a plain -";
    constexpr std::string_view micro = "a Greek mu; type u, as in 5us";
    static constexpr Lookalike lookalikes[] = {{"\u00A0", space},
                                               {"\u202F", space},
                                               {"\u2007", space},
                                               {"\u201C", quote},
                                               {"\u201D", quote},
                                               {"\u201E", quote},
                                               {"\u2018", quote},
                                               {"\u2019", quote},
                                               {"\u2010", dash},
                                               {"\u2011", dash},
                                               {"\u2013", dash},
                                               {"\u2014", dash},
                                               {"\u2212", dash},
                                               {"\u00B5", micro},
                                               {"\u03BC", micro},
                                               {"\u2009", "a thin space; type a plain space"},
                                               {"\u3000", "a full-width space; type a plain space"},
                                               {"\uFF1D", "a full-width equals sign; type a plain ="},
                                               {"\u2026", "an ellipsis character; type plain dots"},
                                               {"\u200B", "an invisible zero-width space; delete it"},
                                               {"\uFEFF", "an invisible byte order mark; delete it"}};
    for (takeWhile(text, isAscii); !text.empty(); takeWhile(text, isAscii)) {
        for (const Lookalike& lookalike : lookalikes) {
            if (text.starts_with(lookalike.character)) {
                return fmt::format("'{}' is {}", lookalike.character, lookalike.cure);
            }
        }
        text.remove_prefix(1);
    }
    return {};
}

void throwFormatted(fmt::string_view format, fmt::format_args arguments) {
    throw Error(fmt::vformat(format, arguments));
}

}  // namespace tickwork::ini
