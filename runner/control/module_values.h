#pragma once

#include <tickwork/embedding/result_data.h>
#include <tickwork/model/module.h>

#include <deque>
#include <string>
#include <utility>
#include <vector>

#include "field_filter.h"

namespace tickwork {
class ContinuousState;
}  // namespace tickwork

namespace tickwork::control {

/// Empty if the state cannot be worked out. The run reports that when the model reads it.
std::vector<std::pair<std::string, double>> readVariables(const ContinuousState& continuous);

/// What can be charted of a module, or tested in a condition: its TICKWORK_STATE, the present value of each Level under
/// its name, and each statistic's figures under names such as "delay.mean". Reading them changes nothing.
class ModuleValues {
public:
    explicit ModuleValues(Module& module);
    ModuleValues(const ModuleValues&) = delete;
    ModuleValues& operator=(const ModuleValues&) = delete;

    const std::vector<std::pair<std::string, FieldView>>& list() const { return values_; }

private:
    std::deque<double> figures_;
    std::vector<std::pair<std::string, FieldView>> values_;
};

/// The figures so far. There are none for a statistic that is `onlyIfRecorded` and is not recorded.
std::vector<ScalarResult> readFigures(const Member& statistic);

/// A client's condition, which is tested inside the run. One that makes no sense must not fail that run, so it then
/// matches nothing, and keeps the error for the client.
class Condition {
public:
    explicit Condition(std::string_view text) : filter_(text) {}

    /// Tests the message that the event delivers. For a process, it tests the fields `process` and `case`, which are
    /// the name and the number of that process.
    bool matches(Event& event);
    bool matches(Module& module);
    /// Throws unless the module has every value that the condition names.
    void requireTestable(Module& module) const;
    /// Empty if there has been none.
    const std::string& getError() const { return error_; }

private:
    bool test(const auto& fields);

    detail::FieldFilter filter_;
    std::string error_;
};

}  // namespace tickwork::control
