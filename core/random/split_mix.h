#pragma once

#include <cstdint>

namespace tickwork::detail {

/// The splitmix64 output that follows `state`: a bijection in which every bit of the input affects every bit.
constexpr std::uint64_t splitMix(std::uint64_t state) {
    std::uint64_t z = state + 0x9E3779B97F4A7C15;
    z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9;
    z = (z ^ (z >> 27)) * 0x94D049BB133111EB;
    return z ^ (z >> 31);
}

}  // namespace tickwork::detail
