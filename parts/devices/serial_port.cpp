#include <tickwork/config/error.h>
#include <tickwork/model/registry.h>

#include "devices/line.h"
#include "devices/terminals.h"

#include <poll.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>

namespace tickwork {

using devices::isSetOn;
using devices::terminalOpenFlags;

/// Opens the device, and again whenever it has been unplugged.
class SerialPort::DeviceLine final : public Line {
public:
    DeviceLine(SerialPort& port, const termios& settings) : Line(port), path_(port.path_), settings_(settings) {
        // A missing device may be plugged in later, but the errors below would not go away by waiting.
        const int error = tryOpen();
        if (error == EBUSY) throw Error(fmt::format("'{}' is in use by another module or program", path_));
        if (error == EACCES || error == ENOTTY || error == EISDIR) {
            os::throwCallFailed(fmt::format("opening '{}' as a serial port", path_), error);
        }
        proceed(error);
    }

private:
    void send(std::string_view bytes) override { sendOrDrop(bytes); }
    void onTimer() override { stream_ ? onReady() : proceed(tryOpen()); }
    void onReady() override {
        if (!isOpen_) reportOpened(path_);
        if (forwardInput()) retryLater();
    }

    int tryOpen() {
        const int descriptor = open(path_.c_str(), terminalOpenFlags);
        if (descriptor < 0) return errno;
        adopt(descriptor);
        if (isatty(descriptor) == 0) return errno;
        if (flock(descriptor, LOCK_EX | LOCK_NB) != 0) return errno == EWOULDBLOCK ? EBUSY : errno;
        if (!devices::applyLineSettings(descriptor, settings_)) return errno;
        // This also keeps out programs that take no lock. On a pty it would outlast this run.
        const bool isPty = devices::isPty(descriptor);
        if (!isPty) ioctl(descriptor, TIOCEXCL);

        if (const std::string refused = devices::listRefusedSettings(descriptor, settings_); !refused.empty()) {
            if (!isPty) throw Error(fmt::format("the driver of '{}' has refused {}", path_, refused));
            getRelay().warnOnce(fmt::format("'{}' is a pty, which passes whole bytes and ignores {}", path_, refused));
        }
        return 0;
    }
    void proceed(int error) {
        // The timer's handler reports the connection, as initialize() must not.
        if (error == 0) return timer_.start({});
        warnOfFirstFailure(fmt::format("open '{}'", path_), error);
        retryLater();
    }

    std::string path_;
    termios settings_;
};

/// Holds the master of a pty. It is connected while another program has the other end open.
class SerialPort::PtyLine final : public Line {
public:
    PtyLine(SerialPort& port, const termios& settings);
    ~PtyLine() override;

private:
    void send(std::string_view bytes) override { sendOrDrop(bytes); }
    void onTimer() override;
    void onReady() override;
    /// A peer that leaves and one that comes soon after look like one peer, so in lock step they always do.
    bool isOneConnection() const override { return getRelay().holdsTime(); }
    /// Serial libraries discard a port's input just after they have opened it. In lock step, that would lose the first
    /// message for good. So the first peer gets `retryInterval` for this, from when it is first seen.
    bool isPeerSettingUp();
    void makeSymlink(const std::filesystem::path& symlink);
    /// Opens the slave end and passes it to `use`. Does nothing if the peer has opened it exclusively.
    void useOtherEnd(const auto& use) const {
        if (const int opened = open(path_.c_str(), terminalOpenFlags); opened >= 0)
            use(os::Descriptor{opened, "open"}.get());
    }

