#pragma once

#include <tickwork/detail/handler.h>
#include <tickwork/model/module.h>
#include <tickwork/model/port.h>

#include <span>

namespace tickwork {

/// Names an input for a SchedulerHandle.
template <class T>
struct InputId : PortId {
    using Carries = T;
};

template <class T>
class InputVector;
template <class T>
class Output;

namespace detail {

template <class Element, class Setting>
class PortVector;

/// An event kind that can also call its handler on a message that is not in an event.
struct DeliveryKind : EventKind {
    /// Only a carrier has a use for the priority.
    void (*handle)(Port& input, void* message, Priority priority);
};

/// A port that messages of type T are delivered to.
template <class T>
class Receiver : public Port {
public:
    bool hasHandler() const final { return kind_ != nullptr; }
    const MessageType& getMessageType() const final { return messageType<T>; }

protected:
    /// `Call::handle(port, T&&)` knows the type of the handler.
    template <class Call>
    static constexpr DeliveryKind describeDelivery() {
        const auto execute = [](KernelEvent& event, KernelPartition& partition) {
            auto& port = static_cast<Receiver&>(*event.getTarget());
            partition.setCurrentModule(port.getOwner());
            if constexpr (std::is_trivially_copyable_v<T> && sizeof(T) <= 2 * sizeof(void*)) {
                // With the message in registers, nothing is left to do after the handler.
                T message = std::move(event.payload<T>());
                partition.getPool().release(event, sizeClass);
                Call::handle(port, std::move(message));
            } else {
                const Finally release{[&] {
                    std::destroy_at(&event.payload<T>());
                    partition.getPool().release(event, sizeClass);
                }};
                Call::handle(port, std::move(event.payload<T>()));
            }
        };
        const auto handle = [](Port& port, void* message, Priority /*priority*/) {
            Call::handle(static_cast<Receiver&>(port), std::move(*static_cast<T*>(message)));
        };
        return {{execute, destroyMessage, viewMessage, sizeClass}, handle};
    }
    template <class Call>
    static constexpr DeliveryKind kindFor = describeDelivery<Call>();

    Receiver(Module* owner, std::string_view name, MemberKind role, int index, const DeliveryKind* kind,
             PortOptions options = {})
        : Port(owner, name, role, index, options), kind_(kind) {
        rehome();
    }

private:
    friend Module;
    template <class>
    friend class tickwork::Output;

    static constexpr unsigned sizeClass = EventPool::sizeClassFor<T>();

    static const EventKind& getKeyedKind() {
        static constexpr EventKind kind{[](KernelEvent& event, KernelPartition& partition) {
                                            event.set(KernelEvent::Dead);
                                            static_cast<Receiver&>(*event.getTarget()).kind_->execute(event, partition);
                                        },
                                        destroyMessage, viewMessage, sizeClass};
        return kind;
    }
    static const EventKind& getUnseenKind() {
        static constexpr EventKind kind{executeUnseen, destroyMessage, viewMessage, sizeClass};
        return kind;
    }

    /// Schedules a message for this port or, if it has no handler, for those that it leads to.
    void post(Module& sender, SimTime time, Priority priority, T&& message) {
        const Router& router = partitionOf(sender).router;
        const int located = router.locate(*this);
        if (located != PortAtlas::unknown && router.sendsUnseen(located)) [[unlikely]] {
            sendUnseen(sender, time, {located, priority}, std::move(message));
        } else if (kind_ == nullptr) [[unlikely]] {
            passOn(sender, time, priority, std::move(message));
        } else {
            schedule(sender, time, priority, std::move(message));
        }
    }

    /// As post(), for a port that is known to have a handler.
    template <class Source>
    void deliver(Module& sender, SimTime time, Priority priority, Source&& message) {
        if (const int located = partitionOf(sender).router.locate(*this); partitionOf(sender).router.isRemote(located))
            [[unlikely]] {
            sendUnseen(sender, time, {located, priority}, std::forward<Source>(message));
        } else {
            schedule(sender, time, priority, std::forward<Source>(message));
        }
    }

    void receive(void* message) final {
        if (kind_ != nullptr) return kind_->handle(*this, message, {});
        passOn(*getOwner(), getOwner()->simTime(), {}, std::move(*static_cast<T*>(message)));
    }
    KernelEvent& makeDelivery(KernelPartition& partition, SimTime time, Priority priority, void* message) final {
        return makeEvent(partition, time, priority, std::move(*static_cast<T*>(message)));
    }
    const EventKind* findDeliveryKind(Delivery way) const final {
        return way == Delivery::Plain ? kind_ : way == Delivery::Keyed ? &getKeyedKind() : &getUnseenKind();
    }
    void rehome() final {
        home_ = getKind() == MemberKind::Input ? partitionOf(*getOwner()).router.getHome(getCarrier() != nullptr) : 0;
    }

    /// Sends a copy down each route but the last, which gets the original.
    static void fanOut(Module& sender, std::span<const Route> routes, SimTime time, Priority priority, T& message) {
        if (routes.empty()) return;
        const auto arrivalBy = [time](const Route& route) {
            const Ticks delay = route.delay.ticks();
            return delay >> 64 == 0 ? KernelPartition::later(time, static_cast<std::uint64_t>(delay))
                                    : KernelPartition::later(time, route.delay);
        };
        const auto target = [](const Route& route) { return static_cast<Receiver*>(route.target); };
        if constexpr (isCopyable<T>()) {
            for (const Route& route : routes.first(routes.size() - 1)) {
                target(route)->deliver(sender, arrivalBy(route), priority, message);
            }
        }
        target(routes.back())->deliver(sender, arrivalBy(routes.back()), priority, std::move(message));
    }

