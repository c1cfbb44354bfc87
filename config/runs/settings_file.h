#pragma once

#include "runs/iteration.h"

#include <vector>

namespace tickwork::ini {

/// Adds the columns of the file that `settings-file` names, as variables that move in step. A column takes the place of
/// a variable of its name that the ini file defines.
void addSettingsFile(const Entry& entry, std::vector<Iteration>& iterations);

}  // namespace tickwork::ini
