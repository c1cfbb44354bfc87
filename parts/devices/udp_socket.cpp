#include <tickwork/config/error.h>
#include <tickwork/devices.h>
#include <tickwork/model/registry.h>

#include "devices/relay.h"
#include "devices/sockets.h"
#include "devices/watched_file.h"

#include <array>
#include <cerrno>
#include <cstring>

namespace tickwork {

/// The part that a replay does without.
class UdpSocket::Socket {
public:
    Socket(UdpSocket& device, const devices::SocketAddress& address);

    /// If `peer` is empty, the datagram goes to the peer that the parameters name.
    void send(std::string_view bytes, const std::optional<devices::SocketAddress>& peer);

private:
    void receive();
    void warnOfLoss(std::string_view cause);

    UdpSocket& device_;
    os::Descriptor socket_;
    Watch watch_{&device_, [this] { receive(); }};
    std::optional<devices::SocketAddress> peer_;
    std::optional<devices::PortFile> portFile_;
    bool hasWarnedOfLoss_ = false;
};

UdpSocket::Socket::Socket(UdpSocket& device, const devices::SocketAddress& address)
    : device_(device), socket_(devices::makeSocket(address, SOCK_DGRAM), "socket") {
    if (device.peerPort_() != 0) {
        peer_ = devices::SocketAddress::resolve(device.peerAddress_(), device.peerPort_(), address.getFamily()).front();
        if (address.isLoopback() && !peer_->isLoopback()) {
            throw Error(
                fmt::format("{} cannot be reached from loopback; set {}.address to one of this machine's, or to "
                            "\"0.0.0.0\" for all",
                            peer_->str(), device.getFullPath()));
        }
    }
    // Room for a burst, in either direction. The system cuts it down to its own limit.
    for (const int buffer : {SO_RCVBUF, SO_SNDBUF})
        devices::setSocketOption(socket_.get(), SOL_SOCKET, buffer, 4 << 20);
    devices::setSocketOption(socket_.get(), SOL_SOCKET, SO_BROADCAST, 1);
    device.boundPort_ = devices::bindSocket(socket_.get(), address, false);
    portFile_.emplace(device.portFile_(), device.boundPort_);
    watch_.start(socket_.get());
}

void UdpSocket::Socket::receive() {
    constexpr int mostAtOnce = 32;
    std::array<char, 65536> buffer;
    for (int i = 0; i < mostAtOnce; ++i) {
        devices::SocketAddress sender;
        const ssize_t size = recvfrom(socket_.get(), buffer.data(), buffer.size(), 0, sender.get(), &sender.size);
        if (size < 0 && errno != EAGAIN && errno != EINTR && !os::isNetworkTrouble(errno)) {
            os::throwCallFailed("recvfrom", errno);
        }
        if (size < 0) return;
        const auto length = static_cast<std::size_t>(size);
        device_.relay_->passMessage(0, device_.received_, Datagram{{buffer.data(), length}, sender.str()}, length);
    }
}

void UdpSocket::Socket::send(std::string_view bytes, const std::optional<devices::SocketAddress>& peer) {
    const std::optional<devices::SocketAddress>& target = peer ? peer : peer_;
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

void UdpSocket::openDevice() {
    socket_ = std::make_unique<Socket>(*this, devices::SocketAddress::resolve(address_(), port_()).front());
}

void UdpSocket::closeDevice() { socket_.reset(); }

void UdpSocket::send(const Datagram& datagram) {
    // The model's mistakes are found here, so that they fail a replay too.
    const std::string& named = datagram.peer.empty() && peerPort_() == 0 ? lastSender_ : datagram.peer;
    const auto peer = named.empty() ? std::nullopt : std::optional{devices::SocketAddress::parse(named)};
    // Only a number tells the family without a look-up, which a replay does not make.
    const bool isIpv4 =
        peer ? peer->getFamily() == AF_INET : address_().find_first_not_of(".0123456789") == std::string::npos;
    if (const std::size_t largest = isIpv4 ? 65507 : 65527; datagram.bytes.size() > largest) {
        throw Error(fmt::format("a datagram holds up to {} bytes, and this has {}", largest, datagram.bytes.size()));
    }
    devices::noteDeviceOutput(*this, datagram.peer, datagram.bytes);
    if (socket_) relay_->send(datagram.bytes, [this, peer](const std::string& bytes) { socket_->send(bytes, peer); });
}

void UdpSocket::deliver(Datagram datagram) {
    // A sender may give no port, and then cannot be answered.
    if (!datagram.peer.ends_with(":0")) lastSender_ = datagram.peer;
    out.send(std::move(datagram));
}

template void registerState(UdpSocket*);
TICKWORK_REGISTER_CLASS(UdpSocket);

}  // namespace tickwork
