#pragma once

#include <tickwork/model/statistic.h>

#include <functional>
#include <memory>

namespace tickwork {

using SampleListener = std::function<void(SimTime time, double value)>;

/// For as long as the listener exists, it gets what the statistic's vector would hold, whether or not that is recorded:
/// each sample, each new level, or the count so far, from the end of the warm-up. Call it between two events.
void addSampleListener(Recorder& statistic, std::weak_ptr<const SampleListener> listener);

}  // namespace tickwork
