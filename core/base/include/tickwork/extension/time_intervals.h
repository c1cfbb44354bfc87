#pragma once

#include <tickwork/config/config.h>
#include <tickwork/model/time.h>

#include <algorithm>
#include <string_view>
#include <utility>
#include <vector>

namespace tickwork {

/// The stretches of simulated time that an option such as `vector-recording-intervals = ..1s, 5s..6s, 1min..` selects.
class TimeIntervals {
public:
    /// All of time.
    TimeIntervals() = default;
    /// All of time if the option is not set. A number with no unit is seconds.
    TimeIntervals(const Config& config, const Option& option, std::string_view object = {});

    /// The two ends of one interval. An open end is `never()`, or its negative.
    static std::pair<SimTime, SimTime> parse(const std::string& item);

    /// Both ends of an interval belong to it.
    bool contains(SimTime time) const {
        return intervals_.empty() || std::any_of(intervals_.begin(), intervals_.end(), [&](const auto& interval) {
                   return time >= interval.first && time <= interval.second;
               });
    }
    /// Given a selected time, the end of the unbroken span of selected time that it lies in.
    SimTime findEnd(SimTime time) const;

private:
    std::vector<std::pair<SimTime, SimTime>> intervals_;
};

}  // namespace tickwork
