#pragma once

#include <tickwork/embedding/result_data.h>
#include <tickwork/model/module.h>

#include <deque>
#include <functional>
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

/// A number, a time or the size of a container, within a value.
struct NamedNumber {
    std::string name;  ///< Such as "window.first" or "queue.size".
    FieldView view;
    bool isInOptional = false;  ///< If so, the view lasts only until the model runs again.
};
/// Visits the numbers within a value of that name, for as long as `visit` returns true.
void forEachNumber(const std::string& name, FieldView value, const std::function<bool(const NamedNumber&)>& visit);
/// Takes the view of a NamedNumber. A time is in seconds, and "never" is infinite.
double readNumber(FieldView number);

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
