#include "watched_file.h"

#include <tickwork/config/error.h>

#include <fcntl.h>
#include <fmt/format.h>
#include <linux/magic.h>
#include <pthread.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>

namespace tickwork::os {
namespace {

WatchedFile::Kind classifyFile(int descriptor, const struct stat& status) {
    using enum WatchedFile::Kind;
    if (S_ISREG(status.st_mode) || S_ISBLK(status.st_mode)) return Stored;
    if (S_ISCHR(status.st_mode) && status.st_rdev == makedev(1, 3)) return Null;
    if (S_ISSOCK(status.st_mode)) {
        int type = 0;
        socklen_t size = sizeof type;
        getsockopt(descriptor, SOL_SOCKET, SO_TYPE, &type, &size);
        return type == SOCK_STREAM ? Stream : type == SOCK_SEQPACKET ? Packets : Datagram;
    }
    if (struct statfs system{}; S_ISFIFO(status.st_mode)) {
        return fstatfs(descriptor, &system) == 0 && system.f_type == PIPEFS_MAGIC ? Pipe : NamedPipe;
    }
    if (isatty(descriptor) == 0) return Other;
    unsigned number = 0;
    return ioctl(descriptor, TIOCGPTN, &number) == 0 ? PtyMaster : Terminal;
}

bool refersTo(int descriptor, dev_t device, ino_t node) {
    struct stat status {};
    return fstat(descriptor, &status) == 0 && status.st_dev == device && status.st_ino == node;
}

/// True if that changed the mode; nothing if the descriptor is closed.
std::optional<bool> setBlocking(int descriptor, bool blocks) {
    const int flags = fcntl(descriptor, F_GETFL);
    if (flags < 0) return std::nullopt;
    return ((flags & O_NONBLOCK) == 0) != blocks && fcntl(descriptor, F_SETFL, flags ^ O_NONBLOCK) == 0;
}

void replaceOpenFile(int descriptor, const Descriptor& replacement) {
    dup3(replacement.get(), descriptor, (fcntl(descriptor, F_GETFD) & FD_CLOEXEC) != 0 ? O_CLOEXEC : 0);
}

}  // namespace

bool isNetworkTrouble(int error) {
    constexpr std::array errors{ECONNREFUSED, ECONNRESET, ECONNABORTED, ETIMEDOUT, EHOSTUNREACH, EHOSTDOWN,
                                ENETUNREACH,  ENETDOWN,   ENETRESET,    ENONET,    ENOBUFS,      ESHUTDOWN};
    return std::find(errors.begin(), errors.end(), error) != errors.end();
}

void throwClosedWhileWatched(int descriptor) {
    throw Error(fmt::format("descriptor {} was closed while it was watched; call stop() first", descriptor));
}

// The mode is set at each use, as the watch of a duplicate may have put it back.
WatchedFile::Use::Use(WatchedFile& file) {
    const std::optional<bool> hasChanged = setBlocking(file.descriptor_, false);
    if (!hasChanged) throwClosedWhileWatched(file.descriptor_);
    if (*hasChanged && file.isShared_) toRestore_ = file.descriptor_;
    if (*hasChanged && !file.isShared_) file.wasBlocking_ = true;
}

WatchedFile::Use::~Use() {
    if (toRestore_ >= 0) setBlocking(toRestore_, true);
}

WatchedFile::WatchedFile(int descriptor) : descriptor_(descriptor) {
    struct stat status {};
    if (const int error = fstat(descriptor, &status) != 0 ? errno : S_ISDIR(status.st_mode) ? EISDIR : 0) {
        throwCallFailed(fmt::format("watching descriptor {}", descriptor), error);
    }
    device_ = status.st_dev;
    node_ = status.st_ino;
    kind_ = classifyFile(descriptor, status);
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) isShared_ |= refersTo(stream, device_, node_);
    if (isShared_ && kind_ == Kind::Terminal && descriptor != STDOUT_FILENO && descriptor != STDERR_FILENO) {
        reopenTerminal();
    }
    const Use first{*this};
}

WatchedFile::~WatchedFile() {
    if (!isIntact()) return;
    if (original_) replaceOpenFile(descriptor_, *original_);
    if (wasBlocking_) setBlocking(descriptor_, true);
}

