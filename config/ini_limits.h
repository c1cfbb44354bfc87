#pragma once

#include <cstddef>

/// Input past these is refused. docs/reference.dox lists them.
namespace tickwork::ini::limits {

inline constexpr std::size_t mebibyte = std::size_t{1} << 20;

inline constexpr std::size_t fileBytes = 32 * mebibyte;
inline constexpr std::size_t totalBytes = 64 * mebibyte;
inline constexpr std::size_t includeDepth = 64;
inline constexpr std::size_t filesRead = 10'000;
inline constexpr std::size_t entries = 1'000'000;
inline constexpr std::size_t sections = 100'000;
inline constexpr std::size_t chainLength = 256;
inline constexpr std::size_t patternBytes = 4096;
inline constexpr std::size_t expressionDepth = 500;
inline constexpr std::size_t computedStringBytes = mebibyte;
inline constexpr std::size_t iterationVariables = 1000;
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
inline constexpr std::size_t runs = 1000;  // A fuzzer would spend its time counting up to the real limit.
#else
inline constexpr std::size_t runs = 1'000'000;
#endif
inline constexpr std::size_t combinations = 10 * runs;

}  // namespace tickwork::ini::limits
