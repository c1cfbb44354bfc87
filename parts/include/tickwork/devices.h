#pragma once

// Modules that join a model to sockets and serial lines. None of them blocks the loop. In a replay they open nothing,
// and give what the recording holds.

#include <tickwork/model/fields.h>
#include <tickwork/model/output.h>
#include <tickwork/model/param.h>
#include <tickwork/model/state.h>
#include <tickwork/model/timer.h>

#include <cstdint>
#include <deque>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>

namespace tickwork {

namespace devices {
struct Framing;
class Relay;
}  // namespace devices

struct Datagram {
    /// Leaves out the peer's port, which the operating system chooses anew for each run.
    Datagram forFingerprint() const;

    std::string bytes;
    /// "127.0.0.1:5000" or "[::1]:5000". To send, it may be empty: that is the socket's peer, or else the last sender.
    std::string peer = {};

    TICKWORK_FIELDS(bytes, peer)
};

/// Tells of a connection that has been made or has ended.
struct Connection {
    /// Leaves out what the operating system chooses: the peer's port or pty, and the words for the cause.
    Connection forFingerprint() const { return {id, {}}; }

    int id = 0;  ///< A device counts its connections from 1.
    std::string peer;
    std::string cause = {};  ///< Why it has ended.

    TICKWORK_FIELDS(id, peer, cause)
};

/// What a TcpServer has from a client, or is to send to one.
struct ClientBytes {
    static constexpr int everyone = 0;

    int client = everyone;  ///< The id of its Connection.
    std::string bytes;

    TICKWORK_FIELDS(client, bytes)
};

/// What all devices share.
///
/// When the run ends, a peer that keeps reading gets up to 3 s for the bytes that still wait for it. When the module is
/// deleted, those bytes are dropped, and the peer of a pty gets 5 ms to read what it has been sent. Bytes that are lost
/// in either way get a warning.
///
/// While it holds time, a device takes one message for each that it sends, and keeps early ones until then. To await a
/// message without sending any bytes on TCP or a serial line, send an empty one. It should have one peer at a time;
/// those that follow each other on a pty count as one connection. `idleGap` then counts wall time.
///
/// A name in `peerAddress` is looked up once, at the start. A `portFile` appears whole, once the port is bound.
class Device : public Module {
public:
    ~Device() override;

    /// While it holds time, what it waits for.
    std::string str() const override;

protected:
    Device();

    void initialize() override { start(); }
    void reinitialize() override { start(); }
    void finish() override;

    bool holdsTime() const { return holdTime_() != "never"; }
    /// Logs each text once, in express mode too, but not in a replay. An empty text is no warning.
    void warnOnce(const std::string& text) const;

    std::unique_ptr<devices::Relay> relay_;  ///< Null in a replay.

private:
    void start();
    virtual void checkParameters() const {}
    virtual std::optional<devices::Framing> findFraming() const;
    /// Not called in a replay.
    virtual void openDevice() = 0;
    virtual void closeDevice() = 0;

    Param<std::string> holdTime_{
        this, "holdTime", {.defaultValue = "never", .doc = "until the peer replies: never, after-send or from-start"}};

    TICKWORK_STATE()
};

/// Sends and receives UDP datagrams. One that the system refuses to send is dropped, with one warning.
class UdpSocket : public Device {
public:
    UdpSocket();
    ~UdpSocket() override;

    Input<Datagram> in{this, "in", &UdpSocket::send};
    Output<Datagram> out{this, "out", {.optional = true}};

    /// The port that it is bound to, once it is initialised. Zero in a replay.
    int getPort() const { return boundPort_; }

private:
    class Socket;

    void openDevice() override;
    void closeDevice() override;
    void send(const Datagram& datagram);
    void deliver(Datagram datagram);

    Param<std::string> address_{
        this, "address", {.defaultValue = "127.0.0.1", .doc = "to bind to", .isExternal = true}};
    Param<std::uint16_t> port_{
        this, "port", {.defaultValue = 0, .doc = "to bind to; 0 lets the system choose", .isExternal = true}};
    Param<std::filesystem::path> portFile_{
        this, "portFile", {.defaultValue = "", .doc = "gets the bound port", .isExternal = true}};
    Param<std::string> peerAddress_{
        this, "peerAddress", {.defaultValue = "127.0.0.1", .doc = "to send to", .isExternal = true}};
    Param<std::uint16_t> peerPort_{
        this, "peerPort", {.defaultValue = 0, .doc = "to send to; 0 for the last sender", .isExternal = true}};
    Input<Datagram> received_{this, "received", &UdpSocket::deliver};
    std::string lastSender_;
    int boundPort_ = 0;
    std::unique_ptr<Socket> socket_;

