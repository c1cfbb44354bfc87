#include <tickwork/config/error.h>
#include <tickwork/model/registry.h>

#include "devices/line.h"
#include "devices/sockets.h"

#include <cerrno>

namespace tickwork {

/// Tries the server's addresses in turn, and pauses after the last.
class TcpClient::Dialler final : public Line {
public:
    Dialler(TcpClient& client, std::vector<devices::SocketAddress> addresses)
        : Line(client), addresses_(std::move(addresses)) {
        dial();
    }

private:
    void send(std::string_view bytes) override;
    void onTimer() override { stream_ ? giveUp(ETIMEDOUT) : dial(); }
    void onReady() override;
    void dial();
    void completeDialling();
    void giveUp(int error);

    std::vector<devices::SocketAddress> addresses_;
    std::size_t current_ = 0;
    std::string unsent_;  ///< What was sent while the connection was being made.
};

void TcpClient::Dialler::dial() {
    constexpr std::chrono::seconds connectTimeout{5};
    const devices::SocketAddress& address = addresses_[current_];
    const int socket = devices::makeSocket(address, SOCK_STREAM);
    if (socket < 0) return giveUp(errno);
    const int error = ::connect(socket, address.get(), address.size) == 0 ? 0 : errno;
    adopt(socket);
    if (error != 0 && error != EINPROGRESS && error != EINTR) return giveUp(error);
    stream_->getWatch().callWhenWritable();
    timer_.start(connectTimeout);
}

void TcpClient::Dialler::onReady() {
    if (!isOpen_) return completeDialling();
    if (forwardInput()) retryLater();
}

void TcpClient::Dialler::completeDialling() {
    const int socket = stream_->getDescriptor();
    int error = 0;
    socklen_t size = sizeof error;
    getsockopt(socket, SOL_SOCKET, SO_ERROR, &error, &size);
    std::string peer = addresses_[current_].str();
    // If nobody listens, the system may pick the server's port for this end too, and so connect the socket to itself.
    if (error == 0 && devices::SocketAddress::ofOwnEnd(socket).str() == peer) error = ECONNREFUSED;
    if (error != 0) return giveUp(error);

    timer_.cancel();
    devices::tuneConnection(socket);
    reportOpened(std::move(peer));
    current_ = 0;
    send(std::exchange(unsent_, {}));
    // The watch may be about to end, if the server has closed at once.
    stream_->getWatch().callWhenWritable();
}

void TcpClient::Dialler::giveUp(int error) {
    stream_.reset();
    if (++current_ < addresses_.size()) return dial();
    current_ = 0;
    unsent_.clear();
    warnOfFirstFailure("connect to " + addresses_.back().str(), error);
    retryLater();
}

void TcpClient::Dialler::send(std::string_view bytes) {
    if (isOpen_) {
        if (!stream_->send(bytes, getSendLimit())) stream_->abort(connection_.peer);
    } else if (stream_) {
        unsent_ += bytes;
        if (unsent_.size() > bytes.size() && std::ssize(unsent_) > getSendLimit()) giveUp(ENOBUFS);
    }
}

std::unique_ptr<StreamDevice::Line> TcpClient::openLine() {
    if (peerPort_() == 0) throw Error(fmt::format("set {}.peerPort to the server's port", getFullPath()));
    return std::make_unique<Dialler>(*this, devices::SocketAddress::resolve(peerAddress_(), peerPort_()));
}

template void registerState(TcpClient*);
TICKWORK_REGISTER_CLASS(TcpClient);

}  // namespace tickwork