void WatchedFile::reopenTerminal() {
    const int access = fcntl(descriptor_, F_GETFL) & O_ACCMODE;
    const int opened =
        open(fmt::format("/proc/self/fd/{}", descriptor_).c_str(), access | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    // Another user's terminal, as after `su`, cannot be opened again. Its open file then stays shared.
    if (opened < 0) return;
    const Descriptor own{opened, "open"};
    original_.emplace(fcntl(descriptor_, F_DUPFD_CLOEXEC, 0), "duplicating a descriptor");
    replaceOpenFile(descriptor_, own);
    isShared_ = false;
}

bool WatchedFile::isIntact() const { return refersTo(descriptor_, device_, node_); }

bool WatchedFile::isAtEnd(short polled) const {
    if (kind_ == Kind::Null) return true;
    // Try to read a byte. The size would not do, as it is zero for files in /proc, and FIONREAD overflows at 2 GiB.
    if (char next = 0; kind_ == Kind::Stored) return pread(descriptor_, &next, 1, lseek(descriptor_, 0, SEEK_CUR)) <= 0;
    // Reading clears the error of a socket. That of a pipe with no reader stays.
    const int endings = POLLHUP | POLLRDHUP | (kind_ == Kind::Pipe || kind_ == Kind::NamedPipe ? POLLERR : 0);
    int available = 0;
    return (polled & endings) != 0 && (ioctl(descriptor_, FIONREAD, &available) != 0 || available == 0);
}

WatchedFile::WriteResult WatchedFile::write(std::string_view& bytes) {
    // A pty would keep the bytes for whoever opens it next.
    pollfd polled{descriptor_, 0, 0};
    if (kind_ == Kind::PtyMaster && pollNow({&polled, 1}) && (polled.revents & POLLHUP) != 0)
        return WriteResult::NoReader;

    const Use use{*this};
    ssize_t outcome = writeOnce(bytes);
    // Such an error is about an earlier datagram, and this one was not tried.
    const bool isRetried = kind_ == Kind::Datagram && meansNobodyListens(static_cast<int>(-outcome));
    if (isRetried) outcome = writeOnce(bytes);
    if (outcome >= 0) {
        bytes.remove_prefix(static_cast<std::size_t>(outcome));
        return !bytes.empty() ? WriteResult::Blocked : isRetried ? WriteResult::SentAfterLoss : WriteResult::Sent;
    }
    const int error = static_cast<int>(-outcome);
    if (error == EAGAIN) return WriteResult::Blocked;
    if (meansNobodyListens(error)) return WriteResult::NoReader;
    throwCallFailed(fmt::format("writing {} bytes to descriptor {}", bytes.size(), descriptor_), error);
}

ssize_t WatchedFile::writeOnce(std::string_view bytes) {
    const auto outcomeOf = [](ssize_t count) { return count < 0 ? -errno : count; };
    if (kind_ == Kind::Stream || kind_ == Kind::Packets || kind_ == Kind::Datagram) {
        return outcomeOf(TEMP_FAILURE_RETRY(send(descriptor_, bytes.data(), bytes.size(), MSG_NOSIGNAL)));
    }
    sigset_t brokenPipe;
    sigset_t callersMask;
    sigemptyset(&brokenPipe);
    sigaddset(&brokenPipe, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &brokenPipe, &callersMask);
    const ssize_t outcome = outcomeOf(TEMP_FAILURE_RETRY(::write(descriptor_, bytes.data(), bytes.size())));
    if (const timespec noWait{}; outcome == -EPIPE) sigtimedwait(&brokenPipe, nullptr, &noWait);
    pthread_sigmask(SIG_SETMASK, &callersMask, nullptr);
    return outcome;
}

bool WatchedFile::meansNobodyListens(int error) const {
    if (kind_ == Kind::Stored) return false;
    // A terminal that has hung up, or a device that was unplugged.
    if (error == EIO || error == ENXIO || error == ENODEV) return true;
    return error == EPIPE || error == ENOTCONN || isNetworkTrouble(error);
}

}  // namespace tickwork::os
