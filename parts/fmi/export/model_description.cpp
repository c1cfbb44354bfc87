#include "model_description.h"

#include <tickwork/config/input_cache.h>

#include <cmath>
#include <set>

namespace tickwork::fmi {
namespace {

/// ` name="value"`, or nothing for an empty value that is not required.
std::string attribute(std::string_view name, std::string_view value, bool isRequired = false) {
    if (value.empty() && !isRequired) return {};
    std::string text = fmt::format(" {}=\"", name);
    for (const char c : value) {
        const bool isMarkup = std::string_view{"<>&\"\n\r\t"}.find(c) != std::string_view::npos;
        text += isMarkup ? fmt::format("&#{};", int{c}) : std::string(1, c);
    }
    return text + '"';
}

std::string toXmlText(const Scalar& value) {
    if (const auto* real = std::get_if<double>(&value); real != nullptr && !std::isfinite(*real))
        return std::isnan(*real) ? "NaN" : *real > 0 ? "INF" : "-INF";
    return std::visit([](const auto& each) { return fmt::format("{}", each); }, value);
}

bool hasUnit(const ExportedVariable& variable) {
    return !variable.unit.empty() && std::holds_alternative<double>(variable.start);
}

std::string writeVariable(const ExportedVariable& variable, std::size_t reference, int version) {
    using enum Role;
    const bool isParameter = variable.role == Parameter || variable.role == Seed;
    const char* causality = isParameter              ? "parameter"
                            : variable.role == Time  ? "independent"
                            : variable.role == Input ? "input"
                                                     : "output";
    const char* variability = isParameter             ? (variable.isTunable ? "tunable" : "fixed")
                              : variable.role == Time ? "continuous"
                                                      : "discrete";
    const std::string common = attribute("name", variable.name) +
                               attribute("valueReference", std::to_string(reference)) +
                               attribute("causality", causality) + attribute("variability", variability) +
                               attribute("description", variable.doc);
    const bool hasStart = isParameter || variable.role == Input;
    const std::string unit = attribute("unit", hasUnit(variable) ? variable.unit : "");
    const std::string start = hasStart ? attribute("start", toXmlText(variable.start), true) : "";
    if (version == 2) {
        // In the order of Scalar.
        constexpr std::array types{"Real", "Integer", "Boolean", "String"};
        return fmt::format("<ScalarVariable{}><{}{}{}/></ScalarVariable>", common, types.at(variable.start.index()),
                           unit, start);
    }
    if (const auto* text = std::get_if<std::string>(&variable.start); text != nullptr && hasStart)
        return fmt::format("<String{}><Start{}/></String>", common, attribute("value", *text, true));
    return fmt::format("<{}{}{}{}/>", variable.coding->standardType, common, unit, start);
}

std::string writeStructure(const std::vector<ExportedVariable>& variables, int version) {
    const auto list = [&](std::string_view tag) {
        std::string lines;
        for (std::size_t index = 0; index < variables.size(); ++index) {
            if (variables[index].role != Role::Output) continue;
            lines += version == 2 ? fmt::format("      <Unknown index=\"{}\"/>\n", index + 1)
                                  : fmt::format("    <{} valueReference=\"{}\"/>\n", tag, index);
        }
        return version == 3 || lines.empty() ? lines : fmt::format("    <{0}s>\n{1}    </{0}s>\n", tag, lines);
    };
    return fmt::format("  <ModelStructure>\n{}{}  </ModelStructure>\n", list("Output"), list("InitialUnknown"));
}

}  // namespace

std::string makeToken(const NetworkInstance& instance) {
    std::string signature = exportedNetwork;
    for (const ExportedVariable& variable : instance.getVariables())
        signature += fmt::format(" {}:{}", variable.name, variable.coding->standardType);
    return fmt::format("{{{}}}", formatChecksum(signature));
}

std::string writeModelDescription(NetworkInstance& instance, int version, std::string_view identifier) {
    const std::vector<ExportedVariable>& variables = instance.getVariables();
    const char* canSave = instance.trySaving() ? "true" : "false";
    std::string xml = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n";
    xml += fmt::format("<fmiModelDescription fmiVersion=\"{}.0\"{}{} generationTool=\"Tickwork {}\">\n", version,
                       attribute("modelName", exportedNetwork),
                       attribute(version == 2 ? "guid" : "instantiationToken", makeToken(instance)), TICKWORK_VERSION);
    xml += fmt::format("  <CoSimulation{} canHandleVariableCommunicationStepSize=\"true\"{}{}{}/>\n",
                       attribute("modelIdentifier", identifier),
                       attribute(version == 2 ? "canGetAndSetFMUstate" : "canGetAndSetFMUState", canSave),
                       attribute(version == 2 ? "canSerializeFMUstate" : "canSerializeFMUState", canSave),
                       version == 2 ? R"( canNotUseMemoryManagementFunctions="true")"
                                    : R"( hasEventMode="true" mightReturnEarlyFromDoStep="true")");
    std::set<std::string> units;
    for (const ExportedVariable& variable : variables) {
        if (hasUnit(variable)) units.insert(variable.unit);
    }
    xml += "  <UnitDefinitions>\n";
    for (const std::string& unit : units) xml += fmt::format("    <Unit{}/>\n", attribute("name", unit));
    xml += "  </UnitDefinitions>\n";
    if (const std::optional<double> stop = instance.getDefaultStopTime())
        xml += fmt::format("  <DefaultExperiment stopTime=\"{}\"/>\n", *stop);
    xml += "  <ModelVariables>\n";
    for (std::size_t index = 0; index < variables.size(); ++index)
        xml += fmt::format("    {}\n", writeVariable(variables[index], index, version));
    return xml + "  </ModelVariables>\n" + writeStructure(variables, version) + "</fmiModelDescription>\n";
}

}  // namespace tickwork::fmi
