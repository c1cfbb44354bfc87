#include <tickwork/config/error.h>
#include <tickwork/devices.h>
#include <tickwork/model/registry.h>

#include "devices/relay.h"
#include "devices/sockets.h"

#include <cerrno>
#include <climits>
#include <cstring>

namespace tickwork {

/// The sockets, which a replay does without. It tells the server what happens only from the handlers of watches.
class TcpServer::Listener {
public:
    Listener(TcpServer& server, const devices::SocketAddress& address);

    void send(const ClientBytes& message);
    void closeWhenSent(int id);

private:
    struct Client {
        Client(Listener& listener, int id, int socket, std::string address)
            : stream(listener.server_, socket, [&listener, id] { listener.serve(id); }), peer(std::move(address)) {}

        devices::Stream stream;
        std::string peer;
        bool hasLeft = false;  ///< The model has been told so. It may have closed only its own direction.
        bool isClosing = false;
    };

    void acceptClients();
    void serve(int id);
    void sendTo(Client& client, std::string_view bytes) const;

    TcpServer& server_;
    os::Descriptor socket_;
    Watch watch_{&server_, [this] { acceptClients(); }};
    devices::WallTimer pause_{server_, [this] { watch_.start(socket_.get()); }};
    std::map<int, Client> clients_;
    std::optional<devices::PortFile> portFile_;
    int lastId_ = 0;
};

TcpServer::Listener::Listener(TcpServer& server, const devices::SocketAddress& address)
    : server_(server), socket_(devices::makeSocket(address, SOCK_STREAM), "socket") {
    // Otherwise the port would stay taken for a minute after a run.
    devices::setSocketOption(socket_.get(), SOL_SOCKET, SO_REUSEADDR, 1);
    server.boundPort_ = devices::bindSocket(socket_.get(), address, true);
    portFile_.emplace(server.portFile_(), server.boundPort_);
    watch_.start(socket_.get());
}

void TcpServer::Listener::acceptClients() {
    constexpr int mostAtOnce = 32;
    for (int i = 0; i < mostAtOnce; ++i) {
        devices::SocketAddress peer;
        const int socket = accept4(socket_.get(), peer.get(), &peer.size, SOCK_NONBLOCK | SOCK_CLOEXEC);
        const int error = socket < 0 ? errno : 0;
        if (error == EAGAIN) return;
        if (error == EMFILE || error == ENFILE || error == ENOBUFS || error == ENOMEM) {
            server_.warnOnce(fmt::format("further clients have to wait: {}", std::strerror(error)));
            watch_.stop();
            return pause_.start(server_.retryInterval_());
        }
        if (error == EBADF || error == EINVAL || error == ENOTSOCK) os::throwCallFailed("accept", error);
        // Any other error is that of the one connection.
        if (error != 0) continue;

        lastId_ = lastId_ % INT_MAX + 1;
        const Client& client = clients_.try_emplace(lastId_, *this, lastId_, socket, peer.str()).first->second;
        devices::tuneConnection(socket);
        server_.relay_->passOpened(server_.opened_, Connection{lastId_, client.peer});
    }
}

void TcpServer::Listener::serve(int id) {
    Client& client = clients_.at(id);
    const bool isDone = client.isClosing && client.stream.getWatch().getBacklog() == 0;
    auto [bytes, end] = client.hasLeft ? devices::Stream::Reading{} : client.stream.read();
    if (!bytes.empty()) {
        server_.relay_->cutIfHolding(id, std::move(bytes), [this, id](std::string piece, std::size_t /*behind*/) {
            const std::size_t size = piece.size();
            server_.relay_->passMessage(id, server_.received_, ClientBytes{id, std::move(piece)}, size);
        });
    }
    if ((end || isDone) && !std::exchange(client.hasLeft, true)) {
        server_.relay_->passClosed(server_.closed_, Connection{id, client.peer, end.value_or("closed by the model")});
    }
    if (isDone) clients_.erase(id);
}

void TcpServer::Listener::send(const ClientBytes& message) {
    if (message.client == ClientBytes::everyone) {
        for (auto& [id, client] : clients_) sendTo(client, message.bytes);
    } else if (const auto found = clients_.find(message.client); found != clients_.end()) {
        sendTo(found->second, message.bytes);
    }
}

void TcpServer::Listener::sendTo(Client& client, std::string_view bytes) const {
    if (client.isClosing || client.stream.send(bytes, server_.sendLimit_())) return;
    client.isClosing = true;
    client.stream.abort(client.peer);
}

void TcpServer::Listener::closeWhenSent(int id) {
    const auto found = clients_.find(id);
    if (found == clients_.end()) return;
    found->second.isClosing = true;
    found->second.stream.getWatch().callWhenWritable();
}

TcpServer::TcpServer() = default;

TcpServer::~TcpServer() = default;

void TcpServer::checkParameters() const {
    ConnectingDevice::checkParameters();
    if (linger_() < Duration{}) throw Error("linger cannot be negative");
}

void TcpServer::openDevice() {
    listener_ = std::make_unique<Listener>(*this, devices::SocketAddress::resolve(address_(), port_()).front());
}

void TcpServer::closeDevice() { listener_.reset(); }

void TcpServer::send(const ClientBytes& message) {
    const bool isForAll = message.client == ClientBytes::everyone;
    devices::noteDeviceOutput(*this, isForAll ? "everyone" : fmt::format("client {}", message.client), message.bytes);
    if (listener_) relay_->send(message, [this](const ClientBytes& each) { listener_->send(each); });
}

void TcpServer::dismiss(int client) {
    devices::noteDeviceOutput(*this, fmt::format("client {}, which is disconnected", client), {});
    release(client);
}

void TcpServer::release(int client) {
    if (listener_) listener_->closeWhenSent(client);
}

void TcpServer::give(int connection, std::string message, Duration /*delay*/) {
    out.send({connection, std::move(message)});
}

void TcpServer::noteClosed(const Connection& connection) {
    endMessages(connection.id);
    disconnected.send(connection);
    scheduleAfter(linger_(), lingered_, connection.id);
}

template void registerState(TcpServer*);
TICKWORK_REGISTER_CLASS(TcpServer);

}  // namespace tickwork
