#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "console.h"
#include "outcome.h"

namespace tickwork::detail {

/// Counts how the runs of a batch have ended. `planned` includes the runs that were never started.
class RunTally {
public:
    void add(std::size_t runNumber, const RunOutcome& outcome);

    /// The lines that end a study's output.
    std::string format(std::size_t planned, Seconds elapsed) const;
    ExitStatus getStatus(std::size_t planned) const;

private:
    std::size_t succeeded_ = 0;
    std::size_t interrupted_ = 0;
    std::size_t skipped_ = 0;
    std::vector<std::size_t> failedRuns_;
    std::vector<std::size_t> runsCutShort_;
    std::uint64_t events_ = 0;
    std::size_t fileCount_ = 0;
    std::string commonFolder_;
};

}  // namespace tickwork::detail
