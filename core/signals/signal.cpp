#include <tickwork/config/error.h>
#include <tickwork/model/signal.h>

#include "members.h"
#include "signals.h"

#include <utility>

namespace tickwork {

using detail::Signals;

void Subscription::cancel() {
    if (const auto subscriber = std::exchange(subscriber_, {}).lock()) Signals::cancel(*subscriber);
}

Subscription Subscription::allowNoMatch() {
    if (const auto subscriber = subscriber_.lock()) subscriber->needsMatch = false;
    return *this;
}

AnySignal::AnySignal(Module* owner, std::string_view name, const MessageType& type)
    : Member(owner, name, MemberKind::Signal), type_(type) {
    const auto isNamesake = [this](Member& other) { return &other != this && other.getKind() == MemberKind::Signal; };
    if (detail::Members::find(*owner, name, isNamesake) != nullptr) {
        throw Error(fmt::format("the module has two signals named '{}'", name));
    }
    Signals::findSubscribers(*this);
}

AnySignal::~AnySignal() { AnySignal::outliveOwner(); }

void AnySignal::outliveOwner() {
    if (subscribers_) std::exchange(subscribers_, nullptr)->isSignalGone = true;
}

Subscription AnySignal::subscribe(SignalHandler handler) { return Signals::subscribe(*this, std::move(handler)); }

void AnySignal::deliver(const void* value) {
    detail::partitionOf(*getOwner()).noteChange();
    // A handler could meet members that are destroyed already.
    if (detail::phaseOf(*getOwner()) == detail::ModulePhase::Destroying) return;
    if (constexpr long deepestNesting = 100; subscribers_.use_count() > deepestNesting) {
        throw Error(fmt::format("the signal {} is emitted by its own subscribers, over {} deep", getFullPath(),
                                deepestNesting));
    }
    Signals::dropCancelled(*this);
    const std::shared_ptr<detail::SubscriberList> list = subscribers_;
    if (!list) return;

    detail::KernelPartition& partition = detail::partitionOf(*getOwner());
    Module* const emitter = partition.getCurrentModule();
    // A handler may subscribe, cancel, emit, and destroy this signal.
    for (std::size_t i = 0, count = list->subscribers.size(); i < count && !list->isSignalGone; ++i) {
        detail::Subscriber& subscriber = *list->subscribers[i];
        if (subscriber.isCancelled) continue;
        if (&detail::partitionOf(subscriber.module) != &partition) {
            throw Error(fmt::format(
                "the signal {} cannot reach {}, which subscribes to '{}' from another partition; record with a pooled "
                "statistic or counter in each module, give both modules the same partition-id, or use the sequential "
                "scheduler",
                getFullPath(), subscriber.module.getFullPath(), subscriber.text));
        }
        partition.setCurrentModule(&subscriber.module);
        subscriber.handler(*this, {&type_, const_cast<void*>(value)});
    }
    partition.setCurrentModule(emitter);
}

Subscription detail::subscribeInside(Module& module, std::string_view pattern, const MessageType* type,
                                     SignalHandler handler) {
    return Signals::subscribe(module, pattern, type, std::move(handler));
}

}  // namespace tickwork
