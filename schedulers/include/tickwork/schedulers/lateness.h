#pragma once

#include <array>
#include <chrono>
#include <cstdint>

namespace tickwork {

/// How late the events of a run were, in constant time and memory. Percentiles are right to within 2%.
class Lateness {
public:
    using Nanoseconds = std::chrono::nanoseconds;

    /// `lateness` must not be negative.
    void add(Nanoseconds lateness, bool isPastTolerance);

    std::uint64_t getCount() const { return count_; }
    std::uint64_t getCountPastTolerance() const { return countPastTolerance_; }
    /// Both zero if no event has run.
    Nanoseconds getPercentile(double percent) const;
    Nanoseconds getMax() const { return max_; }

private:
    /// Values share a bucket if they agree in this many bits after their first.
    static constexpr int precision = 6;

    std::array<std::uint64_t, (64 - precision) << precision> buckets_{};
    std::uint64_t count_ = 0;
    std::uint64_t countPastTolerance_ = 0;
    Nanoseconds max_{};
};

}  // namespace tickwork
