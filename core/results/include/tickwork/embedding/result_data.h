#pragma once

#include <tickwork/model/fields.h>
#include <tickwork/model/time.h>

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tickwork {

struct ScalarResult {
    std::string name;
    std::string unit;
    double value = 0;

    friend bool operator==(const ScalarResult&, const ScalarResult&) = default;
    TICKWORK_FIELDS(name, unit, value)
};

/// A distribution. The weight of a sample is 1, and that of a Level's value is the seconds for which it was held.
struct HistogramResult {
    std::string name;
    std::string unit;
    bool isWeighted = false;
    std::int64_t count = 0;
    double weight = 0;
    double squaredWeights = 0;
    double sum = 0;         ///< Of weight times value.
    double squaredSum = 0;  ///< Of weight times squared value.
    double mean = 0;
    double stddev = 0;
    double min = 0;
    double max = 0;
    std::vector<double> edges;  ///< One more than there are bins, or none. A bin includes its lower edge.
    std::vector<double> bins;
    double underflow = 0;
    double overflow = 0;

    friend bool operator==(const HistogramResult&, const HistogramResult&) = default;
    TICKWORK_FIELDS(name, unit, isWeighted, count, weight, squaredWeights, sum, squaredSum, mean, stddev, min, max,
                    edges, bins, underflow, overflow)
};

struct VectorSample {
    SimTime time;
    double value = 0;
    std::int64_t eventNumber = 0;  ///< 0 in a vector without event numbers.

    friend bool operator==(const VectorSample&, const VectorSample&) = default;
    TICKWORK_FIELDS(time, value, eventNumber)
};

/// Samples in order of time: a whole vector, or one batch of it.
struct VectorResult {
    std::string name;
    std::string unit;
    bool hasEventNumbers = true;
    bool holdsValue = false;  ///< Each value stays until the next sample, as a Level's does.
    std::int64_t count = 0;   ///< How many were recorded: more than `samples` holds after thinning.
    std::vector<VectorSample> samples;

    /// If more than `thinnedSize` samples were recorded, keeps only the first, last, lowest and highest of each short
    /// stretch of time, so that a plot looks the same. Thinning on the way does not change the final outcome.
    void thin();
    static constexpr std::size_t thinnedSize = 1600;

    friend bool operator==(const VectorResult&, const VectorResult&) = default;
    TICKWORK_FIELDS(name, unit, hasEventNumbers, holdsValue, count, samples)
};

/// What one module recorded: vectors by name, the others in the order of recording.
struct ModuleResults {
    std::vector<ScalarResult> scalars;
    std::vector<HistogramResult> histograms;
    std::vector<VectorResult> vectors;

    friend bool operator==(const ModuleResults&, const ModuleResults&) = default;
    TICKWORK_FIELDS(scalars, histograms, vectors)
};

/// Alphabetical, but with numbers by their value: "host[2]" comes before "host[10]".
struct NaturalOrder {
    using is_transparent = void;
    bool operator()(std::string_view a, std::string_view b) const;
};

/// The results of a run, or of a part of one. Their order does not depend on how the run was partitioned.
struct ResultData {
    std::map<std::string, ModuleResults, NaturalOrder> modules;  ///< By full path.
    std::optional<std::string> partialReason;                    ///< Why the run did not reach its end.
    std::string pools = {};  ///< What the pooled results in `modules` were made from, for Results::merge.

    /// For another process of the same program.
    std::string toBytes() const;
    static ResultData fromBytes(std::string_view bytes);

    friend bool operator==(const ResultData&, const ResultData&) = default;
    TICKWORK_FIELDS(modules, partialReason, pools)
};

/// The next samples of one vector, on their way out of a simulation.
struct VectorBatch {
    std::string modulePath;
    VectorResult vector;
    bool isLast = false;                  ///< Its statistic has ended, so a sink can forget the vector.
    std::optional<SimTime> endTime = {};  ///< In a statistic's last batch: when it finished or was deleted.

    /// For another process of the same program.
    std::string toBytes() const;
    static VectorBatch fromBytes(std::string_view bytes);
    TICKWORK_FIELDS(modulePath, vector, isLast)
};

}  // namespace tickwork
