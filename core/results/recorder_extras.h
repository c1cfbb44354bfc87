#pragma once

#include "tally.h"
#include "vector_recorder.h"

namespace tickwork::detail {

/// The parts that most statistics do without.
struct RecorderExtras {
    std::unique_ptr<VectorRecorder> vector;
    std::vector<double> percentiles;
    Details details;
    /// The last sample of a Statistic that has a time average, and its time.
    double heldValue = notANumber;
    SimTime heldSince;
    TICKWORK_FIELDS(percentiles, details, heldValue, heldSince)
};

}  // namespace tickwork::detail
