#pragma once

#include <tickwork/model/time.h>

#include <cstddef>
#include <vector>

namespace tickwork {

/// A Poisson process whose rate is constant within each step, and repeats after the last.
class ArrivalProfile {
public:
    /// The mean number of arrivals in each step: finite, not negative, and not all zero. The step is positive.
    ArrivalProfile(std::vector<double> means, Duration step);

    /// The time from now in which `expected` arrivals are expected. If that is a standard exponential draw, this is
    /// the exact gap to the next arrival, however many steps it spans.
    Duration timeToExpect(double expected, Duration sinceFirstStep) const;

private:
    /// The time that this many expected arrivals take in a step, but short of `room`, where the next step begins.
    Duration timeWithin(std::size_t step, double expected, Duration room) const;

    std::vector<double> means_;
    std::vector<double> meansBefore_;  ///< Of all earlier steps; the last is that of a whole period.
    Duration step_;
    Duration period_;
};

}  // namespace tickwork
