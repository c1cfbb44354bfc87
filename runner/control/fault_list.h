#pragma once

#include <tickwork/config/path_pattern.h>
#include <tickwork/model/output.h>

#include <optional>
#include <vector>

#include "json_values.h"

namespace tickwork::control {

/// The faults of one output, in the language that <tickwork/runner/faults.h> describes. They have no state, so a
/// checkpoint needs only their text.
class FaultList {
public:
    /// Throws an Error that says what is wrong with the text.
    FaultList(std::string_view text, const AnyOutput& output);

    /// An Interceptor.
    Duration operator()(const Port& target, MessageView message) const;
    /// Throws if the output is connected, and a `towards` matches none of the inputs that it leads to.
    void requireTargets() const;

private:
    struct Fault {
        Duration delay;  ///< `never()` drops the message.
        std::optional<nlohmann::json> value;
        SimTime from;
        SimTime to = SimTime::never();
        double chance = 1;
        std::optional<PathPattern> towards;
    };

    Fault parse(std::string_view text) const;
    void readClause(Fault& fault, std::string_view word, std::string_view argument) const;

    const AnyOutput* output_;
    std::vector<Fault> faults_;
};

}  // namespace tickwork::control
