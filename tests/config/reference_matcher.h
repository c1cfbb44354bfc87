#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <map>
#include <string>
#include <string_view>
#include <utility>

namespace support {

/// The pattern rules as docs/reference.dox states them, read forwards and with no regard for speed. The pattern must be
/// valid.
class ReferenceMatcher {
public:
    bool matches(std::string_view pattern, std::string_view text) {
        const std::pair key{pattern.size(), text.size()};
        if (!known_.contains(key)) known_[key] = decide(pattern, text);
        return known_[key];
    }

private:
    static std::size_t countDigits(std::string_view text) {
        return std::min(text.find_first_not_of("0123456789"), text.size());
    }
    static std::uint64_t toNumber(std::string_view digits) {
        return std::strtoull(std::string{digits}.c_str(), nullptr, 10);
    }

    static bool isInSet(std::string_view set, unsigned char c) {
        while (!set.empty()) {
            const std::size_t last = set.size() >= 3 && set[1] == '-' ? 2 : 0;
            if (static_cast<unsigned char>(set[0]) <= c && c <= static_cast<unsigned char>(set[last])) return true;
            set.remove_prefix(last + 1);
        }
        return false;
    }

    bool decide(std::string_view pattern, std::string_view text) {
        if (pattern.empty()) return text.empty();
        if (pattern[0] == '*') {
            const bool isDouble = pattern.starts_with("**");
            return matches(pattern.substr(isDouble ? 2 : 1), text) ||
                   (!text.empty() && (isDouble || text[0] != '.') && matches(pattern, text.substr(1)));
        }
        if (text.empty()) return false;
        if (pattern[0] == '{' || pattern[0] == '[') {
            const bool isIndex = pattern[0] == '[';
            const std::string_view low = pattern.substr(1, countDigits(pattern.substr(1)));
            const std::string_view afterLow = pattern.substr(1 + low.size());
            const std::string_view high =
                afterLow.starts_with("..") ? afterLow.substr(2, countDigits(afterLow.substr(2))) : "";
            if (afterLow.starts_with("..") && afterLow.substr(2 + high.size()).starts_with(isIndex ? ']' : '}')) {
                if (isIndex && text[0] != '[') return false;
                text.remove_prefix(isIndex ? 1 : 0);
                const std::string_view digits = text.substr(0, countDigits(text));
                text.remove_prefix(digits.size());
                return !digits.empty() && toNumber(digits) >= toNumber(low) &&
                       (high.empty() || toNumber(digits) <= toNumber(high)) && (!isIndex || text.starts_with(']')) &&
                       matches(afterLow.substr(3 + high.size()), text.substr(isIndex ? 1 : 0));
            }
        }
        if (pattern[0] == '{') {
            const std::size_t start = pattern[1] == '^' ? 2 : 1;
            const std::size_t close = pattern.find('}', start + 1);
            return isInSet(pattern.substr(start, close - start), static_cast<unsigned char>(text[0])) == (start == 1) &&
                   matches(pattern.substr(close + 1), text.substr(1));
        }
        if (pattern[0] == '?') return text[0] != '.' && matches(pattern.substr(1), text.substr(1));
        if (pattern[0] == '\\' && pattern.size() > 1) pattern.remove_prefix(1);
        return pattern[0] == text[0] && matches(pattern.substr(1), text.substr(1));
    }

    std::map<std::pair<std::size_t, std::size_t>, bool> known_;
};

inline bool matchesByTheBook(std::string_view pattern, std::string_view text) {
    return ReferenceMatcher{}.matches(pattern, text);
}

}  // namespace support
