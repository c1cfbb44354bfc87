#pragma once

#include "expressions/nodes.h"

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

namespace tickwork::ini {

/// How a distribution is called in an ini file.
struct DistributionSyntax {
    std::string_view name;
    Distribution distribution;
    /// A letter for each argument: `q` has the result's unit, `p` is a plain number, `i` a plain whole one, and `s` a
    /// shape, which OMNeT++ writes with the result's unit. A generator's number may follow them.
    std::string_view arguments;
    bool givesInteger = false;
};

std::span<const DistributionSyntax> distributions();
Node makeDraw(const DistributionSyntax& syntax, std::vector<Node> arguments);

}  // namespace tickwork::ini
