#pragma once

#include <fmt/compile.h>
#include <tickwork/model/time.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>

// Numbers for result files, at the speed that vectors need. Each `put` returns the end of what it wrote.

namespace tickwork::detail {

/// No `put` writes more than this.
inline constexpr std::size_t longestNumberText = 48;

/// With `digits` significant digits, or for 0 with the fewest that read back exactly.
inline char* putNumber(char* out, double value, int digits = 0) {
    if (std::isnan(value)) [[unlikely]] {
        return std::copy_n("nan", 3, out);  // never "-nan"
    }
    if (digits == 0) return fmt::format_to(out, FMT_COMPILE("{}"), value);
    return fmt::format_to(out, "{:.{}g}", value, digits);
}

inline char* putInteger(char* out, std::int64_t value) { return fmt::format_to(out, FMT_COMPILE("{}"), value); }

/// Exact decimal seconds.
inline char* putTime(char* out, SimTime time) {
    if (time.ticks() < 0 || time.ticks() > std::numeric_limits<std::int64_t>::max()) [[unlikely]] {
        const std::string text = time.sinceEpoch().toDecimal();
        return std::copy(text.begin(), text.end(), out);
    }
    const auto ticks = static_cast<std::int64_t>(time.ticks());
    char* point = putInteger(out, ticks / ticksPerSecond);
    if (ticks % ticksPerSecond == 0) return point;
    out = putInteger(point, ticksPerSecond + ticks % ticksPerSecond);  // the leading 1 keeps the zeros
    *point = '.';
    while (out[-1] == '0') --out;
    return out;
}

inline std::string numberText(double value, int digits = 0) {
    char text[longestNumberText];
    return {text, putNumber(text, value, digits)};
}

}  // namespace tickwork::detail
