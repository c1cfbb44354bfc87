#pragma once

#include <tickwork/detail/kernel_event.h>
#include <tickwork/model/member.h>

#include <cstdint>
#include <memory>
#include <vector>

namespace tickwork {

class Carrier;
class MessageSink;

namespace detail {
class PortTable;
struct PortAccess;
}  // namespace detail

/// Names a port of one simulation. Slots count from 0, and are reused after their port is gone. A serial number is
/// never reused, so a key never comes to mean another port.
struct PortKey {
    std::uint32_t slot = 0;
    std::uint32_t serial = 0;

    friend bool operator==(PortKey, PortKey) = default;
};

/// Names a port of any simulation. Safe to keep after the port or the simulation is gone.
struct PortId {
    std::uint64_t simulation = 0;
    PortKey key;

    friend bool operator==(PortId, PortId) = default;
};

/// Where a link or a chain of links leads, and its delay.
struct Route {
    Port* target;
    Duration delay;
};

struct PortOptions {
    bool optional = false;  ///< Using the port while it is unconnected does nothing, where it would be an error.
};

/// An end of a link.
class Port : public Member {
public:
    ~Port() override;

    std::string getFullName() const override;
    /// The place in a port vector, or -1.
    int getIndex() const { return index_; }
    PortId getPortId() const;
    PortKey getKey() const { return key_; }
    /// The links that start here, in connection order.
    std::vector<Route> getLinks() const;
    /// The ports with a handler that the links lead to, through any compound modules, in connection order. The entry of
    /// a Carrier is one of them, and the route goes on from the carrier's exit.
    std::vector<Route> getRoutes() const;
    bool isConnected() const;
    /// False for a port that passes on what it gets.
    virtual bool hasHandler() const { return false; }
    /// The carrier, such as a Link, whose entry this is; otherwise null.
    virtual Carrier* getCarrier() const { return nullptr; }
    virtual const MessageType& getMessageType() const = 0;
    std::string getTypeName() const override { return getMessageType().getName(); }

protected:
    Port(Module* owner, std::string_view name, MemberKind kind, int index, PortOptions options = {});

    /// As getRoutes(), for sending. Throws if a required port is unconnected, or a move-only type has several targets.
    std::vector<Route> getUsableRoutes() const;

private:
    friend class detail::PortTable;
    friend struct detail::PortAccess;

    /// Handles or passes on a message now, within the current event, moving from it.
    virtual void receive(void* message);
    /// Makes a port that hands this output's messages to the sink. Null unless this is an output of an Encodable type.
    virtual Port* makeSinkPort(MessageSink& /*sink*/) { return nullptr; }
    void outliveOwner() override { leaveNetwork(); }
    void leaveNetwork();

    bool isOptional_;
    bool isCrossed_ = false;  ///< Another partition sends to it or through it.
    int index_;
    PortKey key_;
    mutable std::uint32_t newestLink_ = 0;
};

namespace detail {

/// The private functions and data of a port that the kernel uses.
struct PortAccess {
    /// The tag of an event for this port.
    static std::uint32_t getEventTag(const Port& port) { return KernelEvent::tagForPort(port.key_.slot); }
    static void receive(Port& port, void* message) { port.receive(message); }
    static Port* makeSinkPort(Port& port, MessageSink& sink) { return port.makeSinkPort(sink); }
    static PortOptions getOptions(const Port& port) { return {port.isOptional_}; }
    static std::vector<Route> getUsableRoutes(const Port& port) { return port.getUsableRoutes(); }
};

/// Gives the ports at which the routes end, after any carriers. A loop is an error.
std::vector<Port*> findFinalTargets(const Port& port);

}  // namespace detail
}  // namespace tickwork
