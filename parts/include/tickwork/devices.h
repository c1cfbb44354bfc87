#pragma once

// Modules that join a model to sockets and serial lines. None of them blocks the loop. In a replay they open nothing,
// and give what the recording holds.

#include <tickwork/model/fields.h>
#include <tickwork/model/output.h>
#include <tickwork/model/param.h>

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <string>

namespace tickwork {

struct Datagram {
    std::string bytes;
    /// "127.0.0.1:5000" or "[::1]:5000". To send, it may be empty: that is the socket's peer, or else the last sender.
    std::string peer = {};

    TICKWORK_FIELDS(bytes, peer)
};

/// Tells of a connection that has been made or has ended.
struct Connection {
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

/// Sends and receives UDP datagrams.
class UdpSocket : public Module {
public:
    UdpSocket();
    ~UdpSocket() override;

    Input<Datagram> in{this, "in", &UdpSocket::send};
    Output<Datagram> out{this, "out", {.optional = true}};

    /// The port that it is bound to, once it is initialised. Zero in a replay.
    int getPort() const { return boundPort_; }

protected:
    void initialize() override;
    void finish() override;

private:
    class Socket;

    void send(const Datagram& datagram);
    void deliver(Datagram datagram);

    Param<std::string> address_{this, "address", {.defaultValue = "127.0.0.1", .doc = "to bind to"}};
    Param<std::uint16_t> port_{this, "port", {.defaultValue = 0, .doc = "to bind to; 0 lets the system choose"}};
    Param<std::filesystem::path> portFile_{this, "portFile", {.defaultValue = "", .doc = "gets the bound port"}};
    Param<std::string> peerAddress_{this, "peerAddress", {.defaultValue = "127.0.0.1", .doc = "to send to"}};
    Param<std::uint16_t> peerPort_{this, "peerPort", {.defaultValue = 0, .doc = "to send to; 0 for the last sender"}};
    Input<Datagram> received_{this, "received", &UdpSocket::deliver};
    std::string lastSender_;
    int boundPort_ = 0;
    std::unique_ptr<Socket> socket_;
};

/// What the devices with connections share.
class ConnectingDevice : public Module {
public:
    Output<Connection> connected{this, "connected", {.optional = true}};
    Output<Connection> disconnected{this, "disconnected", {.optional = true}};

protected:
    ConnectingDevice() = default;

    void initialize() override;
    /// Adds bytes to a connection's unfinished message, and gives out those that are complete.
    void cutIntoMessages(std::string& unfinished, std::string bytes,
                         const std::function<void(std::string)>& give) const;

    Param<std::string> delimiter_{this, "delimiter", {.defaultValue = "", .doc = "ends each message that is received"}};
    Param<std::int64_t> sendLimit_{
        this, "sendLimit", {.defaultValue = 16 << 20, .unit = "B", .doc = "how much may wait for a slow peer"}};
    Param<Duration> retryInterval_{
        this, "retryInterval", {.defaultValue = std::chrono::milliseconds{100}, .doc = "in wall time"}};
};

/// Listens for TCP clients, and exchanges bytes with each.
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

protected:
    void initialize() override;
    void finish() override;

private:
    class Listener;

    void send(const ClientBytes& message);
    void dismiss(int client);
    void release(int client);
    void deliver(ClientBytes message);
    void noteClosed(const Connection& connection);

    Param<std::string> address_{this, "address", {.defaultValue = "127.0.0.1", .doc = "to listen on"}};
    Param<std::uint16_t> port_{this, "port", {.defaultValue = 0, .doc = "to listen on; 0 lets the system choose"}};
    Param<std::filesystem::path> portFile_{this, "portFile", {.defaultValue = "", .doc = "gets the bound port"}};
    Param<Duration> linger_{
        this, "linger", {.defaultValue = std::chrono::seconds{1}, .doc = "for replies to a client that has hung up"}};
    Input<Connection> opened_{this, "opened", [this](const Connection& connection) { connected.send(connection); }};
    Input<ClientBytes> received_{this, "received", &TcpServer::deliver};
    Input<Connection> closed_{this, "closed", &TcpServer::noteClosed};
    Input<int> lingered_{this, "lingered", &TcpServer::release};
    std::map<int, std::string> unfinished_;
    int boundPort_ = 0;
    std::unique_ptr<Listener> listener_;
};

/// A device with one connection at a time, which it makes again whenever it is lost.
class StreamDevice : public ConnectingDevice {
public:
    ~StreamDevice() override;

    /// What comes while there is no connection, and none is being made, is dropped.
    Input<std::string> in{this, "in", &StreamDevice::send};
    Output<std::string> out{this, "out", {.optional = true}};

    /// As the model has been told, and so the same in a replay.
    bool isConnected() const { return toldConnection_ != 0; }

protected:
    class Line;

    StreamDevice();

    void initialize() override;
    void finish() override;

private:
    /// Not called in a replay.
    virtual std::unique_ptr<Line> openLine() = 0;
    void send(const std::string& bytes);
    void noteOpened(const Connection& connection);
    void deliver(std::string bytes);
    void noteClosed(const Connection& connection);

    Input<Connection> opened_{this, "opened", &StreamDevice::noteOpened};
    Input<std::string> received_{this, "received", &StreamDevice::deliver};
    Input<Connection> closed_{this, "closed", &StreamDevice::noteClosed};
    std::string unfinished_;
    int toldConnection_ = 0;  ///< The id of the one that the model takes to be open, or zero.
    std::unique_ptr<Line> line_;
};

/// Keeps a connection to a TCP server.
class TcpClient : public StreamDevice {
private:
    class Dialler;

    std::unique_ptr<Line> openLine() override;

    Param<std::string> peerAddress_{this, "peerAddress", {.defaultValue = "127.0.0.1", .doc = "of the server"}};
    Param<std::uint16_t> peerPort_{this, "peerPort", {.defaultValue = 0, .doc = "of the server"}};
};

/// Opens a serial device or, if none is named, makes a pty for another program to open.
class SerialPort : public StreamDevice {
public:
    /// The device, or the pty, once it is initialised. Empty in a replay.
    const std::string& getDevicePath() const { return path_; }

private:
    class DeviceLine;
    class PtyLine;

    std::unique_ptr<Line> openLine() override;

    Param<std::filesystem::path> device_{this, "device", {.defaultValue = "", .doc = "such as /dev/ttyUSB0"}};
    Param<std::filesystem::path> symlink_{this, "symlink", {.defaultValue = "", .doc = "is made to lead to the pty"}};
    Param<int> baud_{this, "baud", {.defaultValue = 115200}};
    Param<std::string> format_{this, "format", {.defaultValue = "8N1", .doc = "data bits, parity and stop bits"}};
    Param<std::string> flowControl_{this, "flowControl", {.defaultValue = "none", .doc = "none, hardware or software"}};
    std::string path_;
};

}  // namespace tickwork
