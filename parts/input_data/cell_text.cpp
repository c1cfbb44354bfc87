#include "input_data/cell_text.h"

#include <boost/algorithm/string/replace.hpp>

namespace tickwork::csv {

bool isAmong(std::string_view word, std::string_view words) {
    for (; !words.empty(); skipAny(words, " ")) {
        if (takeWhile(words, [](char c) { return c != ' '; }) == word) return true;
    }
    return false;
}

std::string withPlainSigns(std::string_view text) {
    std::string plain{text};
    if (std::ranges::all_of(text, [](char c) { return static_cast<unsigned char>(c) < 0x80; })) return plain;
    for (const char* space : {"\u00A0", "\u202F", "\u2009"}) boost::replace_all(plain, space, " ");
    for (const char* dash : {"\u2212", "\u2013", "\u2014", "\u2011"}) boost::replace_all(plain, dash, "-");
    return plain;
}

std::string simplify(std::string_view text) {
    std::string simple = withPlainSigns(text);
    for (char& c : simple) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
    return simple;
}

}  // namespace tickwork::csv
