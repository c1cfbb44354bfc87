#pragma once

#include <functional>
#include <unordered_map>

#include "start_value.h"
#include "variable_value.h"

namespace tickwork::fmi {

/// The variables of an FMU as ports and parameters of its module, and the new values that wait to be set.
class Variables {
public:
    /// `onInput` is called whenever a new value has begun to wait. Make this while the module is constructed.
    Variables(Module& module, const Description& model, std::function<void()> onInput);

    AnyInput& getInput(std::string_view name);
    AnyOutput& getOutput(std::string_view name);
    /// Queues the new value of a parameter, to be set together with those of the inputs.
    void takeChange(std::string_view parameter);

    /// These two are about the values that the ini file or the parent gives to variables of that causality.
    bool hasStartValues(Causality causality) const;
    void setStartValues(Instance& instance, Causality causality);
    bool canChange() const { return !inputs_.empty(); }
    bool areAnyWaiting() const { return !waiting_.empty(); }
    /// True if a waiting value belongs to a variable that changes only in events.
    bool isEventWaiting() const;
    void setWaiting(Instance& instance);

    /// Sends the connected outputs that have changed. A continuous one is sent if and only if `withContinuous` is set.
    void sendOutputs(Instance& instance, bool withContinuous);
    void sendOutput(Instance& instance, ValueReference reference);

    void save(StateWriter& out) const;
    void restore(StateReader& in);

private:
    struct Outlet {
        std::unique_ptr<VariableValue> value;
        AnyOutput* port;
    };
    struct Setting {
        const ModelVariable* variable;
        std::unique_ptr<StartValue> parameter;
    };

    const ModelVariable& find(std::string_view name) const;
    std::size_t countElements(const ModelVariable& variable) const;
    void addSetting(const ModelVariable& variable);
    void addInput(const ModelVariable& variable);
    AnyOutput& addOutput(const ModelVariable& variable);
    void wait(std::size_t input);

    Module& module_;
    const Description& model_;
    std::function<void()> onInput_;
    DynamicPorts ports_{&module_};
    std::vector<Setting> settings_;
    std::vector<std::unique_ptr<VariableValue>> inputs_;                              ///< The tunable parameters too.
    std::map<std::string_view, std::pair<const StartValue*, std::size_t>> tunables_;  ///< With the place in `inputs_`.
    std::vector<std::size_t> waiting_;
    std::vector<bool> isWaiting_;
    std::vector<Outlet> outputs_;
    std::unordered_map<ValueReference, std::size_t> outputByReference_;
    std::unordered_map<ValueReference, std::uint64_t> lengths_;  ///< Of the variables that can size an array.
};

}  // namespace tickwork::fmi
