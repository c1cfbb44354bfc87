#include "interface.h"

#include <tickwork/model/param.h>
#include <tickwork/model/port.h>

#include <array>
#include <cmath>

namespace tickwork::fmi {
namespace {

template <class T>
constexpr Coding codingOf(std::string_view standardType) {
    const auto read = [](const void* message) -> Scalar {
        const T& value = *static_cast<const T*>(message);
        if constexpr (std::same_as<T, Duration>) {
            return value.toSeconds();
        } else if constexpr (std::floating_point<T>) {
            return double{value};
        } else if constexpr (std::integral<T> && !std::same_as<T, bool>) {
            return static_cast<std::int64_t>(value);
        } else {
            return value;
        }
    };
    const auto make = [](const Scalar& value) {
        if constexpr (std::same_as<T, Duration>) {
            return AnyMessage::of(toSimTime(std::get<double>(value)).sinceEpoch());
        } else if constexpr (std::floating_point<T>) {
            return AnyMessage::of(static_cast<T>(std::get<double>(value)));
        } else if constexpr (std::same_as<T, std::uint64_t>) {
            return AnyMessage::of(static_cast<T>(std::get<std::int64_t>(value)));
        } else if constexpr (std::integral<T> && !std::same_as<T, bool>) {
            return AnyMessage::of(narrowInteger<T>(std::get<std::int64_t>(value)));
        } else {
            return AnyMessage::of(std::get<T>(value));
        }
    };
    return {&typeid(T), standardType, read, make};
}

constexpr std::array codings{
    codingOf<double>("Float64"),       codingOf<float>("Float32"),        codingOf<Duration>("Float64"),
    codingOf<std::int8_t>("Int8"),     codingOf<std::uint8_t>("UInt8"),   codingOf<std::int16_t>("Int16"),
    codingOf<std::uint16_t>("UInt16"), codingOf<std::int32_t>("Int32"),   codingOf<std::uint32_t>("UInt32"),
    codingOf<std::int64_t>("Int64"),   codingOf<std::uint64_t>("UInt64"), codingOf<bool>("Boolean"),
    codingOf<std::string>("String")};

const Coding* findCoding(const auto& fits) {
    const auto* found = std::ranges::find_if(codings, [&](const Coding& coding) { return fits(*coding.type); });
    return found != codings.end() ? found : nullptr;
}

const Coding* findCoding(const std::type_info& wanted) {
    return findCoding([&](const std::type_info& type) { return type == wanted; });
}

ExportedVariable describePort(const Port& port) {
    const MessageType& type = port.getMessageType();
    const Coding* coding = findCoding(*type.info);
    if (coding == nullptr) {
        throw Error(
            fmt::format("the port {} carries {}, but a variable of an FMU is a number, a Duration, a bool or a "
                        "std::string; give the network ports of those types",
                        port.getFullPath(), port.getTypeName()));
    }
    return {.role = port.getKind() == MemberKind::Input ? Role::Input : Role::Output,
            .name = port.getFullName(),
            .member = port.getFullName(),
            .coding = coding,
            .start = coding->read(AnyMessage::makeDefault(type).view().data),
            .unit = *type.info == typeid(Duration) ? "s" : ""};
}

ExportedVariable describeParameter(const Parameter& parameter) {
    ExportedVariable variable{
        .role = Role::Parameter,
        .name = parameter.getName(),
        .member = parameter.getName(),
        .coding = findCoding([&](const std::type_info& type) { return nameOfType(type) == parameter.getTypeName(); }),
        .start = parameter.str(),
        .doc = std::string{parameter.getDoc()},
        .isTunable = parameter.isMutable()};
    if (variable.coding == nullptr || (parameter.isVolatile() && !Expression::parse(parameter.str()).isConstant())) {
        variable.coding = findCoding(typeid(std::string));
        variable.isExpression = true;
        return variable;
    }
    const Value value = parameter.getValue();
    const Unit unit{parameter.getUnit()};
    variable.unit = unit.name();
    if (value.type() == Value::Type::Bool) {
        variable.start = value.toBool();
    } else if (value.type() == Value::Type::String) {
        variable.start = value.toString();
    } else if (variable.coding->standardType == "Float64") {
        variable.start = value.toDouble(unit);
    } else {
        variable.start = value.toInteger(unit);
    }
    return variable;
}

}  // namespace

std::string ExportedVariable::toIniText(const Scalar& value) const {
    if (isExpression) return std::get<std::string>(value);
    if (*coding->type == typeid(Duration)) return toSimTime(std::get<double>(value)).str();
    const auto toValue = [this]<class T>(const T& each) {
        if constexpr (std::same_as<T, bool> || std::same_as<T, std::string>) {
            return Value{each};
        } else {
            return Value{each, Unit{unit}};
        }
    };
    return std::visit(toValue, value).str();
}

std::vector<ExportedVariable> listVariables(const Simulation& simulation) {
    std::vector<ExportedVariable> variables;
    const auto add = [&](ExportedVariable variable) {
        // A port and a parameter may have one name, but two variables may not.
        while (std::ranges::find(variables, variable.name, &ExportedVariable::name) != variables.end())
            variable.name += '_';
        variables.push_back(std::move(variable));
    };
    const Module& network = *simulation.getNetwork();
    network.forEachMember([&](const Member& member) {
        if (member.getKind() == MemberKind::Input || member.getKind() == MemberKind::Output)
            add(describePort(static_cast<const Port&>(member)));
    });
    network.forEachMember([&](const Member& member) {
        // A path leads to where the resources lie at the moment, so it has no start value that could be written down.
        const bool isPath = member.getTypeName().find("filesystem") != std::string::npos;
        if (member.getKind() == MemberKind::Parameter && !isPath)
            add(describeParameter(static_cast<const Parameter&>(member)));
    });
    const std::int64_t seedSet = simulation.getConfig().getInteger(*Option::find("seed-set")).value_or(0);
    add({Role::Seed, "seedSet", "", findCoding(typeid(int)), seedSet, "",
         "The number that seeds every random stream."});
    add({Role::Time, "time", "", findCoding(typeid(double)), 0.0, "s"});
    return variables;
}

}  // namespace tickwork::fmi
