#include "variables.h"

#include <tickwork/model/state.h>

namespace tickwork::fmi {
namespace {

constexpr std::uint64_t mostElements = 100'000'000;

bool isStructural(const ModelVariable& variable) { return variable.causality == Causality::StructuralParameter; }

}  // namespace

Variables::Variables(Module& module, const Description& model, std::function<void()> onInput)
    : module_(module), model_(model), onInput_(std::move(onInput)) {
    for (const ModelVariable& variable : model.variables) {
        if (variable.start.empty() || !variable.dimensions.empty()) continue;
        if (isStructural(variable)) addSetting(variable);
        if (variable.type != Type::UInt64 && !isStructural(variable)) continue;
        std::uint64_t length = std::strtoull(variable.start.front().c_str(), nullptr, 10);
        if (isStructural(variable)) {
            const Value value = settings_.back().parameter->getValue();
            if (value.type() == Value::Type::Integer) length = value.toInteger(value.unit());
        }
        lengths_[variable.reference] = length;
    }
    for (const ModelVariable& variable : model.variables) {
        if (variable.isClocked || (isStructural(variable) && variable.dimensions.empty())) continue;
        if (!variable.start.empty() && variable.variability != Variability::Constant) addSetting(variable);
        if (variable.causality == Causality::Input) addInput(variable);
        if (variable.causality == Causality::Output) addOutput(variable);
    }
    isWaiting_.resize(inputs_.size());
}

std::size_t Variables::countElements(const ModelVariable& variable) const {
    std::uint64_t count = 1;
    for (const Dimension& dimension : variable.dimensions) {
        if (dimension.variable && !lengths_.contains(*dimension.variable))
            throw Error(fmt::format("no variable of the FMU gives the length of its array '{}'", variable.name));
        const std::uint64_t length = dimension.variable ? lengths_.at(*dimension.variable) : dimension.length;
        if (__builtin_mul_overflow(count, length, &count) || count > mostElements)
            throw Error(
                fmt::format("the FMU's array '{}' is past the limit of {} elements", variable.name, mostElements));
    }
    return count;
}

void Variables::addSetting(const ModelVariable& variable) {
    const bool isTaken = module_.findMember<Parameter>(variable.name) != nullptr;
    const std::size_t count = countElements(variable);
    auto parameter =
        std::make_unique<StartValue>(&module_, (isTaken ? "fmu_" : "") + variable.name, model_, variable, count);
    if (parameter->isMutable()) {
        tunables_[parameter->getName()] = {parameter.get(), inputs_.size()};
        inputs_.push_back(VariableValue::make(variable, count));
    }
    settings_.push_back({&variable, std::move(parameter)});
}

void Variables::addInput(const ModelVariable& variable) {
    const std::size_t input = inputs_.size();
    inputs_.push_back(VariableValue::make(variable, countElements(variable)));
    ports_.addInput(variable.name, inputs_.back()->getPortType(), [this, input](MessageView message) {
        inputs_[input]->take(message);
        wait(input);
    });
}

AnyOutput& Variables::addOutput(const ModelVariable& variable) {
    std::unique_ptr<VariableValue> value = VariableValue::make(variable, countElements(variable));
    AnyOutput& port = ports_.addOutput(variable.name, value->getPortType(), {.optional = true});
    outputByReference_.emplace(variable.reference, outputs_.size());
    outputs_.push_back({std::move(value), &port});
    return port;
}

const ModelVariable& Variables::find(std::string_view name) const {
    const auto found = model_.indexByName.find(name);
    if (found == model_.indexByName.end()) {
        std::vector<std::string> names;
        for (const ModelVariable& variable : model_.variables) names.push_back(variable.name);
        throw Error(fmt::format("the FMU of {} has no variable '{}'{}", module_.getFullPath(), name,
                                suggestNames(name, names)));
    }
    const ModelVariable& variable = model_.variables[found->second];
    if (variable.isClocked) {
        throw Error(fmt::format("the variable '{}' of {} is a clock or belongs to one, and those have no ports", name,
                                module_.getFullPath()));
    }
    return variable;
}

AnyInput& Variables::getInput(std::string_view name) { return ports_.input(find(name).name); }

AnyOutput& Variables::getOutput(std::string_view name) {
    const ModelVariable& variable = find(name);
    if (variable.causality == Causality::Input)
        throw Error(fmt::format("the variable '{}' of {} is an input, not an output", name, module_.getFullPath()));
    auto* port = module_.findMember<AnyOutput>(variable.name);
    return port != nullptr ? *port : addOutput(variable);
}

void Variables::takeChange(std::string_view parameter) {
    const auto tunable = tunables_.find(parameter);
    if (tunable == tunables_.end()) return;
    const auto [setting, input] = tunable->second;
    inputs_[input]->take(setting->getValue());
    wait(input);
}

void Variables::wait(std::size_t input) {
    if (!isWaiting_[input]) waiting_.push_back(input);
    isWaiting_[input] = true;
    onInput_();
}

bool Variables::hasStartValues(Causality causality) const {
    return std::ranges::any_of(settings_, [&](const Setting& setting) {
        return setting.parameter->isGiven() && setting.variable->causality == causality;
    });
}

void Variables::setStartValues(Instance& instance, Causality causality) {
    for (const auto& [variable, parameter] : settings_) {
        if (!parameter->isGiven() || variable->causality != causality) continue;
        const std::unique_ptr<VariableValue> value = VariableValue::make(*variable, countElements(*variable));
        value->take(parameter->getValue());
        value->writeTo(instance);
    }
}

bool Variables::isEventWaiting() const {
    return std::ranges::any_of(waiting_, [this](std::size_t input) {
        return inputs_[input]->getVariable().variability != Variability::Continuous;
    });
}

void Variables::setWaiting(Instance& instance) {
    for (const std::size_t input : waiting_) {
        inputs_[input]->writeTo(instance);
        isWaiting_[input] = false;
    }
    waiting_.clear();
}

void Variables::sendOutputs(Instance& instance, bool withContinuous) {
    for (const auto& [value, port] : outputs_) {
        const bool isContinuous = value->getVariable().variability == Variability::Continuous;
        if ((isContinuous && !withContinuous) || !port->isConnected()) continue;
        if (value->readFrom(instance) || isContinuous) value->sendBy(*port);
    }
}

void Variables::sendOutput(Instance& instance, ValueReference reference) {
    const auto& [value, port] = outputs_[outputByReference_.at(reference)];
    value->readFrom(instance);
    value->sendBy(*port);
}

void Variables::save(StateWriter& out) const {
    out.writeCount(waiting_.size());
    for (const std::size_t input : waiting_) {
        out.writeCount(input);
        inputs_[input]->save(out);
    }
    out.writeCount(outputs_.size());
    for (const Outlet& output : outputs_) {
        out.writeName(output.port->getName());
        output.value->save(out);
    }
}

void Variables::restore(StateReader& in) {
    isWaiting_.assign(inputs_.size(), false);
    waiting_.resize(in.readCount(inputs_.size()));
    for (std::size_t& input : waiting_) {
        input = in.readCount(inputs_.size() - 1);
        isWaiting_[input] = true;
        inputs_[input]->restore(in);
    }
    bool areSame = in.readLength() == outputs_.size();
    for (const Outlet& output : outputs_) {
        areSame = areSame && in.readName() == output.port->getName();
        if (areSame) output.value->restore(in);
    }
    if (!areSame) throw Error(fmt::format("{} had other outputs in the saved run", module_.getFullPath()));
}

}  // namespace tickwork::fmi
