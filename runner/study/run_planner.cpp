#include "run_planner.h"

#include "goals.h"
#include "repetition_plan.h"

namespace tickwork::detail {

std::unique_ptr<RunPlanner> makeRunPlanner(const Study& study, const std::vector<std::size_t>& selected,
                                           const Config& first) {
    if (StudyGoals{first}.hasTargets()) return std::make_unique<RepetitionPlan>(study, selected);
    return nullptr;
}

}  // namespace tickwork::detail
