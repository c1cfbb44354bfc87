#include <tickwork/config/error.h>
#include <tickwork/extension/carrier.h>
#include <tickwork/model/output.h>

namespace tickwork {

using detail::Destination;
using detail::KernelPartition;
using detail::Transfer;

void detail::SourcePort::makeRoutes() {
    const Router& router = routerOf(*getOwner());
    const std::vector<Route> routes = getUsableRoutes();
    version_ = router.getTopologyVersion() | notPlain;
    if (routes.size() == 1 && routes[0].delay.ticks() >> 64 == 0 && !(list_ && list_->interceptor)) {
        sole_ = router.findDestination(*routes[0].target);
        soleDelay_ = static_cast<std::uint64_t>(routes[0].delay.ticks());
        if (getKind() == MemberKind::Output && router.isPlain(sole_)) version_ &= ~notPlain;
        return;
    }
    sole_ = {};
    if (!list_) list_ = std::make_unique<RouteList>();
    list_->routes.clear();
    for (const auto& [target, delay] : routes) list_->routes.emplace_back(router.findDestination(*target), delay);
}

void AnyOutput::sendAfter(Duration delay, MessageView message, Priority priority) {
    if (message.type == nullptr || *message.type->info != *getMessageType().info) {
        throw Error(fmt::format("{} carries {}, and cannot send {}", getFullPath(), getTypeName(),
                                message.type != nullptr ? message.type->getName() : "an empty message"));
    }
    if (delay != Duration::never()) sendByRoutes(detail::partitionOf(*getOwner()).after(delay), priority, message.data);
}

void AnyOutput::setInterceptor(Interceptor interceptor) {
    if (const auto* carrier = dynamic_cast<Carrier*>(getOwner()); carrier != nullptr && &carrier->getExit() == this) {
        throw Error(fmt::format("{} is the exit of a channel, and takes no interceptor; use the output that feeds it",
                                getFullPath()));
    }
    requireOwnPartition(*getOwner(), "intercept the messages of", getFullName());
    if (!list_) list_ = std::make_unique<RouteList>();
    list_->interceptor = interceptor ? std::make_shared<Interceptor>(std::move(interceptor)) : nullptr;
    version_ = 0;
}

void AnyOutput::sendToAll(SimTime start, Priority priority, void* message) {
    Module& owner = *getOwner();
    detail::Router& router = detail::routerOf(owner);
    updateRoutes();
    if (list_ && list_->interceptor) return sendIntercepted(start, priority, message);
    forEachRoute([&](const Destination& to, Duration delay, Transfer transfer) {
        router.send(owner, to, KernelPartition::later(start, delay), priority, message, transfer);
    });
}

[[gnu::noinline]] void AnyOutput::sendIntercepted(SimTime start, Priority priority, void* message) {
    const std::shared_ptr<Interceptor> intercept = list_->interceptor;  // It may remove itself.
    forEachRoute([&](const Destination& to, Duration delay, Transfer transfer) {
        const MessageView original{&getMessageType(), message};
        AnyMessage own = transfer == Transfer::Copy ? AnyMessage::copyFrom(original) : AnyMessage{original};
        const Duration extra = (*intercept)(static_cast<Port&>(*to.input), own.view());
        if (extra == Duration::never()) return;
        if (extra < Duration{})
            throw Error(fmt::format("the interceptor of {} gave the negative delay {}", getFullPath(), extra));
        detail::routerOf(*getOwner())
            .send(*getOwner(), to, KernelPartition::later(start, delay + extra), priority, own.view().data);
    });
}

}  // namespace tickwork