    std::string path_;
    std::filesystem::path symlink_;
    std::optional<std::chrono::steady_clock::time_point> peerSeenAt_;
};

SerialPort::PtyLine::PtyLine(SerialPort& port, const termios& settings) : Line(port) {
    const int master = posix_openpt(terminalOpenFlags);
    if (master < 0) os::throwCallFailed("making a pty", errno);
    adopt(master);
    std::array<char, 64> name{};
    if (grantpt(master) != 0 || unlockpt(master) != 0 || ptsname_r(master, name.data(), name.size()) != 0 ||
        !devices::applyLineSettings(master, settings)) {
        os::throwCallFailed("making a pty", errno);
    }
    devices::letPeerSetParity(master);
    port.path_ = path_ = name.data();
    // The master reports a hang-up only after the slave has been opened and closed once, so do that now.
    useOtherEnd([](int /*slave*/) {});
    if (!port.symlink_().empty()) makeSymlink(port.symlink_());
    timer_.start(getRetryInterval());
}

void SerialPort::PtyLine::makeSymlink(const std::filesystem::path& symlink) {
    std::error_code error;
    // A link into /dev/pts may have been left by a run that was killed. Any other file belongs to the user.
    if (const auto target = std::filesystem::read_symlink(symlink, error); target.parent_path() == "/dev/pts") {
        if (target != path_ && devices::leadsToItsPty(symlink)) {
            throw Error(fmt::format("the symlink '{}' leads to {}, which another module or program is using",
                                    symlink.string(), target.string()));
        }
        std::filesystem::remove(symlink, error);
    }
    std::filesystem::create_symlink(path_, symlink, error);
    if (error) os::throwCallFailed(fmt::format("making the symlink '{}'", symlink.string()), error.value());
    symlink_ = symlink;
}

SerialPort::PtyLine::~PtyLine() {
    if (std::error_code ignored; std::filesystem::read_symlink(symlink_, ignored) == path_) {
        std::filesystem::remove(symlink_, ignored);
    }
    if (isSetOn(stream_->getDescriptor(), POLLHUP)) return;
    // Closing the master discards what the peer has not read yet.
    Watch& watch = stream_->getWatch();
    watch.stop();
    useOtherEnd([&](int slave) {
        devices::awaitPtyReader(slave, std::chrono::milliseconds{watch.isRunOver() ? 3000 : 5});
        if (const ssize_t lost = devices::discardPtyInput(slave); lost > 0) {
            watch.warn(fmt::format("{} bytes in {} were never read by its peer", lost, path_));
        }
    });
}

/// The master gets no event when a peer opens the slave without writing, so a timer checks for that.
void SerialPort::PtyLine::onTimer() {
    onReady();
    timer_.start(getRetryInterval());
}

void SerialPort::PtyLine::onReady() {
    const int master = stream_->getDescriptor();
    // Only once the peer has written or left, as it may otherwise be in the middle of changing the settings.
    const bool hasWritten = isSetOn(master, POLLIN);
    const bool hasNoPeer = !hasWritten && isSetOn(master, POLLHUP);
    if (hasWritten || hasNoPeer) devices::letPeerSetParity(master);
    if (!isOpen_ && hasNoPeer) return peerSeenAt_.reset();
    if (!hasWritten && isPeerSettingUp()) return;
    if (!isOpen_) reportOpened(path_);
    // The next peer must not get what this one has left unread.
    if (forwardInput()) useOtherEnd([](int slave) { tcflush(slave, TCIFLUSH); });
}

bool SerialPort::PtyLine::isPeerSettingUp() {
    if (!getRelay().holdsTime() || connection_.id > 0) return false;
    const auto now = std::chrono::steady_clock::now();
    if (!peerSeenAt_) peerSeenAt_ = now;
    return Duration{now - *peerSeenAt_} < getRetryInterval();
}

void SerialPort::checkParameters() const {
    StreamDevice::checkParameters();
    devices::makeLineSettings(baud_(), format_(), flowControl_());
}

Duration SerialPort::getTransmissionTime(std::size_t bytes) const {
    if (!paced_()) return {};
    const std::string& format = format_();
    const int parityBits = format[1] == 'N' || format[1] == 'n' ? 0 : 1;
    const int bitsPerByte = 1 + (format[0] - '0') + parityBits + (format[2] - '0');
    return Duration::fromTicks(Duration{std::chrono::seconds{bitsPerByte}}.ticks() * static_cast<Ticks>(bytes) /
                               baud_());
}

std::unique_ptr<StreamDevice::Line> SerialPort::openLine() {
    const termios settings = devices::makeLineSettings(baud_(), format_(), flowControl_());
    path_ = device_().string();
    if (path_.empty()) return std::make_unique<PtyLine>(*this, settings);
    if (!symlink_().empty()) throw Error("symlink names a new pty, so it cannot be set along with device");
    return std::make_unique<DeviceLine>(*this, settings);
}

template void registerState(SerialPort*);
TICKWORK_REGISTER_CLASS(SerialPort);

}  // namespace tickwork
