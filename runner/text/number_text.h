#pragma once

#include <fmt/compile.h>
#include <tickwork/model/time.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>

// Numbers for result files, at the speed that vectors need. Each `put` returns the end of what it wrote.

namespace tickwork::detail {

/// No `put` writes more than this.
inline constexpr std::size_t longestNumberText = 48;

/// Writes `count` pairs of digits, with any zeros in front.
template <int count>
char* putDigitPairs(char* out, std::uint32_t value) {
    static constexpr auto pairs = [] {
        std::array<std::array<char, 2>, 100> all{};
        for (std::size_t i = 0; i < all.size(); ++i)
            all[i] = {static_cast<char>('0' + i / 10), static_cast<char>('0' + i % 10)};
        return all;
    }();
    if constexpr (count > 1) out = putDigitPairs<count - 1>(out, value / 100);
    return std::copy_n(pairs[value % 100].data(), 2, out);
}

inline char* putInteger(char* out, std::int64_t value) { return fmt::format_to(out, FMT_COMPILE("{}"), value); }

/// With `digits` significant digits, or for 0 with the fewest that read back exactly.
inline char* putNumber(char* out, double value, int digits = 0) {
    if (std::isnan(value)) [[unlikely]] {
        return std::copy_n("nan", 3, out);  // never "-nan"
    }
    if (digits != 0) return std::to_chars(out, out + longestNumberText, value, std::chars_format::general, digits).ptr;
    // Counts and lengths give the same text as integers, in a third of the time.
    if (value >= 1 && value < 1e15 && value == static_cast<double>(static_cast<std::int64_t>(value))) {
        return putInteger(out, static_cast<std::int64_t>(value));
    }
    return fmt::format_to(out, FMT_COMPILE("{}"), value);
}

/// Exact decimal seconds.
inline char* putTime(char* out, SimTime time) {
    if (time.ticks() < 0 || time.ticks() > std::numeric_limits<std::int64_t>::max()) [[unlikely]] {
        const std::string text = time.sinceEpoch().toDecimal();
        return std::copy(text.begin(), text.end(), out);
    }
    const auto ticks = static_cast<std::uint64_t>(time.ticks());
    out = putInteger(out, static_cast<std::int64_t>(ticks / ticksPerSecond));
    const std::uint64_t fraction = ticks % ticksPerSecond;
    if (fraction == 0) return out;
    *out++ = '.';
    out = putDigitPairs<3>(out, static_cast<std::uint32_t>(fraction / 1'000'000));
    if (const auto rest = static_cast<std::uint32_t>(fraction % 1'000'000); rest != 0)
        out = putDigitPairs<3>(out, rest);
    while (out[-1] == '0') --out;
    return out;
}

/// Gives nothing unless the whole text is a number that fits the type. An integer may have a base.
template <class Number>
std::optional<Number> parseNumberText(std::string_view text, auto... base) {
    Number number{};
    const auto [end, error] = std::from_chars(text.begin(), text.end(), number, base...);
    return error == std::errc{} && end == text.end() ? std::optional{number} : std::nullopt;
}

inline std::string numberText(double value, int digits = 0) {
    char text[longestNumberText];
    return {text, putNumber(text, value, digits)};
}

}  // namespace tickwork::detail
