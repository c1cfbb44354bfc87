#pragma once

#include <tickwork/devices.h>

#include "devices/relay.h"

namespace tickwork {

/// The part of a StreamDevice that deals with the operating system, and so is absent from a replay. It tells the device
/// what happens only from the handlers of watches, as a recording needs.
class StreamDevice::Line {
public:
    explicit Line(StreamDevice& device) : device_(device), timer_(device, [this] { onTimer(); }) {}
    virtual ~Line() = default;

    virtual void send(std::string_view bytes) = 0;
    bool isStillOpen(int connection) const { return isOpen_ && connection == connection_.id; }

protected:
    virtual void onTimer() = 0;
    virtual void onReady() = 0;
    /// True if the model is told of the first peer only, and never that a peer has left.
    virtual bool isOneConnection() const { return false; }

    /// Takes over the descriptor.
    void adopt(int descriptor);
    void reportOpened(std::string peer);
    /// Passes on what can be read, or the end of the connection. True at that end.
    bool forwardInput();
    /// Sends the bytes, or drops them if the peer is too slow. It is for a line that cannot disconnect its peer.
    void sendOrDrop(std::string_view bytes);
    /// Closes the stream, and has onTimer() called after `retryInterval`.
    void retryLater();
    /// Warns once, unless there has been a connection: the setting may be wrong.
    void warnOfFirstFailure(std::string_view what, int error);
    devices::Relay& getRelay() const { return *device_.relay_; }
    Duration getRetryInterval() const { return device_.retryInterval_(); }
    std::int64_t getSendLimit() const { return device_.sendLimit_(); }

    StreamDevice& device_;
    devices::WallTimer timer_;
    std::optional<devices::Stream> stream_;
    bool isOpen_ = false;
    Connection connection_;  ///< The current or last one.

private:
    bool hasWarnedOfFailure_ = false;
    bool isDropping_ = false;
};

}  // namespace tickwork
