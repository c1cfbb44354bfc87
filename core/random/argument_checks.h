#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <tickwork/config/error.h>

#include <array>
#include <limits>

namespace tickwork::detail {

/// A double holds every count up to this one exactly, and also the draws around such a mean.
inline constexpr double largestCount = 1e15;

[[noreturn, gnu::cold, gnu::noinline]] void refuseArguments(const char* distribution, const char* rule,
                                                            auto... arguments) {
    const std::array texts{fmt::to_string(arguments)...};
    throw Error(fmt::format("cannot draw {}({}): {}", distribution, fmt::join(texts, ", "), rule));
}

// All three are false for NaN.
inline bool isFinitePositive(double x) { return x > 0 && x <= std::numeric_limits<double>::max(); }
inline bool isFiniteNonNegative(double x) { return x >= 0 && x <= std::numeric_limits<double>::max(); }
inline bool isProbability(double p) { return p >= 0 && p <= 1; }

}  // namespace tickwork::detail
