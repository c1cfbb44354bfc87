#pragma once

#include <tickwork/runner/run_collection.h>

#include <cstddef>
#include <string>

#include "study_results.h"

namespace tickwork::detail {

/// What became of the planned runs. Each of them counts once.
class RunAccount {
public:
    explicit RunAccount(const RunCollection& runs);

    std::size_t getFinished() const { return finished_; }
    std::size_t getPlanned() const { return planned_; }
    /// HTML, or nothing if every run has finished.
    std::string renderWarning(const StudyResults& study) const;
    /// HTML with a row for each run that was started.
    std::string renderList() const;

private:
    std::size_t count(RunMishap::Kind kind) const;

    const RunCollection& runs_;
    std::size_t finished_;
    std::size_t planned_;
};

}  // namespace tickwork::detail
