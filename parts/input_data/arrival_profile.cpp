#include "input_data/arrival_profile.h"

#include <tickwork/config/error.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "calendar/periods.h"

namespace tickwork {

ArrivalProfile::ArrivalProfile(std::vector<double> means, Duration step)
    : means_(std::move(means)), meansBefore_(means_.size() + 1), step_(step), period_(step * means_.size()) {
    std::partial_sum(means_.begin(), means_.end(), meansBefore_.begin() + 1);
    if (!std::isfinite(meansBefore_.back())) throw Error("the rates add up to more than a double can hold");
}

Duration ArrivalProfile::timeToExpect(double expected, Duration sinceFirstStep) const {
    const Duration phase = calendar::phaseIn(period_, sinceFirstStep);
    const auto current = static_cast<std::size_t>(phase.ticks() / step_.ticks());
    const Duration room = step_ * (current + 1) - phase;
    const double expectedInRoom = means_[current] * (room / step_);
    if (expected < expectedInRoom) return timeWithin(current, expected, room);

    const double sincePeriodStart = meansBefore_[current + 1] + (expected - expectedInRoom);
    const double rest = std::fmod(sincePeriodStart, meansBefore_.back());
    const double periods = std::round((sincePeriodStart - rest) / meansBefore_.back());
    if (!(periods < 0x1p63)) throw Error("the rates are so low that the next arrival lies beyond the latest time");
    // The last step that starts by then. Its sum is below the next one's, so its rate is not zero.
    const auto last = static_cast<std::size_t>(std::ranges::upper_bound(meansBefore_, rest) - meansBefore_.begin()) - 1;
    return period_ * static_cast<std::int64_t>(periods) + step_ * last - phase +
           timeWithin(last, rest - meansBefore_[last], step_);
}

Duration ArrivalProfile::timeWithin(std::size_t step, double expected, Duration room) const {
    return std::min(step_ * (expected / means_[step]), room - Duration::fromTicks(1));
}

}  // namespace tickwork
