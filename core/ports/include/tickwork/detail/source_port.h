#pragma once

#include <tickwork/detail/router.h>
#include <tickwork/model/module.h>
#include <tickwork/model/port.h>

#include <algorithm>
#include <functional>
#include <memory>
#include <vector>

namespace tickwork {

/// Sees a message on its way from an output to one target, and may change it. The result is a delay to add to that of
/// the route, or `Duration::never()` to drop the message.
using Interceptor = std::function<Duration(const Port& target, MessageView message)>;

namespace detail {

/// An output or a requestor. It makes its routes when it first needs them, and keeps them until the topology changes.
class SourcePort : public Port {
protected:
    using Port::Port;

    /// True if there is one route, which is up to date and fit for Router::sendPlain().
    bool hasPlainRoute(const Router& router) const { return version_ == router.getTopologyVersion(); }
    /// Brings the routes up to date. False if they already were.
    bool updateRoutes() {
        const bool isStale = (version_ & ~notPlain) != routerOf(*getOwner()).getTopologyVersion();
        if (isStale) makeRoutes();
        return isStale;
    }
    /// Calls `visit(destination, delay, transfer)` in connection order. All routes but the last get Transfer::Copy.
    void forEachRoute(const auto& visit) {
        if (sole_.input != nullptr) return visit(Destination{sole_}, Duration::fromTicks(soleDelay_), Transfer::Move);
        // A visit may run a handler that changes the list.
        for (std::size_t i = 0, count = list_->routes.size(); i < std::min(count, list_->routes.size()); ++i) {
            const auto [destination, delay] = list_->routes[i];
            visit(destination, delay, i + 1 == count ? Transfer::Move : Transfer::Copy);
        }
    }

    /// Only a port with several routes or none, a delay beyond 64 bits, or an interceptor has this list.
    struct RouteList {
        std::vector<std::pair<Destination, Duration>> routes;
        std::shared_ptr<Interceptor> interceptor;
    };
    static constexpr std::uint32_t notPlain = 1;

    std::uint32_t version_ = 0;  ///< The topology's version when the routes were made, maybe plus `notPlain`.
    Destination sole_;           ///< The only route. Its input is null if the routes are in the list.
    std::uint64_t soleDelay_ = 0;
    std::unique_ptr<RouteList> list_;

private:
    void makeRoutes();
};

}  // namespace detail
}  // namespace tickwork
