#include <tickwork/config/error.h>
#include <tickwork/model/registry.h>

#include "devices/line.h"
#include "devices/sockets.h"

#include <cerrno>

namespace tickwork {

/// Tries the server's addresses in turn, and pauses after the last.
class TcpClient::Dialler final : public Line {
public:
    Dialler(TcpClient& client, std::vector<detail::SocketAddress> addresses)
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

    std::vector<detail::SocketAddress> addresses_;
    std::size_t current_ = 0;
    std::string held_;  ///< What was sent while the connection was being made.
};

void TcpClient::Dialler::dial() {
    constexpr std::chrono::seconds patience{5};
    const detail::SocketAddress& address = addresses_[current_];
    const int socket = detail::makeSocket(address, SOCK_STREAM);
    if (socket < 0) return giveUp(errno);
    const int error = ::connect(socket, address.get(), address.size) == 0 ? 0 : errno;
    adopt(socket);
    if (error != 0 && error != EINPROGRESS && error != EINTR) return giveUp(error);
    stream_->getWatch().callWhenWritable();
    timer_.start(patience);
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
    // With nobody listening, the system may give this end the very port that it calls, and join it to itself.
    if (error == 0 && detail::SocketAddress::ofOwnEnd(socket).str() == peer) error = ECONNREFUSED;
    if (error != 0) return giveUp(error);

    timer_.cancel();
    detail::tuneConnection(socket);
    reportOpened(std::move(peer));
    current_ = 0;
    send(std::exchange(held_, {}));
    // The watch may be about to end, if the server has closed at once.
    stream_->getWatch().callWhenWritable();
}

void TcpClient::Dialler::giveUp(int error) {
    stream_.reset();
    if (++current_ < addresses_.size()) return dial();
    current_ = 0;
    held_.clear();
    warnOfFirstFailure("connect to " + addresses_.back().str(), error);
    retryLater();
}

void TcpClient::Dialler::send(std::string_view bytes) {
    if (isOpen_) {
        if (!stream_->send(bytes, getSendLimit())) stream_->abort(connection_.peer);
    } else if (stream_) {
        held_ += bytes;
        if (held_.size() > bytes.size() && std::ssize(held_) > getSendLimit()) giveUp(ENOBUFS);
    }
}

std::unique_ptr<StreamDevice::Line> TcpClient::openLine() {
    if (peerPort_() == 0) throw Error(fmt::format("set {}.peerPort to the server's port", getFullPath()));
    return std::make_unique<Dialler>(*this, detail::SocketAddress::resolve(peerAddress_(), peerPort_()));
}

TICKWORK_REGISTER_CLASS(TcpClient);

}  // namespace tickwork
