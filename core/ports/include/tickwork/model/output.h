#pragma once

#include <tickwork/detail/source_port.h>
#include <tickwork/model/input.h>

namespace tickwork {

/// Takes what an AnyCollector collects, on the thread of the output's partition.
class MessageSink {
public:
    virtual ~MessageSink() = default;
    virtual void take(SimTime time, MessageView message) = 0;
};

namespace detail {

template <class T>
class SinkPort final : public Receiver<T> {
public:
    SinkPort(Module* owner, MessageSink& sink)
        : Receiver<T>(owner, "collector", MemberKind::Collector, -1, &Receiver<T>::template kindFor<Call, true>),
          sink_(sink) {}

private:
    struct Call {
        static void handle(Receiver<T>& port, T&& message, Priority /*priority*/) {
            static_cast<SinkPort&>(port).sink_.take(port.getOwner()->simTime(),
                                                    {&messageType<T>, std::addressof(message)});
        }
    };

    MessageSink& sink_;
};

}  // namespace detail

/// An output whose type of message is not known, as `Simulation::find<AnyOutput>(path)` gives it.
class AnyOutput : public detail::SourcePort {
public:
    /// These two move from the message. A message of another type than the output's is an error.
    void send(MessageView message, Priority priority = {}) { sendAfter({}, message, priority); }
    void sendAfter(Duration delay, MessageView message, Priority priority = {});

    /// From now on, the interceptor is called for each target of each message that is sent here, before the message
    /// enters any channel. An empty function removes it. It does not see what other outputs send through this one, and
    /// a checkpoint does not hold it. Outputs without an interceptor pay nothing.
    void setInterceptor(Interceptor interceptor);

protected:
    using SourcePort::SourcePort;

    /// The general way. It moves from the message.
    void sendByRoutes(SimTime start, Priority priority, void* message) {
        detail::Router& router = detail::routerOf(*getOwner());
        const bool hasSoleRoute = version_ == (router.getTopologyVersion() | notPlain) && sole_.input != nullptr;
        if (!hasSoleRoute) return sendToAll(start, priority, message);
        router.send(*getOwner(), sole_, detail::KernelPartition::later(start, soleDelay_), priority, message);
    }

private:
    friend Carrier;

    void sendToAll(SimTime start, Priority priority, void* message);
    void sendIntercepted(SimTime start, Priority priority, void* message);
};

/// Sends messages of type T. With several targets it copies to each in connection order, and moves into the last.
///
/// Sending on an output that is not connected is an error, unless the output is optional. An output whose only target
/// was deleted is not connected.
///
/// A move-only message can have only one target. The standard containers claim to be copyable even if their elements
/// are not. So a message class that holds such a container, and has constructors or private members, must delete its
/// copy constructor.
template <class T>
class Output final : public AnyOutput {
    using Message = detail::Message<T>;

public:
    using Carries = T;

    Output(Module* owner, std::string_view name, PortOptions options = {}) : Output(owner, name, -1, options) {}

    void send(Message&& message, Priority priority = {}) {
        sendAt(getOwner()->simTime(), priority, std::move(message));
    }
    /// The delay adds to that of the link.
    void sendAfter(Duration delay, Message&& message, Priority priority = {}) {
        if (delay != Duration::never())
            sendAt(detail::partitionOf(*getOwner()).after(delay), priority, std::move(message));
    }
    void send(const Message& message, Priority priority = {}) { send(Message(message), priority); }
    void sendAfter(Duration delay, const Message& message, Priority priority = {}) {
        sendAfter(delay, Message(message), priority);
    }
    void send(Priority priority = {}) requires std::is_void_v<T> { send(Message{}, priority); }
    void sendAfter(Duration delay, Priority priority = {}) requires std::is_void_v<T> {
        sendAfter(delay, Message{}, priority);
    }

    /// The inputs that handle what is sent here, in connection order.
    std::vector<Input<T>*> getTargets() const {
        std::vector<Input<T>*> targets;
        for (Port* target : detail::findFinalTargets(*this)) {
            if (target->getKind() == MemberKind::Input) targets.push_back(static_cast<Input<T>*>(target));
        }
        return targets;
    }
    const MessageType& getMessageType() const override { return detail::messageType<Message>; }

private:
    friend class detail::PortVector<Output, PortOptions>;

    std::size_t getObjectSize() const override { return Member::sizeOf(*this); }
    Output(Module* owner, std::string_view name, int index, PortOptions options)
        : AnyOutput(owner, name, MemberKind::Output, index, options) {}

    Port* makeSinkPort([[maybe_unused]] MessageSink& sink) override {
        if constexpr (Encodable<Message>) return new detail::SinkPort<Message>{getOwner(), sink};
        return nullptr;
    }

    void sendAt(SimTime start, Priority priority, Message&& message) {
        detail::ModelPartition& partition = detail::partitionOf(*getOwner());
        if (!hasPlainRoute(detail::routerOf(partition))) return sendInGeneral(start, priority, std::move(message));
        detail::routerOf(partition).sendPlain(partition, detail::rankOf(*getOwner()), sole_,
                                              detail::KernelPartition::later(start, soleDelay_), priority, message);
    }
    /// The message comes by value, so that on the plain way it can stay in registers.
    [[gnu::noinline]] void sendInGeneral(SimTime start, Priority priority, Message message) {
        sendByRoutes(start, priority, std::addressof(message));
    }
};

}  // namespace tickwork
