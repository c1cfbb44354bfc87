#include "patterns/pattern.h"

#include "ini_limits.h"
#include "patterns/pattern_set.h"
#include "text.h"

namespace tickwork::ini {
namespace {

/// Takes `3..12` and the closing bracket, if that is what follows.
std::optional<Pattern::Element> takeNumberRange(std::string_view& text, std::string_view close) {
    std::string_view rest = text;
    const std::string_view low = takeWhile(rest, isDigit);
    if (!takePrefix(rest, "..")) return std::nullopt;
    const std::string_view high = takeWhile(rest, isDigit);
    if (!takePrefix(rest, close)) return std::nullopt;
    text = rest;
    return Pattern::Element{.kind = Pattern::Kind::Number,
                            .low = low.empty() ? 0 : parseCount(low).value_or(Pattern::unbounded),
                            .high = parseCount(high).value_or(Pattern::unbounded)};
}

/// Takes `^a-z0}`.
CharacterSet takeCharacterSet(std::string_view& text) {
    const bool isNegated = takePrefix(text, "^");
    const std::size_t close = text.find('}', 1);
    if (close == npos) fail("a '{{' in the pattern is not closed");
    CharacterSet set;
    for (std::size_t i = 0; i < close; ++i) {
        const std::size_t first = static_cast<unsigned char>(text[i]);
        if (i + 2 < close && text[i + 1] == '-') i += 2;
        for (std::size_t c = first; c <= static_cast<unsigned char>(text[i]); ++c) set.set(c);
    }
    text.remove_prefix(close + 1);
    return isNegated ? ~set : set;
}

std::string exampleOf(const Pattern& pattern, bool takesHighEnd) {
    std::string example;
    for (const Pattern::Element& element : pattern.elements) {
        switch (element.kind) {
            case Pattern::Kind::Literal:
                example += element.literal;
                break;
            case Pattern::Kind::Number:
                example += std::to_string(takesHighEnd ? element.high : element.low);
                break;
            case Pattern::Kind::Star:
                example += "\1\1";
                break;
            case Pattern::Kind::DoubleStar:
                example += "\1.\1";
                break;
            case Pattern::Kind::OneOf: {
                const CharacterSet& set = pattern.sets[element.set];
                std::size_t c = takesHighEnd ? set.size() - 1 : 0;
                for (std::size_t tried = 1; tried < set.size() && !set[c]; ++tried) c = takesHighEnd ? c - 1 : c + 1;
                example += static_cast<char>(c);
            }
        }
    }
    return example;
}

}  // namespace

Pattern::Pattern(std::string_view text) {
    if (text.size() > limits::patternBytes)
        fail("the pattern is longer than the limit of {} bytes", limits::patternBytes);
    elements.reserve(text.size());
    const auto addLiteral = [&](char c) { elements.push_back({.kind = Kind::Literal, .literal = c}); };
    while (!text.empty()) {
        const char c = text.front();
        text.remove_prefix(1);
        const auto range = c == '{' || c == '[' ? takeNumberRange(text, c == '{' ? "}" : "]") : std::nullopt;
        if (range) {
            if (c == '[') addLiteral('[');
            elements.push_back(*range);
            if (c == '[') addLiteral(']');
        } else if (c == '*') {
            const bool isDouble = !takeWhile(text, [](char next) { return next == '*'; }).empty();
            elements.push_back({.kind = isDouble ? Kind::DoubleStar : Kind::Star});
        } else if (c == '{' || c == '?') {
            elements.push_back({.kind = Kind::OneOf, .set = static_cast<std::uint32_t>(sets.size())});
            sets.push_back(c == '{' ? takeCharacterSet(text) : ~CharacterSet{}.set('.'));
        } else if (c == '\\' && !text.empty()) {
            addLiteral(text.front());
            text.remove_prefix(1);
        } else {
            addLiteral(c);
        }
    }
}

bool hasWildcards(std::string_view text) {
    for (const char c : text) {
        if (c == '*' || c == '?' || c == '{' || c == '\\') return true;
    }
    return text.find("..") != npos;
}

bool covers(std::string_view wide, std::string_view narrow) {
    const PatternSet matcher{wide};
    const Pattern pattern{narrow};
    return matcher.matchesAny(exampleOf(pattern, false)) && matcher.matchesAny(exampleOf(pattern, true));
}

}  // namespace tickwork::ini
