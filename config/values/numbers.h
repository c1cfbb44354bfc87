#pragma once

#include <tickwork/config/value.h>

#include <cstdint>
#include <optional>

/// Exact arithmetic that values, literals and operators share.
namespace tickwork::ini {

using Wide = Picoseconds;

inline constexpr std::int64_t picosecondsPerSecond = 1'000'000'000'000;
inline constexpr std::int64_t attosecondsPerPicosecond = 1'000'000;

inline std::optional<std::int64_t> narrow(Wide number) {
    const auto narrowed = static_cast<std::int64_t>(number);
    return narrowed == number ? std::optional{narrowed} : std::nullopt;
}

/// Nothing if the number has a fraction or does not fit.
inline std::optional<std::int64_t> asWhole(double number) {
    if (!(number >= -0x1p63 && number < 0x1p63)) return std::nullopt;
    const auto whole = static_cast<std::int64_t>(number);
    return static_cast<double>(whole) == number ? std::optional{whole} : std::nullopt;
}

inline std::optional<Wide> multiplyExactly(Wide a, Wide b) {
    Wide product = 0;
    return __builtin_mul_overflow(a, b, &product) ? std::nullopt : std::optional{product};
}

/// The number of a value in its own unit.
inline double magnitude(const Value& value) { return value.toDouble(value.unit()); }

/// `number` of `from` as a whole number of `to`, if integer arithmetic can tell. The units must be convertible.
std::optional<Wide> convertExactly(std::int64_t number, Unit from, Unit to);

/// `time` with its picoseconds fixed at the quotient, to nearest. The divisor must be positive.
Value withQuotient(const Value& time, Wide dividend, Wide divisor);

}  // namespace tickwork::ini