    TICKWORK_STATE(lastSender_)
};

/// What the devices with connections share: they cut each connection's bytes into messages.
///
/// A TCP connection that ends while bytes wait for it is reset, so that the peer cannot take a part for the whole.
///
/// A connection's messages come between its `connected` and `disconnected`. Only its last message, and a piece of over
/// 1 MiB, come without the delimiter. A frame whose length is over 64 MiB is dropped with a warning. Bytes for a
/// connection that is not there are dropped, but a TcpClient keeps them while it is connecting.
class ConnectingDevice : public Device {
public:
    Output<Connection> connected{this, "connected", {.optional = true}};
    Output<Connection> disconnected{this, "disconnected", {.optional = true}};

protected:
    ConnectingDevice() = default;

    void checkParameters() const override;
    /// Takes bytes that have come in, and calls give() with each message that they complete.
    void receive(int connection, std::string bytes);
    /// The connection has ended, and with it any unfinished message.
    void endMessages(int connection);
    /// How long it will be until the last byte that has come in has crossed a paced line.
    Duration getReceiveDelay() const;
    /// How long so many bytes take on the line, in simulated time.
    virtual Duration getTransmissionTime(std::size_t /*bytes*/) const { return {}; }

    Param<std::int64_t> sendLimit_{
        this, "sendLimit", {.defaultValue = 16 << 20, .unit = "B", .doc = "how much may wait for a slow peer"}};
    Param<Duration> retryInterval_{
        this,
        "retryInterval",
        {.defaultValue = std::chrono::milliseconds{100}, .doc = "in wall time", .isExternal = true}};

private:
    struct Unfinished {
        std::string bytes;
        SimTime gapEnd;

        TICKWORK_FIELDS(bytes, gapEnd)
    };

    virtual void give(int connection, std::string message, Duration delay) = 0;
    std::optional<devices::Framing> findFraming() const override;
    void endIdleGaps();

    Param<std::string> delimiter_{this, "delimiter", {.defaultValue = "", .doc = "ends each message that is received"}};
    Param<std::int64_t> frameSize_{this, "frameSize", {.defaultValue = 0, .unit = "B", .doc = "of every message"}};
    Param<std::int64_t> lengthOffset_{
        this, "lengthOffset", {.defaultValue = 0, .unit = "B", .doc = "where in a message its length field starts"}};
    Param<std::int64_t> lengthSize_{this, "lengthSize", {.defaultValue = 0, .unit = "B", .doc = "of the length field"}};
    Param<std::int64_t> lengthAdjustment_{
        this, "lengthAdjustment", {.defaultValue = 0, .unit = "B", .doc = "added to the length, to give what follows"}};
    Param<std::string> lengthByteOrder_{this, "lengthByteOrder", {.defaultValue = "big", .doc = "big or little"}};
    Param<Duration> idleGap_{this, "idleGap", {.defaultValue = Duration{}, .doc = "a silence that ends a message"}};
    Timer gapTimer_{this, "idleGapEnd", &ConnectingDevice::endIdleGaps};
    std::map<int, Unfinished> unfinished_;
    std::deque<std::pair<SimTime, int>> gapEnds_;  ///< In time order, each with its connection.
    SimTime receivedUntil_;

    TICKWORK_STATE(unfinished_, gapEnds_, receivedUntil_)
};

/// Listens for TCP clients, and exchanges bytes with each. While the process is out of descriptors, new clients wait.
/// A client that has closed its side still gets replies for `linger` of simulated time.
class TcpServer : public ConnectingDevice {
public:
    TcpServer();
    ~TcpServer() override;

    Input<ClientBytes> in{this, "in", &TcpServer::send};
    Output<ClientBytes> out{this, "out", {.optional = true}};
    /// Closes the connection of that id, once its bytes are sent.
    Input<int> disconnect{this, "disconnect", &TcpServer::dismiss};

    /// The port that it listens on, once it is initialised. Zero in a replay.
    int getPort() const { return boundPort_; }

private:
    class Listener;

    void checkParameters() const override;
    void openDevice() override;
    void closeDevice() override;
    void give(int connection, std::string message, Duration delay) override;
    void send(const ClientBytes& message);
    void dismiss(int client);
    void release(int client);
    void deliver(ClientBytes message) { receive(message.client, std::move(message.bytes)); }
    void noteClosed(const Connection& connection);

