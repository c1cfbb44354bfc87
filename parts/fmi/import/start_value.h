#pragma once

#include <tickwork/model/param.h>

#include "description.h"

namespace tickwork::fmi {

/// The parameter that gives a variable of an FMU its start value. Its numbers are in the variable's unit.
class StartValue final : public Parameter {
public:
    /// `count` is the number of the variable's elements.
    StartValue(Module* owner, std::string_view name, const Description& model, const ModelVariable& variable,
               std::size_t count);

    /// For an array, a flat list.
    Value getValue() const override;
    std::string getTypeName() const override;
    /// False while it is as the model description has it, so that the FMU need not be told.
    bool isGiven() const { return isGiven_; }

private:
    void assign(const Value& value) override;
    void requireFit(const Value& value) const override { convert(value); }
    bool isDuration() const override { return false; }

    Value convert(const Value& value) const;
    void flatten(const Value& value, std::vector<Value>& elements) const;
    Value convertElement(const Value& value) const;
    double convertReal(const Value& value) const;

    const Description& model_;
    const ModelVariable& variable_;
    std::size_t count_;
    Value value_;
    bool isGiven_ = false;
};

/// Reads text such as "0aff", in which the model description and the ini file write a Binary.
std::vector<std::uint8_t> parseHexadecimal(std::string_view text);

}  // namespace tickwork::fmi
