#pragma once

#include <tickwork/embedding/time_hold.h>

#include "devices/framing.h"
#include "devices/stream.h"

#include <deque>
#include <map>
#include <set>
#include <vector>

namespace tickwork::devices {

/// The values of the parameter `holdTime`.
enum class HoldMode : std::uint8_t { Never, AfterSend, FromStart };

/// Passes what a live device has read to the model. Only the handlers of watches may call the `pass` functions.
///
/// A device that does not hold time passes everything at once. One that does keeps it in a queue, as whole messages,
/// and lets one message through for each that it has sent. The model then sees the same at any speed of the peer.
class Relay {
public:
    /// A device with connections has a `framing`.
    Relay(Module& device, HoldMode mode, std::optional<Framing> framing);

    bool holdsTime() const { return holdsTime_; }

    template <class T>
    void passMessage(int connection, const Input<T>& input, T message, std::size_t size) {
        pass(Kind::Message, connection, input, std::move(message), size);
    }
    template <class T>
    void passOpened(const Input<T>& input, const T& connection) {
        pass(Kind::Opened, connection.id, input, connection, 0);
    }
    template <class T>
    void passClosed(const Input<T>& input, const T& connection) {
        endMessages(connection.id);
        pass(Kind::Closed, connection.id, input, connection, 0);
    }
    /// Has `passOn` called with the bytes or, if the device holds time, with each whole message.
    void cutIfHolding(int connection, std::string bytes, const Framing::Consumer& passOn);

    /// Calls `write` with the message. A device that holds time then awaits a reply, and keeps what it is to write
    /// until its first peer has connected.
    template <class T, class Write>
    void send(const T& message, const Write& write) {
        if (awaitsConnection_) {
            deferredWrites_.emplace_back([message, write] { write(message); });
        } else {
            write(message);
        }
        if (holdsTime_) awaitReply();
    }

    /// Says why time is being held. Empty if it is not.
    std::string describeWait() const;
    /// Logs each text once, in express mode too. An empty text is no warning.
    void warnOnce(const std::string& text);

private:
    enum class Kind : std::uint8_t { Opened, Message, Closed };
    struct Item {
        Kind kind;
        int connection;
        std::size_t size;
        std::function<void(const SchedulerHandle&)> inject;
    };
    struct Unfinished {
        std::string bytes;
        Framing::Consumer passOn;
    };

    template <class T>
    void pass(Kind kind, int connection, const Input<T>& input, T value, std::size_t size) {
        if (!holdsTime_) return handle_.inject(input, std::move(value));
        enqueue({kind, connection, size + sizeof(Item),
                 [&input, value = std::move(value)](const SchedulerHandle& handle) { handle.inject(input, value); }});
    }
    void enqueue(Item item);
    void awaitReply();
    /// Injects the queue up to each item that is awaited, and releases the hold once nothing more is.
    void passAwaited();
    void passUpTo(const std::deque<Item>::iterator& last);
    void endMessages(int connection);

    Module& device_;
    const SchedulerHandle handle_;
    const bool holdsTime_;
    const std::optional<Framing> framing_;
    std::optional<TimeHold> hold_;
    bool awaitsConnection_;
    std::uint64_t awaitedReplies_;
    std::vector<std::function<void()>> deferredWrites_;
    std::deque<Item> queue_;
    std::size_t queuedBytes_ = 0;
    std::map<int, Unfinished> unfinished_;
    std::set<std::string> warnings_;
    WallTimer queueTimer_;
    WallTimer gapTimer_;
};

}  // namespace tickwork::devices
