#include "inspection.h"

#include <tickwork/continuous.h>
#include <tickwork/devices.h>
#include <tickwork/embedding/module_graph.h>
#include <tickwork/embedding/module_state.h>
#include <tickwork/embedding/results.h>
#include <tickwork/extension/outside_input.h>
#include <tickwork/model/param.h>
#include <tickwork/model/signal.h>
#include <tickwork/model/statistic.h>

#include <array>

#include "module_values.h"

namespace tickwork::control {
namespace {

constexpr std::size_t longestPath = 10'000;

std::string_view nameKind(MemberKind kind) {
    constexpr std::array names{"input", "output",    "query",     "requestor", "collector",
                               "timer", "parameter", "statistic", "signal",    "other"};
    static_assert(names.size() == static_cast<std::size_t>(MemberKind::Other) + 1);
    return names.at(static_cast<std::size_t>(kind));
}

const std::string& readPath(const Params& params) {
    const std::string& path = params.getText("path");
    if (path.size() > longestPath) throw Error(fmt::format("a path has {} bytes at most", longestPath));
    return path;
}

template <class T>
FieldJson asJson(T value) {
    return toJsonValue(viewFields(value));
}

FieldJson describeType(const MessageType& type) {
    return type.shape != nullptr ? shapeToJsonValue(*type.shape) : FieldJson{};
}

FieldJson describeMember(const Member& member) {
    FieldJson json{{"name", member.getFullName()},
                   {"path", member.getFullPath()},
                   {"kind", nameKind(member.getKind())},
                   {"type", member.getTypeName()}};
    if (const auto* port = dynamic_cast<const Port*>(&member)) json["shape"] = describeType(port->getMessageType());
    if (const auto* query = dynamic_cast<const AnyQuery*>(&member)) json["reply"] = describeType(query->getReplyType());
    if (const auto* signal = dynamic_cast<const AnySignal*>(&member)) json["shape"] = describeType(signal->getType());
    if (const auto* recorder = dynamic_cast<const Recorder*>(&member)) json["unit"] = recorder->getUnit();
    if (const auto* parameter = dynamic_cast<const Parameter*>(&member)) {
        json["unit"] = parameter->getUnit();
        json["doc"] = parameter->getDoc();
    }
    return json;
}

template <class T>
FieldJson withShape(T value) {
    return {{"value", asJson(std::move(value))}, {"shape", shapeToJsonValue(shapeOf<T>)}};
}

FieldJson describeValue(const Value& value, bool isTime) {
    switch (value.type()) {
        case Value::Type::Bool:
            return withShape(value.toBool());
        case Value::Type::String:
            return withShape(value.toString());
        case Value::Type::List: {
            FieldJson json{{"value", FieldJson::array()}, {"shape", {{"kind", "list"}, {"of", FieldJson::array()}}}};
            for (const Value& item : value.toList()) {
                FieldJson described = describeValue(item, isTime);
                json["value"].push_back(std::move(described["value"]));
                json["shape"]["of"][0] = std::move(described["shape"]);
            }
            return json;
        }
        default:
            if (isTime) {
                const bool isNever = std::isinf(value.toDouble(value.unit()));
                return withShape(isNever ? Duration::never() : Duration::fromTicks(value.toPicoseconds()));
            }
            return value.type() == Value::Type::Integer ? withShape(value.toInteger(value.unit()))
                                                        : withShape(value.toDouble(value.unit()));
    }
}

FieldJson describeState(Module& module) {
    FieldJson fields = FieldJson::object();
    const auto add = [&fields](const std::string& name, FieldView field) {
        fields[name] = {{"value", toJsonValue(field)}, {"shape", shapeToJsonValue(*field.shape)}};
    };
    for (const auto& [name, field] : viewState(module)) add(name, field);
    module.forEachMember([&add](const Member& member) {
        const auto* continuous = dynamic_cast<const ContinuousState*>(&member);
        if (continuous == nullptr) return;
        for (auto& [name, value] : readVariables(*continuous)) add(name, viewFields(value));
    });
    return fields;
}

void addStates(Module& module, FieldJson& list) {
    list.push_back(FieldJson::array({module.getFullPath(), describeState(module)}));
    module.forEachChild([&list](Module& child) { addStates(child, list); });
}

}  // namespace

Module& findModule(const Simulation& simulation, const Params& params) {
    return params.has("path") ? simulation.find(readPath(params)) : *simulation.getNetwork();
}

Member& findMember(const Simulation& simulation, const Params& params) {
    return simulation.find<Member>(readPath(params));
}

Member& findMember(const Simulation& simulation, const Params& params, MemberKind kind) {
    Member* found = &findMember(simulation, params);
    if (found->getKind() == kind) return *found;
    // Members of different kinds may share a name.
    const std::string name = found->getFullName();
    found->getOwner()->forEachMember([&](Member& other) {
        if (other.getKind() == kind && other.getFullName() == name) found = &other;
    });
    if (found->getKind() == kind) return *found;
    throw Error(
        fmt::format("{} is no {}; its kind is '{}'", found->getFullPath(), nameKind(kind), nameKind(found->getKind())));
}

FieldJson listModules(Simulation& simulation, const Params& params) {
    FieldJson list = FieldJson::array();
    const std::uint64_t deepest = params.getCount("depth", UINT64_MAX);
    const ModuleGraph graph{findModule(simulation, params)};
    std::vector<std::uint64_t> depths;
    for (const ModuleGraph::Node& node : graph.getNodes()) {
        if (depths.emplace_back(depths.empty() ? 0 : depths[node.parent] + 1) > deepest) continue;
        list.push_back({{"path", node.module->getFullPath()}, {"type", node.module->getClassName()}});
    }
    return list;
}

FieldJson listMembers(Simulation& simulation, const Params& params) {
    FieldJson list = FieldJson::array();
    findModule(simulation, params).forEachMember([&list](const Member& member) {
        if (member.getKind() != MemberKind::Collector) list.push_back(describeMember(member));
    });
    return list;
}

FieldJson readParameter(Simulation& simulation, const Params& params) {
    const auto& parameter = static_cast<Parameter&>(findMember(simulation, params, MemberKind::Parameter));
    // Reading a volatile one would draw from the model's stream.
    FieldJson json =
        parameter.isVolatile()
            ? withShape(parameter.str())
            : describeValue(parameter.getValue(), parameter.getTypeName().find("Duration") != std::string::npos);
    json["text"] = parameter.str();
    return json;
}

FieldJson readStatistic(Simulation& simulation, const Params& params) {
    const auto& recorder = dynamic_cast<Recorder&>(findMember(simulation, params, MemberKind::Statistic));
    FieldJson figures = FieldJson::object();
    for (const ScalarResult& figure : params.isSet("pooled") ? recorder.getPooledFigures() : recorder.getFigures()) {
        figures[figure.name] = asJson(figure.value);
    }
    return figures;
}

FieldJson readState(Simulation& simulation, const Params& params) {
    return describeState(findModule(simulation, params));
}

FieldJson readStates(Simulation& simulation, const Params& params) {
    FieldJson list = FieldJson::array();
    addStates(findModule(simulation, params), list);
    return list;
}

FieldJson readDevice(Simulation& simulation, const Params& params) {
    const Module& module = findModule(simulation, params);
    if (simulation.getOutsideInput().isReplaced()) throw Error("in a replay, a device opens no port");
    if (const auto* server = dynamic_cast<const TcpServer*>(&module)) return server->getPort();
    if (const auto* socket = dynamic_cast<const UdpSocket*>(&module)) return socket->getPort();
    if (const auto* line = dynamic_cast<const SerialPort*>(&module)) return line->getDevicePath();
    throw Error(fmt::format("{} is a {}; only a TcpServer, a UdpSocket or a SerialPort has a port",
                            module.getFullPath(), module.getClassName()));
}

FieldJson readNextEventTime(Simulation& simulation, const Params& /*params*/) {
    return asJson(simulation.getNextEventTime());
}

FieldJson listScalars(const Simulation& simulation) {
    FieldJson list = FieldJson::array();
    for (const auto& [path, results] : simulation.getResults().getData().modules) {
        for (const ScalarResult& scalar : results.scalars) {
            list.push_back(FieldJson::array({path, scalar.name, asJson(scalar.value)}));
        }
    }
    return list;
}

}  // namespace tickwork::control
