#include "sockets.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <tickwork/config/error.h>
#include <unistd.h>

#include <array>
#include <filesystem>

namespace tickwork::control {
namespace {

int openSocket() { return ::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0); }

int callWithAddress(const auto& call, int socket, const std::string& path) {
    sockaddr_un address{AF_UNIX, {}};
    if (path.empty() || path.size() >= sizeof(address.sun_path)) {
        throw Error(
            fmt::format("the path of a socket has 1 to {} bytes, not {}", sizeof(address.sun_path) - 1, path.size()));
    }
    path.copy(address.sun_path, path.size());
    return call(socket, reinterpret_cast<const sockaddr*>(&address), sizeof(address));
}

void removeIfStale(const std::string& path) {
    std::error_code ignored;
    const auto status = std::filesystem::symlink_status(path, ignored);
    if (!exists(status)) return;
    if (!is_socket(status)) throw Error(fmt::format("'{}' exists, and is no socket", path));
    const os::Descriptor probe{openSocket(), "socket"};
    if (callWithAddress(::connect, probe.get(), path) == 0 || errno != ECONNREFUSED) {
        throw Error(fmt::format("the socket '{}' is in use", path));
    }
    ::unlink(path.c_str());
}

int readSocketOption(int socket, int name) {
    int value = -1;
    socklen_t size = sizeof(value);
    ::getsockopt(socket, SOL_SOCKET, name, &value, &size);
    return value;
}

}  // namespace

Listener::Listener(std::string path) : path_(std::move(path)), socket_(openSocket(), "socket") {
    removeIfStale(path_);
    const std::string purpose = fmt::format("listen on '{}'", path_);
    os::attemptTo(purpose, [this] { return callWithAddress(::bind, socket_.get(), path_); });
    path_ = std::filesystem::absolute(path_);
    // Nobody can connect before listen(), so there is no moment at which the socket is open to others.
    os::attemptTo(purpose, [this] { return ::chmod(path_.c_str(), S_IRUSR | S_IWUSR); });
    os::attemptTo(purpose, [this] { return ::listen(socket_.get(), SOMAXCONN); });
}

Listener::~Listener() { ::unlink(path_.c_str()); }

int Listener::accept() const { return ::accept4(socket_.get(), nullptr, nullptr, SOCK_CLOEXEC); }

os::File connectTo(const std::string& path) {
    const std::string purpose = fmt::format("attach to '{}'", path);
    os::File socket{os::attemptTo(purpose, [] { return ::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0); })};
    os::attemptTo(purpose, [&] { return callWithAddress(::connect, socket.getDescriptor(), path); });
    return socket;
}

SocketPair makeSocketPair() {
    std::array<int, 2> ends{};
    os::attemptTo("make a socket", [&] { return ::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()); });
    return {os::File{ends[0]}, os::File{ends[1]}};
}

void adoptSocket(int descriptor) {
    if (readSocketOption(descriptor, SO_DOMAIN) != AF_UNIX || readSocketOption(descriptor, SO_TYPE) != SOCK_STREAM) {
        throw Error(
            fmt::format("descriptor {} is not a Unix stream socket, such as one from socketpair()", descriptor));
    }
    ::fcntl(descriptor, F_SETFD, FD_CLOEXEC);
}

}  // namespace tickwork::control