    static void destroyMessage(KernelEvent& event) { std::destroy_at(&event.payload<T>()); }
    static MessageView viewMessage(KernelEvent& event) { return {&messageType<T>, &event.payload<T>()}; }

    template <class Source>
    KernelEvent& makeEvent(KernelPartition& partition, SimTime time, Priority priority, Source&& message) {
        KernelEvent& event =
            partition.getPool().make(*kind_, sizeClass, this, time, priority, PortAccess::getEventTag(*this));
        event.emplace<T>(std::forward<Source>(message));
        return event;
    }
    /// Every local message of a run comes through here.
    template <class Source>
    void schedule(Module& sender, SimTime time, Priority priority, Source&& message) {
        ModelPartition& partition = partitionOf(sender);
        if (!partition.router.isPlainHome(home_)) [[unlikely]] {
            return dispatch(sender, time, priority, std::forward<Source>(message));
        }
        detail::schedule(sender, makeEvent(partition, time, priority, std::forward<Source>(message)));
    }
    [[gnu::noinline]] void dispatch(Module& sender, SimTime time, Priority priority, T message) {
        ModelPartition& partition = partitionOf(sender);
        if (home_ != partition.router.getHome(true) || time != partition.getTime()) {
            return partition.router.dispatch(sender, makeEvent(partition, time, priority, std::move(message)));
        }
        // A carrier takes the message within the sender's event.
        Module* const running = partition.getCurrentModule();
        partition.noteChange();
        partition.setCurrentModule(getOwner());
        kind_->handle(*this, &message, priority);
        partition.setCurrentModule(running);
    }
    /// Two arguments in one register, which leaves one for the message.
    struct Address {
        int partition;
        Priority priority;
    };
    [[gnu::noinline]] void sendUnseen(Module& sender, SimTime time, Address address, T message) {
        const auto [target, priority] = address;
        constexpr std::uint32_t tag = KernelEvent::unknownSlot << KernelEvent::flagBits | KernelEvent::ForPort;
        ModelPartition& partition = partitionOf(sender);
        KernelEvent& event = partition.getPool().make(getUnseenKind(), sizeClass, this, time, priority, tag);
        event.emplace<T>(std::move(message));
        event.setOrderKey(partition.takeOrderKey(rankOf(sender), time));
        if (!Encodable<T> || !partition.router.tryPost(target, event)) partition.router.forward(target, event);
    }
    static void executeUnseen(KernelEvent& event, KernelPartition& partition) {
        const auto& port = static_cast<Receiver&>(*event.getTarget());
        if (&partitionOf(*port.getOwner()) != &partition) [[unlikely]] {
            partition.getPool().discard(event);
            throwOfAnotherSimulation(port);
        }
        port.kind_->execute(event, partition);
    }
    [[gnu::noinline]] void passOn(Module& sender, SimTime time, Priority priority, T message) {
        partitionOf(sender).router.requireReachable(*this);
        fanOut(sender, getUsableRoutes(), time, priority, message);
    }

    std::uint32_t home_ = 0;
    const DeliveryKind* kind_;
};

/// The handler of an input, or of each element of a vector of them.
struct InputHandler {
    const DeliveryKind* kind = nullptr;
    HandlerStorage function;
};

}  // namespace detail

/// Receives messages of type T. It may have many sources.
template <class T>
class Input final : public detail::Receiver<detail::Message<T>> {
    using Message = detail::Message<T>;
    using Base = detail::Receiver<Message>;

public:
    using Carries = T;

    /// The handler is a member function of the owner, or a lambda such as `[this](T message) {...}`.
    template <class Owner, class Function>
    requires(!std::same_as<Function, PortOptions>) Input(Owner* owner, std::string_view name, Function handler)
        : Input(owner, name, -1, bind<Owner>(handler)) {}
    /// Without a handler, the input of a compound module: it passes messages on to what it is connected to.
    Input(Module* owner, std::string_view name, PortOptions options = {}) : Input(owner, name, -1, {}, options) {}

    InputId<T> id() const { return {this->getPortId()}; }
    operator InputId<T>() const { return id(); }  // NOLINT(google-explicit-constructor)

private:
    friend class InputVector<T>;
    friend class detail::PortVector<Input, detail::InputHandler>;

    Input(Module* owner, std::string_view name, int index, const detail::InputHandler& handler,
          PortOptions options = {})
        : Base(owner, name, MemberKind::Input, index, handler.kind, options), handler_(handler.function) {}

    /// `Index` is `int` for the elements of a vector, and absent otherwise.
    template <class Owner, class... Index, class Function>
    static detail::InputHandler bind(Function handler) {
        if constexpr (std::is_void_v<T>) {
            static_assert(detail::HandlerFor<Function, Owner, Index...>,
                          "the handler of an Input<void> takes nothing; that of an InputVector<void> takes (int)");
        } else {
            static_assert(detail::HandlerFor<Function, Owner, Index..., Message&&>,
                          "the handler of an Input<T> takes (T); that of an InputVector<T> takes (int index, T)");
        }
        return {&Base::template kindFor<Call<Owner, Function, Index...>>, detail::HandlerStorage{handler}};
    }

    template <class Owner, class Function, class... Index>
    struct Call {
        static void handle(Base& port, [[maybe_unused]] Message&& message) {
            const detail::HandlerStorage& handler = static_cast<Input&>(port).handler_;
            if constexpr (std::is_void_v<T>) {
                handler.call<Owner, Function>(port.getOwner(), Index{port.getIndex()}...);
            } else {
                handler.call<Owner, Function>(port.getOwner(), Index{port.getIndex()}..., std::move(message));
            }
        }
    };

    detail::HandlerStorage handler_;
};

}  // namespace tickwork
