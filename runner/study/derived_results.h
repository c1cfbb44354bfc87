#pragma once

#include <tickwork/config/config.h>
#include <tickwork/config/expression.h>

#include <optional>
#include <string>
#include <vector>

#include "goals.h"

namespace tickwork {
class Results;
}

namespace tickwork::detail {

/// The scalars that `derived-results` works out from a run's other scalars and its iteration variables.
class DerivedResults {
public:
    /// Throws if the option is malformed.
    explicit DerivedResults(const Config& config);

    /// Records them as scalars of the network. Throws if a pattern fits no scalar, or if the units do not fit.
    void record(Results& results, const std::string& network) const;
    /// True if one has that name, and uses no result and no variable that differs between repetitions.
    bool dependsOnSettingAlone(std::string_view name) const;

private:
    /// A result or a variable in a formula.
    struct Operand {
        std::string text;
        std::string function = {};  ///< "sum", "mean", "min" or "max", for a pattern that may fit several.
        std::optional<ResultPattern> pattern = std::nullopt;  ///< Nothing for a variable.
    };
    /// In the expression, the operands are called x0, x1 and so on.
    struct Formula {
        std::string name;
        std::vector<Operand> operands;
        Expression expression;
    };
    class Context;

    static Formula parse(const std::string& name, std::string_view text);

    Config config_;
    std::vector<Formula> formulas_;
};

}  // namespace tickwork::detail
