#pragma once

#include <tickwork/extension/pending_file.h>

#include <sys/socket.h>

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace tickwork::devices {

/// An IPv4 or IPv6 address with a port.
class SocketAddress {
public:
    /// The addresses of a name or a number, those of IPv4 first. It may wait for a name server. None is an Error.
    static std::vector<SocketAddress> resolve(const std::string& host, std::uint16_t port, int family = AF_UNSPEC);
    /// Reads what str() gives.
    static SocketAddress parse(const std::string& text);
    static SocketAddress ofOwnEnd(int socket);

    /// "127.0.0.1:80" or "[::1]:80".
    std::string str() const;
    int getFamily() const { return storage_.ss_family; }
    int getPort() const;
    bool isLoopback() const;

    // For system calls, which may fill them in.
    sockaddr* get() { return reinterpret_cast<sockaddr*>(&storage_); }
    const sockaddr* get() const { return reinterpret_cast<const sockaddr*>(&storage_); }
    socklen_t size = sizeof(sockaddr_storage);

private:
    /// Fills `found`, and gives the error code of getaddrinfo.
    static int lookUp(const std::string& host, const std::string& port, int family, int flags,
                      std::vector<SocketAddress>& found);

    sockaddr_storage storage_{};
};

/// As socket(2), for one that does not block and that no child inherits.
int makeSocket(const SocketAddress& address, int type);
void setSocketOption(int socket, int level, int option, int value);
/// Gives the number of the port that the socket is bound to.
int bindSocket(int socket, const SocketAddress& address, bool listens);
/// Turns off Nagle's algorithm, and sets keep-alives so that a vanished peer is noticed within half a minute.
void tuneConnection(int socket);

/// A file that holds a port's number for as long as this object exists. It appears in one step.
class PortFile {
public:
    /// An empty path makes no file.
    PortFile(const std::filesystem::path& path, int port);
    ~PortFile();

private:
    std::optional<os::PendingFile> file_;
};

}  // namespace tickwork::devices
