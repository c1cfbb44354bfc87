#pragma once

#include <tickwork/detail/handler.h>
#include <tickwork/detail/router.h>
#include <tickwork/model/module.h>
#include <tickwork/model/port.h>

namespace tickwork {

/// Names an input for a SchedulerHandle.
template <class T>
struct InputId : PortId {
    using Carries = T;
};

template <class T>
class InputVector;

namespace detail {

template <class Element, class Setting>
class PortVector;

void executeLateBound(KernelEvent& event, KernelPartition& partition);

}  // namespace detail

/// An input whose type of message is not known, as `Simulation::find<AnyInput>(path)` gives it.
class AnyInput : public Port {
public:
    bool hasHandler() const final { return kind_ != nullptr; }

protected:
    AnyInput(Module* owner, std::string_view name, MemberKind role, int index, const detail::DeliveryKind* kind,
             PortOptions options)
        : Port(owner, name, role, index, options), kind_(kind) {
        updatePartitionTag();
    }

    std::uint32_t partitionTag_ = 0;    ///< Its router's tag, or 0 if it has no handler.
    const detail::DeliveryKind* kind_;  ///< Null if it has no handler.

private:
    friend struct detail::Destination;
    friend class detail::PartitionBoundaries;
    friend class detail::Router;
    friend void detail::executeLateBound(detail::KernelEvent&, detail::KernelPartition&);

    void updatePartitionTag() { partitionTag_ = hasHandler() ? detail::routerOf(*getOwner()).getPartitionTag() : 0; }
    void receive(void* message) final;
};

namespace detail {

/// A port that messages of type T are delivered to: an input, the entry of a carrier, or a collector.
template <class T>
class Receiver : public AnyInput {
public:
    const MessageType& getMessageType() const final { return messageType<T>; }

protected:
    static constexpr unsigned sizeClass = EventPool::sizeClassFor<T>();

    static void destroy(KernelEvent& event) { std::destroy_at(&event.payload<T>()); }
    static MessageView view(KernelEvent& event) { return {&messageType<T>, &event.payload<T>()}; }
    static void store(KernelEvent& event, void* message, [[maybe_unused]] Transfer transfer) {
        if constexpr (isCopyable<T>()) {
            if (transfer == Transfer::Copy) return event.emplace<T>(*static_cast<T*>(message));
        }
        event.emplace<T>(std::move(*static_cast<T*>(message)));
    }
    template <class Call>
    static void execute(KernelEvent& event, KernelPartition& partition) {
        auto& port = static_cast<Receiver&>(*event.getTarget());
        const Priority priority = event.getPriority();
        partition.setCurrentModule(port.getOwner());
        if constexpr (std::is_trivially_copyable_v<T> && sizeof(T) <= 2 * sizeof(void*)) {
            // With the message in registers, nothing is left to do after the handler.
            T message = std::move(event.payload<T>());
            partition.getPool().release(event, sizeClass);
            Call::handle(port, std::move(message), priority);
        } else {
            const Finally release{[&] {
                destroy(event);
                partition.getPool().release(event, sizeClass);
            }};
            Call::handle(port, std::move(event.payload<T>()), priority);
        }
    }
    template <class Call>
    static void handle(Part& port, void* message, Priority priority) {
        Call::handle(static_cast<Receiver&>(port), std::move(*static_cast<T*>(message)), priority);
    }

    static constexpr DeliveryKind lateBoundKind{
        {executeLateBound, destroy, view, sizeClass}, &messageType<T>, store, nullptr, nullptr, false};
    /// `Call::handle(port, T&&, Priority)` knows the type of the handler.
    template <class Call, bool IsImmediate>
    static constexpr DeliveryKind kindFor{
        {execute<Call>, destroy, view, sizeClass}, &messageType<T>, store, handle<Call>, &lateBoundKind, IsImmediate};

    Receiver(Module* owner, std::string_view name, MemberKind role, int index, const DeliveryKind* kind,
             PortOptions options = {})
        : AnyInput(owner, name, role, index, kind, options) {}

private:
    friend Module;

    /// Schedules a message for this input or, if it has no handler, for those that it leads to.
    void post(Module& sender, SimTime time, Priority priority, T&& message) {
        ModelPartition& partition = partitionOf(sender);
        Destination to{this, &lateBoundKind, KernelEvent::tagForPort(KernelEvent::unknownSlot),
                       routerOf(partition).locate(*this)};
        if (to.partition == Router::unlocated) [[likely]] {
            if (!routerOf(partition).isPlainTag(partitionTag_)) [[unlikely]] {
                return postInGeneral(sender, time, priority, std::move(message));
            }
            to = {this, kind_, PortAccess::getEventTag(*this)};
        }
        routerOf(partition).sendPlain(partition, rankOf(sender), to, time, priority, message);
    }
    /// The message comes by value, so that on the plain way it can stay in registers.
    [[gnu::noinline]] void postInGeneral(Module& sender, SimTime time, Priority priority, T message) {
        routerOf(sender).sendTo(sender, *this, time, priority, std::addressof(message));
    }
};

/// The handler of an input, or of each element of a vector of them.
struct InputHandler {
    const DeliveryKind* kind = nullptr;
    HandlerStorage function;
};

}  // namespace detail

/// Receives messages of type T. It may have many sources.
///
/// The handler takes `T`, `const T&` or `T&&`, and a lambda may capture at most two pointers. A message may have an
/// alignment of up to 4096 bytes. A chain of up to 5000 ports without handlers takes a single event.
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

    std::size_t getObjectSize() const override { return Member::sizeOf(*this); }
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
        return {&Base::template kindFor<Call<Owner, Function, Index...>, false>, detail::HandlerStorage{handler}};
    }

    template <class Owner, class Function, class... Index>
    struct Call {
        static void handle(Base& port, [[maybe_unused]] Message&& message, Priority /*priority*/) {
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
