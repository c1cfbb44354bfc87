#pragma once

#include <tickwork/config/entry.h>
#include <tickwork/model/fields.h>

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace tickwork::detail {

/// The 99.9 of "p99.9".
std::optional<double> parsePercentileMode(std::string_view name);

/// Which results a statistic records.
struct RecordingModes {
    /// The scalars come first, in the order in which they are written.
    enum Mode : std::uint8_t { Count, Sum, Mean, Stddev, Timeavg, Min, Max, Last, Rate, Vector, Histogram };
    static constexpr std::array<std::string_view, 11> names{"count", "sum",  "mean", "stddev", "timeavg",  "min",
                                                            "max",   "last", "rate", "vector", "histogram"};
    static constexpr std::array<double, 4> usualPercentiles{50, 90, 95, 99};

    template <class... Modes>
    static constexpr std::uint16_t bitsOf(Modes... modes) {
        return static_cast<std::uint16_t>(((1U << modes) | ...));
    }
    bool has(Mode mode) const { return (bits & bitsOf(mode)) != 0; }
    bool isEmpty() const { return bits == 0 && percentiles.empty(); }
    void add(const RecordingModes& other);
    /// These modes as the declared ones, changed by a `result-recording-modes` entry.
    RecordingModes changedBy(const Entry& entry) const;

    std::uint16_t bits = 0;
    std::vector<double> percentiles = {};  ///< Rising.
    TICKWORK_FIELDS(bits, percentiles)
};

}  // namespace tickwork::detail
