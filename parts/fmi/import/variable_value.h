#pragma once

#include <tickwork/model/dynamic_ports.h>

#include <memory>

#include "instance.h"

namespace tickwork::fmi {

/// Holds a value of one variable as its C++ type, on the way between the FMU and a port or a parameter.
class VariableValue {
public:
    /// `count` is the number of the variable's elements.
    static std::unique_ptr<VariableValue> make(const ModelVariable& variable, std::size_t count);
    VariableValue(const VariableValue&) = delete;
    VariableValue& operator=(const VariableValue&) = delete;
    virtual ~VariableValue() = default;

    const ModelVariable& getVariable() const { return variable_; }
    virtual PortType getPortType() const = 0;

    /// Moves from the message. An array of another length is an error.
    virtual void take(MessageView message) = 0;
    /// Takes what a StartValue gives.
    virtual void take(const Value& value) = 0;
    virtual void writeTo(Instance& instance) const = 0;
    /// True if the value is the first, or differs from the last.
    virtual bool readFrom(Instance& instance) = 0;
    virtual void sendBy(AnyOutput& output) const = 0;

    virtual void save(StateWriter& out) const = 0;
    virtual void restore(StateReader& in) = 0;

protected:
    VariableValue(const ModelVariable& variable, std::size_t count) : variable_(variable), count_(count) {}

    const ModelVariable& variable_;
    std::size_t count_;
};

}  // namespace tickwork::fmi
