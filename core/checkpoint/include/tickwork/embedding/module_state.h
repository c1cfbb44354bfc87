#pragma once

#include <tickwork/model/module.h>

#include <string>
#include <utility>
#include <vector>

namespace tickwork {

/// The members in the TICKWORK_STATE of a module's class and its bases, with their names. Those that refer to modules
/// or events are left out.
std::vector<std::pair<std::string, FieldView>> viewState(Module& module);

/// The names that TICKWORK_STATE lists in a module's class and its bases, each with its value as text.
std::vector<std::pair<std::string, std::string>> printDeclaredState(Module& module);

}  // namespace tickwork
