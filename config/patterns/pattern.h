#pragma once

#include <bitset>
#include <cstdint>
#include <limits>
#include <string_view>
#include <vector>

namespace tickwork::ini {

using CharacterSet = std::bitset<256>;

/// A parsed pattern.
struct Pattern {
    static constexpr std::uint64_t unbounded = std::numeric_limits<std::uint64_t>::max();

    enum class Kind : std::uint8_t { Literal, OneOf, Number, Star, DoubleStar };

    struct Element {
        Kind kind;
        char literal = 0;
        std::uint32_t set = 0;  ///< For OneOf, an index into `sets`.
        std::uint64_t low = 0;
        std::uint64_t high = unbounded;
    };

    /// Throws Error for an unclosed `{` and for a text past the limit.
    explicit Pattern(std::string_view text);

    std::vector<Element> elements;
    std::vector<CharacterSet> sets;
};

bool hasWildcards(std::string_view text);

/// True if `wide` matches whatever `narrow` does, as far as examples from both ends of its ranges show.
bool covers(std::string_view wide, std::string_view narrow);

}  // namespace tickwork::ini
