#include "signals.h"

#include <tickwork/config/error.h>

#include "network.h"

#include <algorithm>
#include <set>

namespace tickwork {
namespace detail {
namespace {

void forEachMemberInside(const Module& module, const std::function<void(Member&)>& visit) {
    module.forEachMember(visit);
    module.forEachChild([&visit](const Module& child) { forEachMemberInside(child, visit); });
}

/// True if another partition runs a module inside this one.
bool spansPartitions(const Module& module) {
    if (!partitionOf(module).getRun().isSplit()) return false;
    bool spans = false;
    module.forEachChild([&](const Module& child) {
        spans = spans || &child.getPartition() != &module.getPartition() || spansPartitions(child);
    });
    return spans;
}

bool isAtOrInside(std::string_view path, std::string_view outer) {
    return path.starts_with(outer) && (path.size() == outer.size() || path[outer.size()] == '.');
}

/// The module that the path leads to from `module`, or the last one on its way that exists.
const Module& followPath(const Module& module, std::string_view dottedPath) {
    if (dottedPath.empty()) return module;
    const std::size_t end = std::min(dottedPath.find('.', 1), dottedPath.size());
    const Module* child = module.findChild(dottedPath.substr(1, end - 1));
    return child != nullptr ? followPath(*child, dottedPath.substr(end)) : module;
}

/// Reads the subscriber's pattern, and gives the path that all its matches start with.
std::string readPattern(Subscriber& subscriber, const std::string& ownPath) {
    const std::string& text = subscriber.text;
    const std::string& stem = subscriber.pattern.emplace(text).getStem();
    if (!text.starts_with('*') && !text.starts_with(ownPath.substr(0, ownPath.find('.')) + '.')) {
        subscriber.skippedPrefix = ownPath.size() + 1;
        return stem.empty() ? ownPath : fmt::format("{}.{}", ownPath, stem);
    }
    if (isAtOrInside(stem, ownPath)) return stem;
    if (stem.empty() || isAtOrInside(ownPath, stem)) return ownPath;
    throw Error(fmt::format("a module hears only the signals inside it, and {} is outside", stem));
}

}  // namespace

Subscriber::Subscriber(Module& listener, SignalHandler call) : module(listener), handler(std::move(call)) {
    if (!handler) throw Error("a subscription needs a handler");
    number = takeNumber();
}

std::uint64_t Subscriber::takeNumber() {
    static std::atomic<std::uint64_t> count = 0;
    return count++;
}

Subscribers& Signals::enrol(Module& module, Subscriber& subscriber) {
    auto& all = extensionOf<Subscribers>(module);
    if (!networkOf(module).tree.isPastBuilding()) subscriber.placeInBuild = ++all.madeInBuild;
    return all;
}

void Signals::sortSubscribers(const Module& module) {
    forEachMemberInside(module, [](Member& member) {
        if (member.getKind() != MemberKind::Signal) return;
        if (const auto& list = static_cast<AnySignal&>(member).subscribers_)
            std::ranges::sort(list->subscribers, {}, &Subscriber::number);
    });
}

Subscription Signals::subscribe(Module& module, std::string_view pattern, const MessageType* type,
                                SignalHandler handler) {
    if (phaseOf(module) == ModulePhase::Destroying) return {};
    const auto subscriber = std::make_shared<Subscriber>(module, std::move(handler));
    subscriber->text = pattern;
    subscriber->type = type;
    const std::string ownPath = module.getFullPath();
    std::string scope;
    try {
        scope = readPattern(*subscriber, ownPath);
        if (spansPartitions(module)) {
            throw Error("the parallel run has begun, and other partitions run modules inside it; subscribe earlier");
        }
    } catch (const Error& error) {
        throw Error(fmt::format("{} cannot subscribe to '{}': {}", ownPath, pattern, error.what()));
    }

    try {
        forEachMemberInside(followPath(module, std::string_view{scope}.substr(ownPath.size())), [&](Member& member) {
            if (member.getKind() != MemberKind::Signal) return;
            offer(static_cast<AnySignal&>(member), member.getFullPath(), subscriber);
        });
    } catch (...) {
        subscriber->isCancelled = true;
        throw;
    }
    subscriber->place = enrol(module, *subscriber).byScope.emplace(std::move(scope), subscriber);
    return Subscription{subscriber};
}

Subscription Signals::subscribe(AnySignal& signal, SignalHandler handler) {
    if (signal.getOwner() == nullptr) throw Error("cannot subscribe to a signal whose module has been deleted");
    const auto subscriber = std::make_shared<Subscriber>(*signal.getOwner(), std::move(handler));
    join(signal, subscriber);
    Module* maker = ModuleTree::findBuilder();
    if (maker == nullptr) maker = partitionOf(*signal.getOwner()).getCurrentModule();
    if (maker != nullptr) {
        subscriber->text = signal.getFullPath();
        auto& direct = enrol(*maker, *subscriber).direct;
        if (direct.size() == direct.capacity()) std::erase_if(direct, [](const auto& each) { return each.expired(); });
        direct.push_back(subscriber);
    }
    return Subscription{subscriber};
}

void Signals::cancel(Subscriber& subscriber) {
    if (subscriber.isCancelled.exchange(true) || !subscriber.pattern) return;
    // Other partitions may be reading the list. It cannot grow then, so the entry may as well stay.
    if (phaseOf(subscriber.module) == ModulePhase::Destroying || spansPartitions(subscriber.module)) return;
    findExtension<Subscribers>(subscriber.module)->byScope.erase(subscriber.place);
}

void Signals::findSubscribers(AnySignal& signal) {
    std::string path;
    std::vector<std::shared_ptr<Subscriber>> concerned;
    for (const Module* module = signal.getOwner(); module != nullptr; module = module->getOwner()) {
        const Subscribers* all = findExtension<Subscribers>(*module);
        if (all == nullptr) continue;
        if (path.empty()) path = signal.getFullPath();
        for (std::size_t dot = path.find('.'); dot != std::string::npos; dot = path.find('.', dot + 1)) {
            const auto [first, last] = all->byScope.equal_range(std::string_view{path}.substr(0, dot));
            std::for_each(first, last, [&concerned](const auto& entry) { concerned.push_back(entry.second); });
        }
    }
    std::sort(concerned.begin(), concerned.end(), [](const auto& a, const auto& b) { return a->number < b->number; });
    for (const std::shared_ptr<Subscriber>& subscriber : concerned) offer(signal, path, subscriber);
}

void Signals::offer(AnySignal& signal, std::string_view path, const std::shared_ptr<Subscriber>& subscriber) {
    if (subscriber->isCancelled || !subscriber->pattern->matches(path.substr(subscriber->skippedPrefix))) return;
    if (subscriber->type != nullptr && *subscriber->type->info != *signal.getType().info) {
        throw Error(fmt::format("{} subscribes to '{}' for the type {}, but the signal {} carries {}",
                                subscriber->module.getFullPath(), subscriber->text, subscriber->type->getName(), path,
                                signal.getType().getName()));
    }
    subscriber->hasMatched = true;
    join(signal, subscriber);
}

void Signals::join(AnySignal& signal, std::shared_ptr<Subscriber> subscriber) {
    const auto isFull = [](const auto& list) { return list.size() == list.capacity(); };
    const bool needsRoom = signal.subscribers_ && isFull(signal.subscribers_->subscribers);
    if (needsRoom) dropCancelled(signal);
    if (!signal.subscribers_) signal.subscribers_ = std::make_shared<SubscriberList>();
    auto& subscribers = signal.subscribers_->subscribers;
    if (needsRoom) subscribers.reserve(2 * subscribers.size());
    subscribers.push_back(std::move(subscriber));
}

void Signals::dropCancelled(AnySignal& signal) {
    if (signal.subscribers_.use_count() > 1) return;
    std::erase_if(signal.subscribers_->subscribers, [](const auto& each) { return each->isCancelled.load(); });
    if (signal.subscribers_->subscribers.empty()) signal.subscribers_.reset();
}

void Subscribers::onFinished(Module& module) {
    std::optional<std::set<std::string>> names;
    for (const auto& [scope, subscriber] : byScope) {
        if (subscriber->hasMatched || subscriber->isCancelled || !subscriber->needsMatch) continue;
        if (!names) {
            names.emplace();
            bool isAllHere = true;
            forEachMemberInside(module, [&](const Member& member) {
                isAllHere = isAllHere && member.getOwner()->getPartition().isLocal();
                if (member.getKind() == MemberKind::Signal) names->insert(member.getName());
            });
            if (!isAllHere) return;  // Another process may have made the signal.
        }
        // If no signal has a similar name, the pattern may be for a kind of module that this run did not have.
        const std::string& text = subscriber->text;
        const std::string name = text.substr(text.rfind('.') + 1);
        const std::string hint = names->contains(name) ? "; signals of that name have other paths"
                                                       : suggestNames(name, {names->begin(), names->end()});
        const std::string message = fmt::format("the subscription to '{}' has matched no signal{}", text, hint);
        if (!hint.empty()) throw Error(message + " (if that is intended, call allowNoMatch() on it)");
        module.logWarn("{}", message);
    }
}

}  // namespace detail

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
