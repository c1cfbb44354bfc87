#pragma once

#include <tickwork/config/config.h>
#include <tickwork/extension/activity_recorder.h>

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "result_writer.h"

namespace tickwork::detail {

/// Indexed by Activity::Outcome.
inline constexpr std::array<std::string_view, 5> outcomeNames{"completed", "preempted", "interrupted", "reneged",
                                                              "unfinished"};

/// The activity log: a CSV file with a row for each activity, written as it ends. The times are ISO 8601 timestamps to
/// the microsecond if `start-date` is set, and otherwise exact seconds.
class ActivityWriter final : public ResultWriter, public ActivityRecorder {
public:
    ActivityWriter(std::string path, const Config& run);

    void record(const Activity& activity) override;
    /// Other tools read the file, so it holds no status. The .sca file of its run tells whether that was complete.
    void seal(bool /*isPartial*/) override {}

private:
    void addTime(std::optional<SimTime> time);

    std::optional<Picoseconds> startDate_;
    std::string row_;
    /// Most times fall on the same day as the one before.
    Picoseconds latestMidnight_ = 0;
    std::string latestDate_ = "1970-01-01T";
};

}  // namespace tickwork::detail
