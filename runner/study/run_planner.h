#pragma once

#include <tickwork/config/study.h>
#include <tickwork/runner/run_collection.h>

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace tickwork::detail {

/// Chooses a study's runs from the results of the earlier ones.
///
/// It gives run numbers, a round at a time, and sees the results of whole rounds only. So its choice does not depend on
/// how many runs go at once. It must give no run twice.
class RunPlanner {
public:
    virtual ~RunPlanner() = default;

    /// The option that has asked for this planner, such as "repeat-until".
    virtual std::string_view getOptionName() const = 0;
    /// Under MPI every rank calls this, and only rank 0 calls the functions below.
    virtual std::vector<std::size_t> takeFirstRound() = 0;
    /// An empty round ends the study. This is not called after an interruption, or a failure that stops the study.
    virtual std::vector<std::size_t> takeNextRound(const RunCollection& runs) = 0;
    /// Whole lines to print after the study's table, also with `-s` and also if the study was stopped.
    virtual std::string conclude(const RunCollection& /*runs*/) { return {}; }
};

/// Null if the study does all the selected runs. `first` is the configuration of the first of them.
std::unique_ptr<RunPlanner> makeRunPlanner(const Study& study, const std::vector<std::size_t>& selected,
                                           const Config& first);

}  // namespace tickwork::detail
