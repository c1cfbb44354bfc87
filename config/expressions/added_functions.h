#pragma once

#include "expressions/nodes.h"

#include <tickwork/config/ini_function.h>

#include <vector>

/// The functions that higher layers and models add with an IniFunction.
namespace tickwork::ini {

std::vector<IniFunctionSpec> addedFunctions();
/// A call whose arguments are all constant joins `calls`.
Node makeAddedCall(const IniFunctionSpec& function, std::vector<Node> arguments, ConstantCalls& calls);
void prepareCalls(const ConstantCalls& calls, ExpressionContext& context);

}  // namespace tickwork::ini
