#include "start_value.h"

#include <boost/algorithm/hex.hpp>

#include <charconv>

namespace tickwork::fmi {
namespace {

/// The ini file's name for a unit of an FMU. Empty for one that it cannot write, such as "m/s2".
std::string_view toIniUnit(std::string_view unit) {
    if (unit == "m/s") return "mps";
    if (unit == "km/h") return "kmph";
    if (unit == "bit/s") return "bps";
    return std::ranges::all_of(unit, [](unsigned char c) { return std::isalpha(c) != 0; }) ? unit : "";
}

Value parseStart(std::string_view text, Type type, Unit unit) {
    if (type == Type::String || type == Type::Binary) return Value{std::string{text}};
    if (type == Type::Boolean) return Value{text == "true" || text == "1"};
    if (text.starts_with('+')) text.remove_prefix(1);
    std::int64_t whole = 0;
    const bool isReal = type == Type::Float64 || type == Type::Float32;
    if (!isReal && std::from_chars(text.begin(), text.end(), whole).ec == std::errc{}) return {whole, unit};
    double real = 0;
    std::from_chars(text.begin(), text.end(), real);
    return {real, unit};
}

void requireRange(std::int64_t number, Type type) {
    if (type == Type::Int8) narrowInteger<std::int8_t>(number);
    if (type == Type::UInt8) narrowInteger<std::uint8_t>(number);
    if (type == Type::Int16) narrowInteger<std::int16_t>(number);
    if (type == Type::UInt16) narrowInteger<std::uint16_t>(number);
    if (type == Type::Int32) narrowInteger<std::int32_t>(number);
    if (type == Type::UInt32) narrowInteger<std::uint32_t>(number);
    if (type == Type::UInt64) narrowInteger<std::uint64_t>(number);
}

}  // namespace

StartValue::StartValue(Module* owner, std::string_view name, const Description& model, const ModelVariable& variable,
                       std::size_t count)
    : Parameter(owner, name, toIniUnit(variable.unit), variable.doc, true, std::nullopt,
                variable.variability == Variability::Tunable && variable.causality != Causality::StructuralParameter,
                false),
      model_(model),
      variable_(variable),
      count_(count) {
    std::vector<Value> elements;
    for (const std::string& text : variable.start) elements.push_back(parseStart(text, variable.type, unit()));
    value_ = variable.dimensions.empty() ? elements.front() : Value::fromList(std::move(elements));
}

Value StartValue::getValue() const {
    resolve();
    return value_;
}

std::string StartValue::getTypeName() const {
    return variable_.dimensions.empty() ? std::string{nameOf(variable_.type)}
                                        : fmt::format("{}[{}]", nameOf(variable_.type), count_);
}

void StartValue::assign(const Value& value) {
    value_ = convert(value);
    isGiven_ = true;
}

Value StartValue::convert(const Value& value) const {
    if (variable_.dimensions.empty()) return convertElement(value);
    std::vector<Value> elements;
    for (const Value& item : value.toList()) flatten(item, elements);
    if (elements.size() != count_)
        throw Error(fmt::format("the array has {} elements, not {}", count_, elements.size()));
    return Value::fromList(std::move(elements));
}

void StartValue::flatten(const Value& value, std::vector<Value>& elements) const {
    if (value.type() != Value::Type::List) return elements.push_back(convertElement(value));
    for (const Value& item : value.toList()) flatten(item, elements);
}

Value StartValue::convertElement(const Value& value) const {
    if (variable_.type == Type::Float64 || variable_.type == Type::Float32) return {convertReal(value), unit()};
    if (variable_.type == Type::Boolean) return Value{value.toBool()};
    if (variable_.type == Type::Binary) parseHexadecimal(value.toString());
    if (variable_.type == Type::String || variable_.type == Type::Binary) return Value{value.toString()};
    const std::int64_t number = value.toInteger(unit());
    requireRange(number, variable_.type);
    return {number, unit()};
}

double StartValue::convertReal(const Value& value) const {
    if (value.unit().isNone() && !unit().isKnown()) return value.toDouble();
    if (value.unit().convertsTo(unit())) return value.toDouble(unit());
    const auto shown = model_.displayUnits.find({variable_.unit, std::string{value.unit().name()}});
    if (shown != model_.displayUnits.end())
        return (value.toDouble(value.unit()) - shown->second.offset) / shown->second.factor;
    if (unit().isNone() && !variable_.unit.empty())
        throw Error(fmt::format("write a plain number in {}, and not one in {}", variable_.unit, value.unit().name()));
    return value.toDouble(unit());
}

std::vector<std::uint8_t> parseHexadecimal(std::string_view text) {
    std::vector<std::uint8_t> bytes;
    try {
        boost::algorithm::unhex(text.begin(), text.end(), std::back_inserter(bytes));
    } catch (const boost::algorithm::hex_decode_error&) {
        throw Error("a Binary is written as pairs of hexadecimal digits, such as \"0aff\"");
    }
    return bytes;
}

}  // namespace tickwork::fmi
