#pragma once

#include "expressions/nodes.h"

#include <string_view>
#include <vector>

namespace tickwork::ini {

/// Compiles a call of a function or distribution. An unknown name or a wrong number of arguments is an error.
Node makeCall(std::string_view name, std::vector<Node> arguments, ConstantCalls& calls);

/// True for the functions that constraints, ranges and run filters may use.
bool isMathFunction(std::string_view name);

}  // namespace tickwork::ini
