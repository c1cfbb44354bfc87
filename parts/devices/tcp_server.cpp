#include <tickwork/config/error.h>
#include <tickwork/devices.h>
#include <tickwork/model/registry.h>

#include "devices/sockets.h"
#include "devices/stream.h"

#include <cerrno>
#include <climits>
#include <cstring>

namespace tickwork {

/// The sockets, which a replay does without. It tells the server what happens only from the handlers of watches.
class TcpServer::Listener {
public:
    Listener(TcpServer& server, const detail::SocketAddress& address);

    void send(const ClientBytes& message);
    void closeWhenSent(int id);

private:
    struct Client {
        Client(Listener& listener, int id, int socket, std::string address)
            : stream(listener.server_, socket, [&listener, id] { listener.serve(id); }), peer(std::move(address)) {}

        detail::Stream stream;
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
    detail::WallTimer pause_{server_, [this] { watch_.start(socket_.get()); }};
    std::map<int, Client> clients_;
    int lastId_ = 0;
    bool hasWarnedOfShortage_ = false;
};

TcpServer::Listener::Listener(TcpServer& server, const detail::SocketAddress& address)
    : server_(server), socket_(detail::makeSocket(address, SOCK_STREAM), "socket") {
    // Otherwise the port would stay taken for a minute after a run.
    detail::setSocketOption(socket_.get(), SOL_SOCKET, SO_REUSEADDR, 1);
    server.boundPort_ = detail::bindSocket(socket_.get(), address, true, server.portFile_());
    watch_.start(socket_.get());
}

void TcpServer::Listener::acceptClients() {
    constexpr int mostAtOnce = 32;
    for (int i = 0; i < mostAtOnce; ++i) {
        detail::SocketAddress peer;
        const int socket = accept4(socket_.get(), peer.get(), &peer.size, SOCK_NONBLOCK | SOCK_CLOEXEC);
        const int error = socket < 0 ? errno : 0;
        if (error == EAGAIN) return;
        if (error == EMFILE || error == ENFILE || error == ENOBUFS || error == ENOMEM) {
            if (!std::exchange(hasWarnedOfShortage_, true)) {
                watch_.warn(fmt::format("further clients have to wait: {}", std::strerror(error)));
            }
            watch_.stop();
            return pause_.start(server_.retryInterval_());
        }
        if (error == EBADF || error == EINVAL || error == ENOTSOCK) os::throwCallFailed("accept", error);
        // Any other error is that of the one connection.
        if (error != 0) continue;

        lastId_ = lastId_ % INT_MAX + 1;
        const Client& client = clients_.try_emplace(lastId_, *this, lastId_, socket, peer.str()).first->second;
        detail::tuneConnection(socket);
        server_.inject(server_.opened_, {lastId_, client.peer});
    }
}

void TcpServer::Listener::serve(int id) {
    Client& client = clients_.at(id);
    const bool isDone = client.isClosing && client.stream.getWatch().getBacklog() == 0;
    auto [bytes, end] = client.hasLeft ? detail::Stream::Reading{} : client.stream.read();
    if (!bytes.empty()) server_.inject(server_.received_, {id, std::move(bytes)});
    if ((end || isDone) && !std::exchange(client.hasLeft, true)) {
        server_.inject(server_.closed_, {id, client.peer, end.value_or("closed by the model")});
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

void TcpServer::initialize() {
    ConnectingDevice::initialize();
    if (linger_() < Duration{}) throw Error("linger cannot be negative");
    if (isReplaying()) return;
    listener_ = std::make_unique<Listener>(*this, detail::SocketAddress::resolve(address_(), port_()).front());
}

void TcpServer::finish() { listener_.reset(); }

void TcpServer::send(const ClientBytes& message) {
    const bool isForAll = message.client == ClientBytes::everyone;
    detail::noteDeviceOutput(*this, isForAll ? "everyone" : fmt::format("client {}", message.client), message.bytes);
    if (listener_) listener_->send(message);
}

void TcpServer::dismiss(int client) {
    detail::noteDeviceOutput(*this, fmt::format("client {}, which is disconnected", client), {});
    release(client);
}

void TcpServer::release(int client) {
    if (listener_) listener_->closeWhenSent(client);
}

void TcpServer::deliver(ClientBytes message) {
    const int client = message.client;
    cutIntoMessages(unfinished_[client], std::move(message.bytes), [this, client](std::string bytes) {
        out.send({client, std::move(bytes)});
    });
}

void TcpServer::noteClosed(const Connection& connection) {
    if (const auto rest = unfinished_.extract(connection.id); rest && !rest.mapped().empty()) {
        out.send({connection.id, std::move(rest.mapped())});
    }
    disconnected.send(connection);
    scheduleAfter(linger_(), lingered_, connection.id);
}

TICKWORK_REGISTER_CLASS(TcpServer);

}  // namespace tickwork
