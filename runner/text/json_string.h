#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <boost/locale/utf.hpp>
#include <string>
#include <string_view>

namespace tickwork::detail {

/// The text as a JSON string, in quotes. A byte that is not UTF-8 becomes U+FFFD. The JSON library would do the same,
/// but takes seconds to compile in each layer that includes it.
inline std::string jsonString(std::string_view text) {
    namespace utf = boost::locale::utf;
    const auto isPlain = [](char byte) { return byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\'; };
    std::string json;
    json.reserve(text.size() + 2);
    json += '"';
    while (!text.empty()) {
        // An animation passes millions of texts through here, and nearly all of their letters need no decoding.
        const auto plain = static_cast<std::size_t>(std::ranges::find_if_not(text, isPlain) - text.begin());
        json += text.substr(0, plain);
        text.remove_prefix(plain);
        if (text.empty()) break;
        const char* next = text.begin();
        const utf::code_point letter = utf::utf_traits<char>::decode(next, text.end());
        const std::size_t size = utf::is_valid_codepoint(letter) ? next - text.begin() : 1;
        if (letter == '"' || letter == '\\') json += '\\';
        if (letter < ' ') {
            json += fmt::format("\\u{:04x}", letter);
        } else {
            json += utf::is_valid_codepoint(letter) ? text.substr(0, size) : "\uFFFD";
        }
        text.remove_prefix(size);
    }
    json += '"';
    return json;
}

}  // namespace tickwork::detail
