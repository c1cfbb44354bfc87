#pragma once

#include <tickwork/embedding/result_data.h>
#include <tickwork/extension/sample_listener.h>
#include <tickwork/model/statistic.h>

#include <functional>
#include <optional>
#include <string>

#include "histogram.h"
#include "percentile_sketch.h"
#include "recording_modes.h"
#include "vector_recorder.h"

namespace tickwork::detail {

/// The histogram, percentiles and time average, as far as the recording modes ask for them.
struct Details {
    /// For the histogram and the percentiles.
    [[gnu::always_inline]] void add(double value, Weight weight) {
        if (autoHistogram) autoHistogram->add(value, weight);
        if (fixedHistogram) fixedHistogram->add(value, weight);
        if (sketch) sketch->add(value, weight);
        if (!holdTimes) return;
        weight.ticks() >> 53 == 0 ? holdTimes->addWhole(static_cast<std::uint64_t>(weight.ticks()))
                                  : holdTimes->add(toDouble(weight.ticks()));
    }
    /// False if no values can have led to them, as in a damaged file.
    bool isSound() const;
    bool hasPartsOf(const Details& other) const;

    std::optional<FixedHistogram> fixedHistogram;
    std::optional<AutoHistogram> autoHistogram;
    std::optional<PercentileSketch> sketch;
    std::optional<Moments> holdTimes;  ///< Of the values in a Level's histogram, in ticks.
    std::optional<Moments> overTime;   ///< Of a Statistic's samples, each held until the next.
    TICKWORK_FIELDS(fixedHistogram, autoHistogram, sketch, holdTimes, overTime)
};

/// The data that the results of one recorder, or of a pool of them, are computed from.
struct Tally {
    /// Why the two cannot be pooled, in words that do not depend on which is which. Empty if they can.
    std::string findConflict(const Tally& other) const;
    /// There must be no conflict. The outcome does not depend on the order of merging.
    void merge(const Tally& other);
    /// Makes it the tally of a pool that has been measured for so long.
    void closePool(Duration time);

    using FigureUser = std::function<void(std::string_view name, double value, std::string_view unit)>;
    /// The figures that `wanted` names and this tally has, called "mean", "p99" and so on after `prefix`.
    void forEachFigure(const RecordingModes& wanted, std::string prefix, const FigureUser& use) const;
    /// The same for every figure that can be had.
    std::vector<ScalarResult> listAllFigures() const;
    std::optional<HistogramResult> makeHistogram(std::string_view name) const;

    RecorderKind kind = {};
    bool isPool = false;
    std::string unit;
    RecordingModes modes;
    Duration measured;  ///< The time that a rate refers to.
    Summary summary;
    Details details;
    TICKWORK_FIELDS(kind, isPool, unit, modes, measured, summary, details)
};

/// The parts that most statistics do without.
struct RecorderExtras {
    std::unique_ptr<VectorRecorder> vector;
    std::vector<std::weak_ptr<const SampleListener>> listeners;
    std::vector<double> percentiles;
    Details details;
    /// The last sample of a Statistic that has a time average, and its time.
    double heldValue = notANumber;
    SimTime heldSince;
    TICKWORK_FIELDS(percentiles, details, heldValue, heldSince)
};

}  // namespace tickwork::detail
