#pragma once

#include <tickwork/extension/sample_listener.h>

#include "tally.h"
#include "vector_recorder.h"

namespace tickwork::detail {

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
