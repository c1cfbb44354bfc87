#pragma once

#include <string>
#include <vector>

#include "study_results.h"

namespace tickwork::detail {

/// What one vector says of the warm-up, at the setting that needs the longest.
struct WarmupAdvice {
    std::string text;
    bool isWarning = false;
};

/// MSER-5 on the leading vectors, each averaged over the repetitions. A vector that is too short gives no advice.
std::vector<WarmupAdvice> adviseWarmup(const RunCollection& runs, const StudyResults& study);

}  // namespace tickwork::detail
