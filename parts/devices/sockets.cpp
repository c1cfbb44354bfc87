#include "devices/sockets.h"

#include <tickwork/config/error.h>

#include <arpa/inet.h>
#include <fmt/format.h>
#include <netdb.h>
#include <netinet/tcp.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <cstring>
#include <memory>

namespace tickwork::devices {

int SocketAddress::lookUp(const std::string& host, const std::string& port, int family, int flags,
                          std::vector<SocketAddress>& found) {
    addrinfo wanted{};
    wanted.ai_family = family;
    wanted.ai_socktype = SOCK_DGRAM;  // Any one type, so that each address comes once.
    wanted.ai_flags = flags | AI_NUMERICSERV;
    addrinfo* first = nullptr;
    if (const int error = getaddrinfo(host.c_str(), port.c_str(), &wanted, &first)) return error;
    const std::unique_ptr<addrinfo, void (*)(addrinfo*)> list{first, freeaddrinfo};
    for (const addrinfo* each = first; each != nullptr; each = each->ai_next) {
        SocketAddress& address = found.emplace_back();
        address.size = each->ai_addrlen;
        std::memcpy(&address.storage_, each->ai_addr, each->ai_addrlen);
    }
    return 0;
}

std::vector<SocketAddress> SocketAddress::resolve(const std::string& host, std::uint16_t port, int family) {
    std::vector<SocketAddress> found;
    if (const int error = lookUp(host, std::to_string(port), family, 0, found)) {
        throw Error(fmt::format("cannot find the address of '{}': {}", host,
                                error == EAI_SYSTEM ? std::strerror(errno) : gai_strerror(error)));
    }
    std::stable_partition(found.begin(), found.end(), [](const auto& each) { return each.getFamily() == AF_INET; });
    return found;
}

SocketAddress SocketAddress::parse(const std::string& text) {
    const std::size_t colon = text.rfind(':');
    std::string host = text.substr(0, colon);
    if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
    const std::string digits = colon != std::string::npos ? text.substr(colon + 1) : "";
    std::uint16_t port = 0;
    const char* const end = digits.data() + digits.size();
    std::vector<SocketAddress> found;
    if (std::from_chars(digits.data(), end, port).ptr != end || port == 0 ||
        lookUp(host, digits, AF_UNSPEC, AI_NUMERICHOST, found) != 0) {
        throw Error(
            fmt::format("'{}' is no peer; write an address and a port, as in 127.0.0.1:5000 or [::1]:5000", text));
    }
    return found.front();
}

SocketAddress SocketAddress::ofOwnEnd(int socket) {
    SocketAddress address;
    if (getsockname(socket, address.get(), &address.size) != 0) os::throwCallFailed("getsockname", errno);
    return address;
}

std::string SocketAddress::str() const {
    std::array<char, NI_MAXHOST> host{};
    getnameinfo(get(), size, host.data(), host.size(), nullptr, 0, NI_NUMERICHOST);
    return getFamily() == AF_INET6 ? fmt::format("[{}]:{}", host.data(), getPort())
                                   : fmt::format("{}:{}", host.data(), getPort());
}

int SocketAddress::getPort() const {
    static_assert(offsetof(sockaddr_in, sin_port) == offsetof(sockaddr_in6, sin6_port));
    in_port_t port = 0;
    std::memcpy(&port, reinterpret_cast<const char*>(&storage_) + offsetof(sockaddr_in, sin_port), sizeof port);
    return ntohs(port);
}

bool SocketAddress::isLoopback() const {
    const std::string text = str();
    return text.starts_with("127.") || text.starts_with("[::1]");
}

int makeSocket(const SocketAddress& address, int type) {
    return socket(address.getFamily(), type | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
}

void setSocketOption(int socket, int level, int option, int value) {
    if (setsockopt(socket, level, option, &value, sizeof value) != 0) os::throwCallFailed("setsockopt", errno);
}

int bindSocket(int socket, const SocketAddress& address, bool listens) {
    if (bind(socket, address.get(), address.size) != 0 || (listens && listen(socket, SOMAXCONN) != 0)) {
        const int error = errno;
        os::throwCallFailed("binding to " + address.str(), error);
    }
    return SocketAddress::ofOwnEnd(socket).getPort();
}

PortFile::PortFile(const std::filesystem::path& path, int port) {
    if (path.empty()) return;
    file_.emplace(path.string()).append(fmt::format("{}\n", port));
    file_->publish();
}

PortFile::~PortFile() {
    if (std::error_code ignored; file_ && !file_->isStream()) std::filesystem::remove(file_->getTarget(), ignored);
}

void tuneConnection(int socket) {
    setSocketOption(socket, IPPROTO_TCP, TCP_NODELAY, 1);
    setSocketOption(socket, SOL_SOCKET, SO_KEEPALIVE, 1);
    setSocketOption(socket, IPPROTO_TCP, TCP_KEEPIDLE, 10);
    setSocketOption(socket, IPPROTO_TCP, TCP_KEEPINTVL, 5);
    setSocketOption(socket, IPPROTO_TCP, TCP_KEEPCNT, 4);
}

}  // namespace tickwork::devices
