#pragma once

#include <string>
#include <utility>
#include <vector>

namespace tickwork {

class Module;

/// The names that TICKWORK_STATE lists in a module's class and its bases, each with its value as text.
std::vector<std::pair<std::string, std::string>> printDeclaredState(Module& module);

}  // namespace tickwork
