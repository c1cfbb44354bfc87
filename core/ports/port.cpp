#include <tickwork/config/error.h>
#include <tickwork/model/port_vector.h>

#include "connections.h"

namespace tickwork {
namespace {

detail::PortTable& portsOf(const Module& module) { return detail::connectionsOf(module).ports; }

bool asks(const Port& port) { return port.getKind() == MemberKind::Requestor || port.getKind() == MemberKind::Query; }

bool isWithin(const Module& module, const Module& outer) {
    return &module == &outer || (module.getOwner() != nullptr && isWithin(*module.getOwner(), outer));
}

}  // namespace

void detail::requireLinkDelay(const Port& from, const Port& to, Duration delay) {
    if (delay >= Duration{} && delay.ticks() >> PortTable::delayBits == 0) return;
    throw Error(fmt::format("cannot connect {} to {}: the delay {} is negative or unreachable", from.getFullPath(),
                            to.getFullPath(), delay));
}

void detail::requireLinkable(const Port& from, const Port& to, Duration delay) {
    const auto refuse = [&](std::string_view cause) {
        throw Error(fmt::format("cannot connect {} to {}: {}", from.getFullPath(), to.getFullPath(), cause));
    };
    const Module& source = *from.getOwner();
    const Module& target = *to.getOwner();
    if (source.getSimulation() != target.getSimulation()) refuse("they belong to different simulations");
    if (from.hasHandler()) refuse("a port with a handler is the end of a link, so it must be the second argument");
    if (&from == &to) refuse("a port cannot lead to itself");
    if ((to.getKind() == MemberKind::Output || to.getKind() == MemberKind::Requestor) && !isWithin(source, target)) {
        refuse(fmt::format("a link ends at {}, unless it leads out of a compound module",
                           asks(from) ? "a query" : "an input"));
    }
    requireLinkDelay(from, to, delay);
    if (asks(from) && delay != Duration{}) refuse("a query is answered at once, so its link can have no delay");
    if (&source.getPartition() != &target.getPartition() ||
        detail::connectionsOf(source).boundaries.isReachedFromOutside(from)) {
        refuse(
            "links between partitions cannot change during a parallel run; make the link in build(), or give the "
            "modules the same partition-id");
    }
    if (from.getMessageType().copy == nullptr && !asks(from) && !from.getLinks().empty()) {
        refuse(fmt::format("{} is move-only, so it can have just one target", from.getMessageType().getName()));
    }
}

Port::Port(Module* owner, std::string_view name, MemberKind kind, int index, PortOptions options)
    : Member(owner, name, kind, index >= 0),
      isOptional_(options.optional),
      index_(index),
      key_(portsOf(*owner).add(*this)) {
    detail::connectionsOf(*owner).boundaries.noteNewPort(*this);
}

Port::~Port() {
    if (getOwner() != nullptr) leaveNetwork();
}

void Port::leaveNetwork() {
    detail::ModelPartition& partition = detail::partitionOf(*getOwner());
    detail::connectionsOf(*getOwner()).ports.remove(*this);
    detail::routerOf(partition).noteTopologyChange();
    if (partition.network.tree.isClosing()) return;
    detail::connectionsOf(*getOwner()).wiring.noteRemoving(*this);
    detail::routerOf(partition).noteRemoving(*this);
    if (detail::InjectionQueue* injections = partition.getLoop().getInjectionQueue()) injections->forgetPort(key_.slot);
}

Port* Event::getPort() const {
    return (tag_ & detail::KernelEvent::ForPort) != 0 ? static_cast<Port*>(target_) : nullptr;
}

std::string Port::getFullName() const { return detail::joinFullName(getName(), index_); }

PortId Port::getPortId() const { return {detail::networkOf(*getOwner()).run.id, key_}; }

std::vector<Route> Port::getLinks() const { return portsOf(*getOwner()).getLinks(*this); }

std::vector<Route> Port::getRoutes() const { return portsOf(*getOwner()).getRoutes(*this); }

bool Port::isConnected() const { return portsOf(*getOwner()).hasRoute(*this); }

std::vector<Route> Port::getUsableRoutes() const {
    std::vector<Route> routes = getRoutes();
    if (routes.size() > 1 && getMessageType().copy == nullptr) {
        throw Error(fmt::format("{} leads to {} targets, but {} is move-only", getFullPath(), routes.size(),
                                getMessageType().getName()));
    }
    // A destructor may send to a peer that is gone already, and must not get an exception for that.
    if (!routes.empty() || isOptional_ || detail::phaseOf(*getOwner()) == detail::ModulePhase::Destroying)
        return routes;

    const Port* end = this;
    while (!end->getLinks().empty()) {
        end = end->getLinks().front().target;
        if (end->isOptional_) return routes;
    }
    const std::string via = end == this ? "" : fmt::format(" leads to {}, which", end->getFullPath());
    throw Error(
        fmt::format("{}{} is not connected; connect it, or declare it with {{.optional = true}}", getFullPath(), via));
}

void Port::receive(void* /*message*/) { throw Error(fmt::format("{} takes no messages", getFullPath())); }

void AnyInput::receive(void* message) {
    if (hasHandler()) return kind_->handle(*this, message, {});
    detail::routerOf(*getOwner()).sendTo(*getOwner(), *this, getOwner()->simTime(), {}, message);
}

void detail::requireSameType(const Port& from, const Port& to) {
    const bool fits = asks(from) ? asks(to) && from.getTypeName() == to.getTypeName()
                                 : !asks(to) && *from.getMessageType().info == *to.getMessageType().info;
    if (fits) return;
    throw Error(fmt::format("cannot connect {} to {}: the first carries {}, and the second {}", from.getFullPath(),
                            to.getFullPath(), from.getTypeName(), to.getTypeName()));
}

void detail::linkPorts(Port& from, Port& to, Duration delay) {
    requireLinkable(from, to, delay);
    connectionsOf(*from.getOwner()).wiring.noteConnecting(from, to);
    portsOf(*from.getOwner()).link(from, to, delay);
    routerOf(*from.getOwner()).noteTopologyChange();
}

void detail::refuseRemoving(std::string_view portPath) {
    throw Error(
        fmt::format("cannot remove {} during a parallel run, as another partition can reach it; give the modules the "
                    "same partition-id",
                    portPath));
}

void detail::requireRemovable(const Port& port) {
    if (connectionsOf(*port.getOwner()).boundaries.isReachedFromOutside(port)) refuseRemoving(port.getFullPath());
}

}  // namespace tickwork
