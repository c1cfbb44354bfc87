#include "port_table.h"

#include <tickwork/config/error.h>
#include <tickwork/model/module.h>

#include <boost/container/small_vector.hpp>

#include <algorithm>

namespace tickwork::detail {
namespace {

void requireShortChain(const Port& port, int depth) {
    constexpr int longestChain = 5000;
    if (depth <= longestChain) return;
    throw Error(fmt::format("the links through {} form a loop, or a chain of over {} ports with no handler",
                            port.getFullPath(), longestChain));
}

}  // namespace

PortKey PortTable::add(Port& port) {
    const auto lock = lockIfShared();
    if (freeSlots_.empty()) {
        if (ports_.size() == KernelEvent::unknownSlot)
            throw Error(fmt::format("a network may have {} ports at most", mostPorts));
        ports_.push_back(&port);
        return {static_cast<std::uint32_t>(ports_.size() - 1), ++lastSerial_};
    }
    const std::uint32_t slot = freeSlots_.back();
    freeSlots_.pop_back();
    ports_[slot] = &port;
    return {slot, ++lastSerial_};
}

void PortTable::remove(Port& port) {
    const auto lock = lockIfShared();
    ports_[port.key_.slot] = nullptr;
    while (port.newestLink_ != 0) dropLink(port.newestLink_);
}

void PortTable::recycle(const std::vector<std::uint32_t>& slots) {
    const auto lock = lockIfShared();
    freeSlots_.insert(freeSlots_.end(), slots.begin(), slots.end());
}

Port* PortTable::find(PortKey key) const {
    const auto lock = lockIfShared();
    return findUnlocked(key);
}

Port* PortTable::findUnlocked(PortKey key) const {
    Port* port = key.slot < ports_.size() ? ports_[key.slot] : nullptr;
    return port != nullptr && port->key_ == key ? port : nullptr;
}

void PortTable::dropLink(std::uint32_t& place) {
    const std::uint32_t number = place;
    place = std::exchange(linkAt(number).older, std::exchange(freeLinks_, number));
}

void PortTable::forEachLink(const Port& from, const auto& visit) {
    for (std::uint32_t* place = &from.newestLink_; *place != 0;) {
        Link& link = linkAt(*place);
        if (Port* target = findUnlocked(link.target)) {
            if constexpr (std::is_void_v<decltype(visit(*target, Duration{}))>) {
                visit(*target, link.getDelay());
            } else if (!visit(*target, link.getDelay())) {
                return;
            }
            place = &link.older;
        } else {
            dropLink(*place);
        }
    }
}

void PortTable::link(Port& from, Port& to, Duration delay) {
    const auto lock = lockIfShared();
    if (freeLinks_ == 0 && links_.size() >= pruneAt_) {
        // A port that is connected again and again but never used would otherwise keep its dead links for ever.
        std::size_t live = 0;
        for (const Port* port : ports_) {
            if (port != nullptr) forEachLink(*port, [&live](Port& /*target*/, Duration /*delay*/) { ++live; });
        }
        pruneAt_ = std::max(pruneAt_, 2 * live + ports_.size());
    }
    if (freeLinks_ == 0) {
        links_.emplace_back();
        freeLinks_ = static_cast<std::uint32_t>(links_.size());
    }
    const std::uint32_t number = std::exchange(freeLinks_, linkAt(freeLinks_).older);
    linkAt(number) = {0, 0, to.key_, std::exchange(from.newestLink_, number)};
    linkAt(number).setDelay(delay);
}

void PortTable::setDelay(const Port& from, const Port& to, Duration delay) {
    const auto lock = lockIfShared();
    for (std::uint32_t number = from.newestLink_; number != 0; number = linkAt(number).older) {
        if (linkAt(number).target == to.key_) linkAt(number).setDelay(delay);
    }
}

void PortTable::unlinkAll(const Port& from) {
    const auto lock = lockIfShared();
    while (from.newestLink_ != 0) dropLink(from.newestLink_);
}

std::vector<Route> PortTable::getLinks(const Port& from) {
    const auto lock = lockIfShared();
    std::vector<Route> links;
    forEachLink(from, [&links](Port& target, Duration delay) { links.push_back({&target, delay}); });
    std::reverse(links.begin(), links.end());
    return links;
}

std::vector<Route> PortTable::getRoutes(const Port& from) {
    const auto lock = lockIfShared();
    // Links come newest first, so they leave this stack in connection order.
    boost::container::small_vector<std::pair<Route, int>, 8> stack;
    const auto follow = [&](const Port& port, Duration delay, int depth) {
        requireShortChain(port, depth);
        forEachLink(port, [&](Port& target, Duration more) {
            stack.emplace_back(Route{&target, delay + more}, depth);
        });
    };

    std::vector<Route> routes;
    follow(from, {}, 0);
    while (!stack.empty()) {
        const auto [route, depth] = stack.back();
        stack.pop_back();
        route.target->hasHandler() ? routes.push_back(route) : follow(*route.target, route.delay, depth + 1);
    }
    return routes;
}

bool PortTable::hasRoute(const Port& from) {
    const auto lock = lockIfShared();
    return hasRoute(from, 0);
}

bool PortTable::hasRoute(const Port& from, int depth) {
    requireShortChain(from, depth);
    bool isFound = false;
    forEachLink(from, [&](Port& target, Duration /*delay*/) {
        isFound = target.hasHandler() || hasRoute(target, depth + 1);
        return !isFound;
    });
    return isFound;
}

void PortTable::share() {
    isShared_ = true;
    for (const Port* port : ports_) {
        if (port == nullptr) continue;
        forEachLink(*port, [&](Port& target, Duration /*delay*/) {
            if (&target.getOwner()->getPartition() != &port->getOwner()->getPartition()) markCrossed(target);
        });
    }
}

void PortTable::markCrossed(Port& port) {
    if (std::exchange(port.isCrossed_, true)) return;
    forEachLink(port, [this](Port& target, Duration /*delay*/) { markCrossed(target); });
}

}  // namespace tickwork::detail
