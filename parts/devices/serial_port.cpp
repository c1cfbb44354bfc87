#include <tickwork/config/error.h>
#include <tickwork/model/registry.h>

#include "devices/line.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/ttydefaults.h>
#include <termios.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <cstdlib>
#include <thread>
#include <tuple>
#include <utility>

namespace tickwork {
namespace {

constexpr int terminalOpenFlags = O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC;

/// Settings that pass every byte as it is.
termios makeLineSettings(int baud, std::string_view format, std::string_view flowControl) {
    termios settings{};
    cfmakeraw(&settings);
    // cfsetspeed takes plain rates, but would mistake a small one for a constant such as B9600.
    if (baud < 50 || cfsetspeed(&settings, static_cast<speed_t>(baud)) != 0) {
        throw Error(fmt::format("baud is {}, and must be a standard rate, such as 9600 or 115200", baud));
    }
    const auto has = [format](std::size_t place, std::string_view letters) {
        return letters.find(format[place]) != std::string_view::npos;
    };
    if (format.size() != 3 || !has(0, "5678") || !has(1, "NEOneo") || !has(2, "12")) {
        throw Error(fmt::format(
            "format is '{}', and must give 5 to 8 data bits, N, E or O, and 1 or 2 stop bits, as in 8N1", format));
    }
    if (flowControl != "none" && flowControl != "hardware" && flowControl != "software") {
        throw Error(fmt::format("flowControl is '{}', and must be none, hardware or software", flowControl));
    }
    constexpr std::array<tcflag_t, 4> sizes{CS5, CS6, CS7, CS8};
    settings.c_cflag = (settings.c_cflag & ~tcflag_t{CSIZE}) | sizes.at(format[0] - '5') | CREAD | CLOCAL;
    if (has(1, "EOeo")) settings.c_cflag |= PARENB;
    if (has(1, "Oo")) settings.c_cflag |= PARODD;
    if (has(2, "2")) settings.c_cflag |= CSTOPB;
    if (flowControl == "hardware") settings.c_cflag |= CRTSCTS;
    if (flowControl == "software") settings.c_iflag |= IXON | IXOFF;
    settings.c_cc[VSTART] = CSTART;
    settings.c_cc[VSTOP] = CSTOP;
    return settings;
}

/// A driver that lacks one of the settings, as a pty lacks parity, takes the others, and the C library says EINVAL.
bool applyLineSettings(int descriptor, const termios& settings) {
    return tcsetattr(descriptor, TCSANOW, &settings) == 0 || errno == EINVAL;
}

bool isSetOn(int descriptor, short event) {
    pollfd polled{descriptor, event, 0};
    return poll(&polled, 1, 0) > 0 && (polled.revents & event) != 0;
}

/// Waits, for so long at most, while the other program at this end of a pty keeps reading.
void awaitPtyReader(int slave, std::chrono::milliseconds mostTime) {
    constexpr std::chrono::seconds mostSilence{1};
    // The terminal counts no further, so beyond this its reader's progress does not show.
    constexpr int mostCounted = 4095;
    const auto now = std::chrono::steady_clock::now;
    const auto start = now();
    auto lastProgress = start;
    for (int before = 0; isSetOn(slave, POLLIN) && now() < start + mostTime && now() < lastProgress + mostSilence;) {
        int unread = 0;
        ioctl(slave, FIONREAD, &unread);
        if (std::exchange(before, unread) != unread || unread >= mostCounted) lastProgress = now();
        std::this_thread::sleep_for(std::chrono::milliseconds{1});
    }
}

/// Gives the number of bytes.
ssize_t discardPtyInput(int slave) {
    std::array<char, 4096> bytes;
    ssize_t total = 0;
    for (ssize_t count = 0; (count = read(slave, bytes.data(), bytes.size())) > 0;) total += count;
    return total;
}

/// True if the pty that the link was made for still exists. Its number may have gone to a younger one.
bool leadsToItsPty(const std::filesystem::path& symlink) {
    struct stat link {};
    struct stat pty {};
    return lstat(symlink.c_str(), &link) == 0 && stat(symlink.c_str(), &pty) == 0 &&
           std::tie(pty.st_ctim.tv_sec, pty.st_ctim.tv_nsec) <= std::tie(link.st_ctim.tv_sec, link.st_ctim.tv_nsec);
}

}  // namespace

/// Opens the device, and again whenever it has been unplugged.
class SerialPort::DeviceLine final : public Line {
public:
    DeviceLine(SerialPort& port, const termios& settings) : Line(port), path_(port.path_), settings_(settings) {
        // A device may come later, but these mistakes do not mend themselves.
        if (const int error = tryOpen(); error == EACCES || error == ENOTTY || error == EISDIR) {
            os::throwCallFailed(fmt::format("opening '{}' as a serial port", path_), error);
        } else {
            proceed(error);
        }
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
        return applyLineSettings(descriptor, settings_) ? 0 : errno;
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
    void makeSymlink(const std::filesystem::path& symlink);
    /// Does nothing if the peer has taken that end for itself.
    void useOtherEnd(const auto& use) const {
        if (const int opened = open(path_.c_str(), terminalOpenFlags); opened >= 0)
            use(os::Descriptor{opened, "open"}.get());
    }

    std::string path_;
    std::filesystem::path symlink_;
};

SerialPort::PtyLine::PtyLine(SerialPort& port, const termios& settings) : Line(port) {
    const int master = posix_openpt(terminalOpenFlags);
    if (master < 0) os::throwCallFailed("making a pty", errno);
    adopt(master);
    std::array<char, 64> name{};
    if (grantpt(master) != 0 || unlockpt(master) != 0 || ptsname_r(master, name.data(), name.size()) != 0 ||
        !applyLineSettings(master, settings)) {
        os::throwCallFailed("making a pty", errno);
    }
    port.path_ = path_ = name.data();
    // The master tells that nobody is there only once somebody has left.
    useOtherEnd([](int /*slave*/) {});
    if (!port.symlink_().empty()) makeSymlink(port.symlink_());
    timer_.start(getRetryInterval());
}

void SerialPort::PtyLine::makeSymlink(const std::filesystem::path& symlink) {
    std::error_code error;
    // What a run that was killed has left behind. Anything else is the user's.
    if (const auto target = std::filesystem::read_symlink(symlink, error); target.parent_path() == "/dev/pts") {
        if (target != path_ && leadsToItsPty(symlink)) {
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
        awaitPtyReader(slave, std::chrono::milliseconds{watch.isRunOver() ? 3000 : 5});
        if (const ssize_t lost = discardPtyInput(slave); lost > 0) {
            watch.warn(fmt::format("{} bytes in {} were never read by its peer", lost, path_));
        }
    });
}

/// Nothing wakes the master when a peer comes that has not written yet.
void SerialPort::PtyLine::onTimer() {
    onReady();
    timer_.start(getRetryInterval());
}

void SerialPort::PtyLine::onReady() {
    const int master = stream_->getDescriptor();
    if (!isOpen_ && isSetOn(master, POLLHUP) && !isSetOn(master, POLLIN)) return;
    if (!isOpen_) reportOpened(path_);
    // The next peer must not get what this one has left unread.
    if (forwardInput()) useOtherEnd([](int slave) { tcflush(slave, TCIFLUSH); });
}

std::unique_ptr<StreamDevice::Line> SerialPort::openLine() {
    const termios settings = makeLineSettings(baud_(), format_(), flowControl_());
    path_ = device_().string();
    if (path_.empty()) return std::make_unique<PtyLine>(*this, settings);
    if (!symlink_().empty()) throw Error("symlink names a new pty, so it cannot be set along with device");
    return std::make_unique<DeviceLine>(*this, settings);
}

TICKWORK_REGISTER_CLASS(SerialPort);

}  // namespace tickwork
