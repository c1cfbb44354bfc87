#include "description.h"

#include <fmt/format.h>
#include <tickwork/config/error.h>
#include <pugixml.hpp>

#include <algorithm>
#include <array>
#include <sstream>

namespace tickwork::fmi {
namespace {

constexpr std::array<std::string_view, typeCount> typeNames{"Float64", "Float32", "Int8",   "UInt8", "Int16",
                                                            "UInt16",  "Int32",   "UInt32", "Int64", "UInt64",
                                                            "Boolean", "String",  "Binary"};

std::string_view textOf(pugi::xml_node node, const char* attribute) { return node.attribute(attribute).value(); }

std::string requireText(pugi::xml_node node, const char* attribute) {
    if (textOf(node, attribute).empty())
        throw Error(fmt::format("in modelDescription.xml, a <{}> has no {}", node.name(), attribute));
    return std::string{textOf(node, attribute)};
}

std::optional<double> findPositive(pugi::xml_node node, const char* attribute) {
    const double number = node.attribute(attribute).as_double();
    return number > 0 ? std::optional{number} : std::nullopt;
}

Type readType(std::string_view name, int version) {
    if (name == "Real") return Type::Float64;
    if (name == "Integer") return Type::Int32;
    if (name == "Enumeration") return version == 2 ? Type::Int32 : Type::Int64;
    if (name == "Clock") return Type::Boolean;
    const auto* found = std::ranges::find(typeNames, name);
    if (found == typeNames.end())
        throw Error(fmt::format("modelDescription.xml has a variable of the unknown type '{}'", name));
    return static_cast<Type>(found - typeNames.begin());
}

Causality readCausality(std::string_view text) {
    if (text == "input") return Causality::Input;
    if (text == "output") return Causality::Output;
    return text == "structuralParameter" ? Causality::StructuralParameter : Causality::Other;
}

Variability readVariability(pugi::xml_node node, Type type) {
    const std::string_view text = textOf(node, "variability");
    if (text == "constant") return Variability::Constant;
    if (text == "tunable") return Variability::Tunable;
    if (text == "fixed" || (text.empty() && textOf(node, "causality").ends_with("arameter"))) return Variability::Fixed;
    const bool isReal = type == Type::Float64 || type == Type::Float32;
    return text == "discrete" || !isReal ? Variability::Discrete : Variability::Continuous;
}

std::vector<std::string> readStart(pugi::xml_node typed, Type type) {
    std::vector<std::string> elements;
    for (const pugi::xml_node start : typed.children("Start")) elements.emplace_back(textOf(start, "value"));
    const pugi::xml_attribute start = typed.attribute("start");
    if (!start) return elements;
    if (type == Type::String) return {start.value()};
    std::istringstream words{start.value()};
    for (std::string word; words >> word;) elements.push_back(word);
    return elements;
}

/// The elements that hold the attributes of each declared type, by its name.
using DeclaredTypes = std::map<std::string_view, pugi::xml_node>;

pugi::xml_node findTypedChild(pugi::xml_node node) {
    return node.find_child([](pugi::xml_node child) {
        return child.type() == pugi::node_element && std::string_view{child.name()} != "Annotations";
    });
}

ModelVariable readVariable(pugi::xml_node node, int version, const DeclaredTypes& declaredTypes) {
    const pugi::xml_node typed = version == 2 ? findTypedChild(node) : node;
    const auto declared = declaredTypes.find(textOf(typed, "declaredType"));
    const auto inherit = [&](const char* attribute) {
        const bool isOwn = typed.attribute(attribute) || declared == declaredTypes.end();
        return textOf(isOwn ? typed : declared->second, attribute);
    };
    ModelVariable variable;
    variable.name = requireText(node, "name");
    variable.doc = textOf(node, "description");
    variable.unit = inherit("unit");
    requireText(node, "valueReference");
    variable.reference = node.attribute("valueReference").as_uint();
    variable.type = readType(typed.name(), version);
    variable.causality = readCausality(textOf(node, "causality"));
    variable.variability = readVariability(node, variable.type);
    const bool isClock = std::string_view{typed.name()} == "Clock";
    variable.isClocked = isClock || !textOf(node, "clocks").empty();
    if (isClock && variable.causality == Causality::Input && inherit("intervalVariability") != "triggered") {
        throw Error(
            fmt::format("its clock '{}' must be ticked at set times, which Tickwork does not do", variable.name));
    }
    for (const pugi::xml_node dimension : node.children("Dimension")) {
        const pugi::xml_attribute holder = dimension.attribute("valueReference");
        variable.dimensions.push_back(
            {dimension.attribute("start").as_ullong(), holder ? std::optional{holder.as_uint()} : std::nullopt});
    }
    if (textOf(node, "initial") != "calculated") variable.start = readStart(typed, variable.type);
    return variable;
}

void readVariables(pugi::xml_node root, Description& model) {
    DeclaredTypes declaredTypes;
    for (const pugi::xml_node type : root.child("TypeDefinitions"))
        declaredTypes[textOf(type, "name")] = model.version == 2 ? findTypedChild(type) : type;
    for (const pugi::xml_node node : root.child("ModelVariables")) {
        if (node.type() != pugi::node_element) continue;
        const std::size_t index = model.variables.size();
        const std::string& name = model.variables.emplace_back(readVariable(node, model.version, declaredTypes)).name;
        if (!model.indexByName.emplace(name, index).second)
            throw Error(fmt::format("modelDescription.xml has two variables named '{}'", name));
        for (const pugi::xml_node alias : node.children("Alias"))
            model.indexByName.emplace(textOf(alias, "name"), index);
    }
    for (const pugi::xml_node unit : root.child("UnitDefinitions")) {
        for (const pugi::xml_node shown : unit.children("DisplayUnit")) {
            if (shown.attribute("inverse").as_bool()) continue;
            model.displayUnits[{unit.attribute("name").value(), shown.attribute("name").value()}] = {
                shown.attribute("factor").as_double(1), shown.attribute("offset").as_double()};
        }
    }
}

}  // namespace

std::string_view nameOf(Type type) { return typeNames.at(static_cast<std::size_t>(type)); }

Description Description::parse(std::string_view xml) {
    pugi::xml_document document;
    if (const pugi::xml_parse_result result = document.load_buffer(xml.data(), xml.size()); !result) {
        const auto line = std::ranges::count(xml.substr(0, static_cast<std::size_t>(result.offset)), '\n') + 1;
        throw Error(fmt::format("modelDescription.xml is damaged in line {}: {}", line, result.description()));
    }
    const pugi::xml_node root = document.child("fmiModelDescription");
    if (!root) throw Error("modelDescription.xml has no <fmiModelDescription>");
    const std::string version = requireText(root, "fmiVersion");
    if (!version.starts_with("2.") && !version.starts_with("3."))
        throw Error(fmt::format("it is of FMI version {}, and Tickwork takes versions 2 and 3", version));
    const pugi::xml_node interface = root.child("CoSimulation");
    if (!interface) {
        throw Error(fmt::format("it is for {} only; export it for co-simulation, which includes a solver",
                                root.child("ScheduledExecution") ? "scheduled execution" : "model exchange"));
    }
    const auto can = [&](const char* flag) { return interface.attribute(flag).as_bool(); };

    Description model;
    model.version = version.front() - '0';
    model.modelName = textOf(root, "modelName");
    model.identifier = requireText(interface, "modelIdentifier");
    model.token = textOf(root, model.version == 2 ? "guid" : "instantiationToken");
    model.hasVariableStep = can("canHandleVariableCommunicationStepSize");
    model.isOncePerProcess = can("canBeInstantiatedOnlyOncePerProcess");
    model.canKeepState = can(model.version == 2 ? "canGetAndSetFMUstate" : "canGetAndSetFMUState");
    model.canSerializeState =
        model.canKeepState && can(model.version == 2 ? "canSerializeFMUstate" : "canSerializeFMUState");
    model.hasEventMode = can("hasEventMode");
    model.mayReturnEarly = can("mightReturnEarlyFromDoStep") || can("canReturnEarlyAfterIntermediateUpdate");
    model.step = findPositive(root.child("DefaultExperiment"), "stepSize");
    if (!model.step) model.step = findPositive(interface, "fixedInternalStepSize");
    model.tolerance = findPositive(root.child("DefaultExperiment"), "tolerance");
    readVariables(root, model);
    return model;
}

}  // namespace tickwork::fmi
