#include "devices/stream.h"

#include <tickwork/embedding/simulation.h>
#include <tickwork/extension/outside_input.h>

#include "devices/sockets.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <tuple>

namespace tickwork::devices {

void noteDeviceOutput(const Module& device, std::string_view peer, std::string_view bytes) {
    device.getSimulation()->getOutsideInput().noteOutput({.device = &device, .peer = peer, .bytes = bytes});
}

Stream::~Stream() {
    if (!watch_.drain()) resetConnection();
    watch_.stop();
    // Closing a socket with unread input resets it, and so loses what is still on its way to the peer.
    std::array<char, 16384> unread;
    for (int left = 1024; left > 0 && recv(getDescriptor(), unread.data(), unread.size(), MSG_DONTWAIT) > 0;) --left;
}

Stream::Reading Stream::read() {
    if (isAborted_) return {{}, "the peer is not reading"};
    std::array<char, 65536> buffer;
    const ssize_t count = ::read(getDescriptor(), buffer.data(), buffer.size());
    if (count > 0) {
        acknowledgeAtOnce();
        return {{buffer.data(), static_cast<std::size_t>(count)}, {}};
    }
    // A terminal reports a hang-up as EIO.
    if (count == 0 || errno == EIO) return {{}, "closed by the peer"};
    if (errno == EAGAIN || errno == EINTR) return {};
    return {{}, std::strerror(errno)};
}

bool Stream::send(std::string_view bytes, std::int64_t limit) {
    if (isAborted_ || bytes.empty()) return true;
    const std::size_t backlog = watch_.getBacklog();
    if (backlog > 0 && backlog + bytes.size() > static_cast<std::size_t>(limit)) return false;
    watch_.tryWrite(bytes);
    return true;
}

void Stream::abort(std::string_view peer) {
    watch_.warn(fmt::format("{} is not reading, and sendLimit is reached, so it is disconnected", peer));
    isAborted_ = true;
    resetConnection();
    watch_.callWhenWritable();
}

void Stream::acknowledgeAtOnce() const {
    // By Nagle's algorithm, a peer that writes a message in two pieces sends the second only when the first has been
    // acknowledged. Linux would put that off for 40 ms. The option does not last, and means nothing to a terminal.
    const int on = 1;
    std::ignore = setsockopt(getDescriptor(), IPPROTO_TCP, TCP_QUICKACK, &on, sizeof on);
}

void Stream::resetConnection() const {
    // Connecting to AF_UNSPEC resets a TCP connection at once. After shutdown(), a slow peer would see an orderly end
    // and not know that bytes are missing.
    const sockaddr nobody{AF_UNSPEC, {}};
    std::ignore = ::connect(getDescriptor(), &nobody, sizeof nobody);
}

WallTimer::WallTimer(Module& owner, std::function<void()> action)
    : action_(std::move(action)),
      descriptor_(timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK | TFD_CLOEXEC), "timerfd_create"),
      watch_(&owner, [this] { expire(); }) {}

void WallTimer::start(Duration delay) {
    // A delay of zero would disarm the timer.
    const auto time = std::clamp<Duration>(delay, std::chrono::microseconds{1}, std::chrono::years{100})
                          .to<std::chrono::nanoseconds>();
    const auto seconds = std::chrono::floor<std::chrono::seconds>(time);
    const itimerspec setting{{}, {seconds.count(), (time - seconds).count()}};
    if (timerfd_settime(descriptor_.get(), 0, &setting, nullptr) != 0) os::throwCallFailed("timerfd_settime", errno);
    if (!watch_.isActive()) watch_.start(descriptor_.get());
}

void WallTimer::cancel() { watch_.stop(); }

void WallTimer::expire() {
    // It finds nothing if another handler has just started the timer anew.
    if (std::uint64_t count = 0; ::read(descriptor_.get(), &count, sizeof count) < 0) return;
    cancel();
    action_();
}

}  // namespace tickwork::devices
