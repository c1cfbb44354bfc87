#include "partitioning/link_graph.h"

#include <algorithm>
#include <queue>
#include <unordered_map>

namespace tickwork::parallel {
namespace {

using Delays = std::unordered_map<const Port*, Duration>;

/// Dijkstra's algorithm: gives the least delay to each port from those in `least`, going from `near` to `far` on a hop.
Delays spread(Delays least, const std::vector<Hop>& hops, const Port* Hop::*near, const Port* Hop::*far) {
    std::unordered_multimap<const Port*, const Hop*> onwards;
    for (const Hop& hop : hops) onwards.emplace(hop.*near, &hop);
    using Reached = std::pair<Duration, const Port*>;
    std::priority_queue<Reached, std::vector<Reached>, std::greater<>> queue;
    for (const auto& [port, delay] : least) queue.emplace(delay, port);
    while (!queue.empty()) {
        const auto [delay, port] = queue.top();
        queue.pop();
        if (delay > least.at(port)) continue;
        for (auto [each, end] = onwards.equal_range(port); each != end; ++each) {
            const Duration sum = delay + each->second->delay;
            Duration& known = least.try_emplace(each->second->*far, Duration::never()).first->second;
            if (sum < known) queue.emplace(known = sum, each->second->*far);
        }
    }
    return least;
}

bool sends(const Port& port) { return port.getKind() == MemberKind::Output || port.getKind() == MemberKind::Requestor; }

void collectLinks(Module& module, std::vector<Hop>& links) {
    module.forEachMember([&links](const Member& member) {
        const auto* port = dynamic_cast<const Port*>(&member);
        if (port == nullptr || port->hasHandler()) return;
        for (const Route& link : port->getLinks()) links.push_back({port, link.target, link.delay, false});
    });
    module.forEachChild([&links](Module& child) { collectLinks(child, links); });
}

}  // namespace

std::vector<Hop> listHops(Module& network) {
    std::vector<Hop> links;
    collectLinks(network, links);
    Delays relays;
    for (const Hop& link : links) {
        if (!link.to->hasHandler()) relays.emplace(link.to, Duration{});
    }
    // Most links lead straight from a sender to a handler. What is scheduled to a compound module's input takes the
    // routes from there in the sender's partition, so such an input starts none.
    const auto isPlain = [&](const Hop& link) {
        return sends(*link.from) && link.to->hasHandler() && !relays.contains(link.from);
    };
    const auto firstRelayed = std::stable_partition(links.begin(), links.end(), isPlain);
    const std::vector<Hop> relayed{firstRelayed, links.end()};
    links.erase(firstRelayed, links.end());

    Delays senders;
    Delays possibleSenders;
    Delays handlers;
    for (const Hop& link : relayed) {
        if (sends(*link.from)) possibleSenders[link.from];
        if (sends(*link.from) && !relays.contains(link.from)) senders[link.from];
        if (link.to->hasHandler()) handlers[link.to];
    }
    const Delays before = spread(senders, relayed, &Hop::from, &Hop::to);
    const Delays possiblyBefore = spread(possibleSenders, relayed, &Hop::from, &Hop::to);
    const Delays after = spread(handlers, relayed, &Hop::to, &Hop::from);
    for (const Hop& link : relayed) {
        if (!after.contains(link.to) || !possiblyBefore.contains(link.from)) continue;
        const Duration rest = link.delay + after.at(link.to);
        if (before.contains(link.from)) links.push_back({link.from, link.to, before.at(link.from) + rest, false});
        links.push_back({link.from, link.to, possiblyBefore.at(link.from) + rest, true});
        if (sends(*link.from) && relays.contains(link.from)) links.push_back({link.from, link.from, rest, true});
    }
    std::stable_sort(links.begin(), links.end(), [](const Hop& a, const Hop& b) {
        return std::pair{a.delay, a.isIndirect} < std::pair{b.delay, b.isIndirect};
    });
    return links;
}

}  // namespace tickwork::parallel
