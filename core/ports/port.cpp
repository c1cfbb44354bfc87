

#include <tickwork/config/error.h>
#include <tickwork/model/port_vector.h>

#include "network.h"

namespace tickwork {
namespace {

detail::PortTable& portsOf(const Module& module) { return detail::networkOf(module).ports; }

bool isWithin(const Module& module, const Module& outer) {
    return &module == &outer || (module.getOwner() != nullptr && isWithin(*module.getOwner(), outer));
}

}  // namespace

void detail::requireLinkable(const Port& from, const Port& to, Duration delay) {
    const auto refuse = [&](std::string_view cause) {
        throw Error(fmt::format("cannot connect {} to {}: {}", from.getFullPath(), to.getFullPath(), cause));
    };
    const Module& source = *from.getOwner();
    const Module& target = *to.getOwner();
    const bool asks = from.getKind() == MemberKind::Requestor || from.getKind() == MemberKind::Query;
    if (source.getSimulation() != target.getSimulation()) refuse("they belong to different simulations");
    if (from.hasHandler()) refuse("a port with a handler is the end of a link, so it must be the second argument");
    if (&from == &to) refuse("a port cannot lead to itself");
    if ((to.getKind() == MemberKind::Output || to.getKind() == MemberKind::Requestor) && !isWithin(source, target)) {
        refuse(
            fmt::format("a link ends at {}, unless it leads out of a compound module", asks ? "a query" : "an input"));
    }
    if (delay < Duration{} || delay.ticks() >> detail::PortTable::delayBits != 0) {
        refuse(fmt::format("the delay {} is negative or unreachable", delay));
    }
    if (asks && delay != Duration{}) refuse("a query is answered at once, so its link can have no delay");
    if (&source.getPartition() != &target.getPartition() ||
        detail::networkOf(source).boundaries.isReachedFromOutside(from)) {
        refuse(
            "links between partitions cannot change during a parallel run; make the link in build(), or give the "
            "modules the same partition-id");
    }
    if (from.getMessageType().copy == nullptr && !asks && !from.getLinks().empty()) {
        refuse(fmt::format("{} is move-only, so it can have just one target", from.getMessageType().getName()));
    }
}

Port::Port(Module* owner, std::string_view name, MemberKind kind, int index, PortOptions options)
    : Member(owner, name, kind, index >= 0),
      isOptional_(options.optional),
      index_(index),
      key_(portsOf(*owner).add(*this)) {
    detail::networkOf(*owner).boundaries.noteNewPort(*this);
}

Port::~Port() {
    if (getOwner() != nullptr) leaveNetwork();
}

void Port::leaveNetwork() {
    detail::ModelPartition& partition = detail::partitionOf(*getOwner());
    partition.network.ports.remove(*this);
    partition.router.noteTopologyChange();
    if (partition.network.tree.isClosing()) return;
    partition.network.wiring.noteRemoving(*this);
    partition.router.noteGoing(*this);
    partition.cancelAllFor(key_.slot);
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
    // A destructor cannot know which of its peers are left, nor take an exception.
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

detail::KernelEvent& Port::makeDelivery(detail::KernelPartition& /*partition*/, SimTime /*time*/, Priority /*priority*/,
                                        void* /*message*/) {
    throw Error(fmt::format("{} takes no messages", getFullPath()));
}

bool detail::SourcePort::findSoleRoute() {
    const std::uint32_t version = partitionOf(*getOwner()).router.getTopologyVersion();
    if (soleVersion_ == version) return true;
    if (cache_ && cache_->version == version) return false;

    std::vector<Route> routes = getUsableRoutes();
    if (routes.size() != 1 || routes[0].delay.ticks() >> 64 != 0) {
        cache_ = std::make_unique<Cache>(Cache{version, std::move(routes)});
        return false;
    }
    soleVersion_ = version;
    soleTarget_ = routes[0].target;
    soleDelay_ = static_cast<std::uint64_t>(routes[0].delay.ticks());
    return true;
}

void detail::linkPorts(Port& from, Port& to, Duration delay) {
    requireLinkable(from, to, delay);
    networkOf(*from.getOwner()).wiring.noteConnecting(from, to);
    portsOf(*from.getOwner()).link(from, to, delay);
    partitionOf(*from.getOwner()).router.noteTopologyChange();
}

void detail::requireRemovable(const Port& port) {
    if (networkOf(*port.getOwner()).boundaries.isReachedFromOutside(port)) refuseRemoving(port.getFullPath());
}

}  // namespace tickwork