    Param<std::string> address_{
        this, "address", {.defaultValue = "127.0.0.1", .doc = "to listen on", .isExternal = true}};
    Param<std::uint16_t> port_{
        this, "port", {.defaultValue = 0, .doc = "to listen on; 0 lets the system choose", .isExternal = true}};
    Param<std::filesystem::path> portFile_{
        this, "portFile", {.defaultValue = "", .doc = "gets the bound port", .isExternal = true}};
    Param<Duration> linger_{
        this, "linger", {.defaultValue = std::chrono::seconds{1}, .doc = "for replies to a client that has hung up"}};
    Input<Connection> opened_{this, "opened", [this](const Connection& connection) { connected.send(connection); }};
    Input<ClientBytes> received_{this, "received", &TcpServer::deliver};
    Input<Connection> closed_{this, "closed", &TcpServer::noteClosed};
    Input<int> lingered_{this, "lingered", &TcpServer::release};
    int boundPort_ = 0;
    std::unique_ptr<Listener> listener_;

    TICKWORK_STATE()
};

/// A device with one connection at a time, which it makes again whenever it is lost.
class StreamDevice : public ConnectingDevice {
public:
    ~StreamDevice() override;

    /// What comes while there is no connection, and none is being made, is dropped. So is what comes for a connection
    /// that has ended, even if the model has yet to be told.
    Input<std::string> in{this, "in", &StreamDevice::send};
    Output<std::string> out{this, "out", {.optional = true}};

    /// As the model has been told, and so the same in a replay.
    bool isConnected() const { return toldConnection_ != 0; }

protected:
    class Line;

    StreamDevice();

private:
    virtual std::unique_ptr<Line> openLine() = 0;
    void openDevice() override;
    void closeDevice() override;
    void give(int connection, std::string message, Duration delay) override;
    void send(const std::string& bytes);
    void endTransmission();
    void write(const std::string& bytes);
    void noteOpened(const Connection& connection);
    void deliver(std::string bytes) { receive(0, std::move(bytes)); }
    void noteClosed(const Connection& connection);

    Input<Connection> opened_{this, "opened", &StreamDevice::noteOpened};
    Input<std::string> received_{this, "received", &StreamDevice::deliver};
    Input<Connection> closed_{this, "closed", &StreamDevice::noteClosed};
    Timer transmission_{this, "transmissionEnd", &StreamDevice::endTransmission};
    std::deque<std::string> unsent_;  ///< On a paced line. The first is being transmitted.
    std::int64_t unsentBytes_ = 0;
    int toldConnection_ = 0;  ///< The id of the connection that the model takes to be open, or zero.
    std::unique_ptr<Line> line_;

    TICKWORK_STATE(unsent_, unsentBytes_, toldConnection_)
};

/// Keeps a connection to a TCP server. An idle peer that has vanished is noticed within 30 s.
class TcpClient : public StreamDevice {
private:
    class Dialler;

    std::unique_ptr<Line> openLine() override;

    Param<std::string> peerAddress_{
        this, "peerAddress", {.defaultValue = "127.0.0.1", .doc = "of the server", .isExternal = true}};
    Param<std::uint16_t> peerPort_{this, "peerPort", {.defaultValue = 0, .doc = "of the server", .isExternal = true}};

    TICKWORK_STATE()
};

/// Opens a serial device or, if none is named, makes a pty for another program to open.
///
/// A device is locked against other programs, and its settings are read back. If the driver has refused one, that is an
/// error, or a warning for a device that is itself a pty. A byte with a parity or framing error is dropped.
///
/// With `holdTime`, a program that has opened the pty gets the first message after at least `retryInterval` of wall
/// time. Raise that for a program that waits longer before it discards its input.
class SerialPort : public StreamDevice {
public:
    /// The device, or the pty, once it is initialised. Empty in a replay.
    const std::string& getDevicePath() const { return path_; }

private:
    class DeviceLine;
    class PtyLine;

    void checkParameters() const override;
    std::unique_ptr<Line> openLine() override;
    Duration getTransmissionTime(std::size_t bytes) const override;

    Param<std::filesystem::path> device_{
        this, "device", {.defaultValue = "", .doc = "such as /dev/ttyUSB0", .isExternal = true}};
    Param<std::filesystem::path> symlink_{
        this, "symlink", {.defaultValue = "", .doc = "is made to lead to the pty", .isExternal = true}};
    Param<int> baud_{this, "baud", {.defaultValue = 115200}};
    Param<std::string> format_{this, "format", {.defaultValue = "8N1", .doc = "data bits, parity and stop bits"}};
    Param<std::string> flowControl_{this, "flowControl", {.defaultValue = "none", .doc = "none, hardware or software"}};
    Param<bool> paced_{this, "paced", {.defaultValue = false, .doc = "bytes take the time that the baud rate implies"}};
    std::string path_;

    TICKWORK_STATE()
};

// The library compiles the saving of these classes, so that models need not.
extern template void registerState(Device*);
extern template void registerState(UdpSocket*);
extern template void registerState(ConnectingDevice*);
extern template void registerState(TcpServer*);
extern template void registerState(StreamDevice*);
extern template void registerState(TcpClient*);
extern template void registerState(SerialPort*);

}  // namespace tickwork
