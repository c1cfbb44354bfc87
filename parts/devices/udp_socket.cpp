#include <tickwork/config/error.h>
#include <tickwork/devices.h>
#include <tickwork/model/registry.h>

#include "devices/sockets.h"
#include "devices/stream.h"

#include <array>
#include <cerrno>
#include <cstring>

namespace tickwork {

/// The part that a replay does without.
class UdpSocket::Socket {
public:
    Socket(UdpSocket& device, const detail::SocketAddress& address);

    /// Without a peer, to the one of the parameters.
    void send(std::string_view bytes, const std::optional<detail::SocketAddress>& peer);

private:
    void receive();
    void warnOfLoss(std::string_view cause);

    UdpSocket& device_;
    os::Descriptor socket_;
    Watch watch_{&device_, [this] { receive(); }};
    std::optional<detail::SocketAddress> peer_;
    bool hasWarnedOfLoss_ = false;
};

UdpSocket::Socket::Socket(UdpSocket& device, const detail::SocketAddress& address)
    : device_(device), socket_(detail::makeSocket(address, SOCK_DGRAM), "socket") {
    if (device.peerPort_() != 0) {
        peer_ = detail::SocketAddress::resolve(device.peerAddress_(), device.peerPort_(), address.getFamily()).front();
        if (address.isLoopback() && !peer_->isLoopback()) {
            throw Error(
                fmt::format("{} cannot be reached from loopback; set {}.address to one of this machine's, or to "
                            "\"0.0.0.0\" for all",
                            peer_->str(), device.getFullPath()));
        }
    }
    // Room for a burst, in either direction. The system cuts it down to its own limit.
    for (const int buffer : {SO_RCVBUF, SO_SNDBUF}) detail::setSocketOption(socket_.get(), SOL_SOCKET, buffer, 4 << 20);
    detail::setSocketOption(socket_.get(), SOL_SOCKET, SO_BROADCAST, 1);
    device.boundPort_ = detail::bindSocket(socket_.get(), address, false, device.portFile_());
    watch_.start(socket_.get());
}

void UdpSocket::Socket::receive() {
    constexpr int mostAtOnce = 32;
    std::array<char, 65536> buffer;
    for (int i = 0; i < mostAtOnce; ++i) {
        detail::SocketAddress sender;
        const ssize_t size = recvfrom(socket_.get(), buffer.data(), buffer.size(), 0, sender.get(), &sender.size);
        if (size < 0 && errno != EAGAIN && errno != EINTR && !os::isNetworkTrouble(errno)) {
            os::throwCallFailed("recvfrom", errno);
        }
        if (size < 0) return;
        device_.inject(device_.received_, {{buffer.data(), static_cast<std::size_t>(size)}, sender.str()});
    }
}

void UdpSocket::Socket::send(std::string_view bytes, const std::optional<detail::SocketAddress>& peer) {
    const std::optional<detail::SocketAddress>& target = peer ? peer : peer_;
    if (!target) return warnOfLoss("peerPort is not set, and nobody has sent anything yet");
    if (sendto(socket_.get(), bytes.data(), bytes.size(), 0, target->get(), target->size) < 0) {
        const int error = errno;
        warnOfLoss(fmt::format("sending to {} failed: {}", target->str(), std::strerror(error)));
    }
}

void UdpSocket::Socket::warnOfLoss(std::string_view cause) {
    if (!std::exchange(hasWarnedOfLoss_, true)) watch_.warn(fmt::format("a datagram is dropped, as {}", cause));
}

UdpSocket::UdpSocket() = default;

UdpSocket::~UdpSocket() = default;

void UdpSocket::initialize() {
    if (isReplaying()) return;
    socket_ = std::make_unique<Socket>(*this, detail::SocketAddress::resolve(address_(), port_()).front());
}

void UdpSocket::finish() { socket_.reset(); }

void UdpSocket::send(const Datagram& datagram) {
    // The model's mistakes are found here, so that they fail a replay too.
    constexpr std::size_t largest = 65507;
    if (datagram.bytes.size() > largest) {
        throw Error(fmt::format("a datagram holds up to {} bytes, and this has {}", largest, datagram.bytes.size()));
    }
    const std::string& named = datagram.peer.empty() && peerPort_() == 0 ? lastSender_ : datagram.peer;
    const auto peer = named.empty() ? std::nullopt : std::optional{detail::SocketAddress::parse(named)};
    detail::noteDeviceOutput(*this, datagram.peer, datagram.bytes);
    if (socket_) socket_->send(datagram.bytes, peer);
}

void UdpSocket::deliver(Datagram datagram) {
    // A sender may give no port, and then cannot be answered.
    if (!datagram.peer.ends_with(":0")) lastSender_ = datagram.peer;
    out.send(std::move(datagram));
}

TICKWORK_REGISTER_CLASS(UdpSocket);

}  // namespace tickwork
