#pragma once

#include "expressions/nodes.h"

#include <string_view>

namespace tickwork::ini {

enum class Dialect {
    Parameter,
    /// Constraints, range parts and run filters: `=` compares, and there are no names and only math functions.
    Study
};

struct ParsedExpression {
    Node root;
    ConstantCalls calls;
};

ParsedExpression parseExpression(std::string_view text, Dialect dialect);

/// Parses and evaluates in the Study dialect.
Value evaluateInStudy(std::string_view text);

}  // namespace tickwork::ini
