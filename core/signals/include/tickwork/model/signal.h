#pragma once

#include <tickwork/extension/message_type.h>
#include <tickwork/model/module.h>

#include <functional>
#include <memory>
#include <string>
#include <string_view>

namespace tickwork {

class AnySignal;

/// Takes what a signal of any type emits. The value is the emitter's: read or copy it, but do not change or keep it.
using SignalHandler = std::function<void(AnySignal& signal, MessageView value)>;

namespace detail {
struct SubscriberList;
class Signals;
struct Subscriber;
}  // namespace detail

/// Refers to a subscription. It is safe to keep, and dropping it cancels nothing.
class Subscription {
public:
    Subscription() = default;

    /// No call of the handler begins after this. Does nothing if the subscription has ended.
    void cancel();
    /// States that the pattern is no typing mistake, even if it matches no signal in the whole run.
    Subscription allowNoMatch();

private:
    friend class detail::Signals;
    explicit Subscription(std::weak_ptr<detail::Subscriber> subscriber) : subscriber_(std::move(subscriber)) {}

    std::weak_ptr<detail::Subscriber> subscriber_;
};

/// A signal whose type is not known, as `Simulation::find<AnySignal>(path)` gives it.
class AnySignal : public Member {
public:
    ~AnySignal() override;

    const MessageType& getType() const { return type_; }
    std::string getTypeName() const override { return type_.getName(); }
    /// If false, a value that is costly to make need not be emitted.
    bool hasSubscribers() const { return subscribers_ != nullptr; }
    /// Listens to this signal alone, for as long as it exists. The handler runs on the thread of its partition.
    Subscription subscribe(SignalHandler handler);

protected:
    AnySignal(Module* owner, std::string_view name, const MessageType& type);
    void deliver(const void* value);

private:
    friend class detail::Signals;
    void outliveOwner() override;

    const MessageType& type_;
    std::shared_ptr<detail::SubscriberList> subscribers_;  ///< Shared with the emissions that are under way.
};

/// Tells whoever has subscribed that something has happened, at once and in no event of its own. Without a subscriber
/// that costs one branch.
///
/// What a module's destructor emits reaches nobody. It is an error if handlers emit the signal that called them over
/// 100 deep, or if a subscriber is in another partition.
template <class T = void>
class Signal final : public AnySignal {
public:
    Signal(Module* owner, std::string_view name) : AnySignal(owner, name, detail::messageType<detail::Message<T>>) {}

    /// Calls the handlers in the order in which they subscribed.
    void emit(const detail::Message<T>& value) {
        if (hasSubscribers()) [[unlikely]] {
            deliver(std::addressof(value));
        }
    }
    void emit() requires std::is_void_v<T> { emit({}); }

private:
    std::size_t getObjectSize() const override { return Member::sizeOf(*this); }
};

namespace detail {

/// A null type accepts signals of any type.
Subscription subscribeInside(Module& module, std::string_view pattern, const MessageType* type, SignalHandler handler);

template <class Owner, class Function>
Owner& ownerOfHandler(Module& module, Function Owner::* /*handler*/) {
    return dynamic_cast<Owner&>(module);
}

template <class Handler, class... Value>
void callSubscriber(Handler& handler, Module& source, const Value&... value) {
    if constexpr (std::is_invocable_v<Handler&, Module&, const Value&...>) {
        handler(source, value...);
    } else if constexpr (std::is_invocable_v<Handler&, const Value&...>) {
        handler(value...);
    } else {
        static_assert(
            sizeof(Handler) == 0,
            "the handler of subscribe<T> takes (tickwork::Module& source, const T& value), or the value alone");
    }
}

}  // namespace detail

template <class T, class Handler>
Subscription Module::subscribe(std::string_view pattern, Handler handler) {
    if constexpr (std::is_member_function_pointer_v<Handler>) {
        return subscribe<T>(pattern, std::bind_front(handler, &detail::ownerOfHandler(*this, handler)));
    } else if constexpr (std::same_as<T, MessageView>) {
        return detail::subscribeInside(*this, pattern, nullptr, std::move(handler));
    } else {
        auto typed = [call = std::move(handler)](AnySignal& signal, [[maybe_unused]] MessageView value) mutable {
            if constexpr (std::is_void_v<T>)
                detail::callSubscriber(call, *signal.getOwner());
            else
                detail::callSubscriber(call, *signal.getOwner(), *static_cast<const T*>(value.data));
        };
        return detail::subscribeInside(*this, pattern, &detail::messageType<detail::Message<T>>, std::move(typed));
    }
}

}  // namespace tickwork
