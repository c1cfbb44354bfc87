#include <tickwork/config/error.h>
#include <tickwork/model/dynamic_ports.h>

#include <fmt/ranges.h>

namespace tickwork {

PortType PortType::named(std::string_view name) {
    if (name == "bool") return of<bool>();
    if (name == "int") return of<int>();
    if (name == "int64") return of<std::int64_t>();
    if (name == "double") return of<double>();
    if (name == "string") return of<std::string>();
    if (name == "void") return of<void>();
    throw Error(fmt::format("'{}' is no type of port; the types are bool, int, int64, double, string and void", name));
}

AnyInput& DynamicPorts::addInput(std::string_view name, PortType type, MessageHandler handler) {
    requireFree(name);
    const auto& kept = handlers_.emplace_back(std::make_unique<MessageHandler>(std::move(handler)));
    return static_cast<AnyInput&>(*ports_.emplace_back(type.makeInput_(owner_, name, kept.get())));
}

AnyOutput& DynamicPorts::addOutput(std::string_view name, PortType type, PortOptions options) {
    requireFree(name);
    return static_cast<AnyOutput&>(*ports_.emplace_back(type.makeOutput_(owner_, name, options)));
}

void DynamicPorts::requireFree(std::string_view name) const {
    if (name.empty()) throw Error(fmt::format("a port of {} has an empty name", owner_->getFullPath()));
    if (const Port* port = owner_->findMember<Port>(name))
        throw Error(fmt::format("there is already a port {}", port->getFullPath()));
}

Port& DynamicPorts::find(std::string_view name, MemberKind kind) const {
    if (Port* port = owner_->findMember<Port>(name); port != nullptr && port->getKind() == kind) return *port;
    constexpr std::size_t mostShown = 20;
    std::vector<std::string> names;
    owner_->forEachMember([&](const Member& member) {
        if (member.getKind() != kind || names.size() > mostShown) return;
        names.push_back(names.size() < mostShown ? member.getFullName() : "and more");
    });
    if (names.empty()) names.emplace_back("none");
    throw Error(fmt::format("{} has no {} '{}'; it has {}", owner_->getFullPath(),
                            kind == MemberKind::Input ? "input" : "output", name, fmt::join(names, ", ")));
}

Port& DynamicPorts::requireType(Port& port, const std::type_info& type) {
    if (*port.getMessageType().info == type) return port;
    throw Error(fmt::format("{} carries {}, not {}", port.getFullPath(), port.getTypeName(), nameOfType(type)));
}

}  // namespace tickwork
