#include "devices/terminals.h"

#include <tickwork/config/error.h>

#include <fmt/ranges.h>
#include <linux/major.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <sys/ttydefaults.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <thread>
#include <tuple>
#include <utility>
#include <vector>

namespace tickwork::devices {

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
    // Without these two flags, a damaged byte would be passed on as it is, or as a zero.
    settings.c_iflag |= INPCK | IGNPAR;
    if (has(1, "Oo")) settings.c_cflag |= PARODD;
    if (has(2, "2")) settings.c_cflag |= CSTOPB;
    if (flowControl == "hardware") settings.c_cflag |= CRTSCTS;
    if (flowControl == "software") settings.c_iflag |= IXON | IXOFF;
    settings.c_cc[VSTART] = CSTART;
    settings.c_cc[VSTOP] = CSTOP;
    return settings;
}

bool applyLineSettings(int descriptor, const termios& settings) {
    return tcsetattr(descriptor, TCSANOW, &settings) == 0 || errno == EINVAL;
}

std::string listRefusedSettings(int descriptor, const termios& wanted) {
    termios taken{};
    if (tcgetattr(descriptor, &taken) != 0) return "all settings";
    std::vector<std::string_view> refused;
    if (cfgetospeed(&taken) != cfgetospeed(&wanted)) refused.emplace_back("the baud rate");
    const tcflag_t parity = (wanted.c_cflag & PARENB) != 0 ? PARENB | PARODD : PARENB;
    const std::array<std::pair<tcflag_t, std::string_view>, 4> flags{
        {{CSIZE, "the data bits"}, {parity, "the parity"}, {CSTOPB, "the stop bits"}, {CRTSCTS, "the flow control"}}};
    for (const auto& [mask, name] : flags) {
        if (((taken.c_cflag ^ wanted.c_cflag) & mask) != 0) refused.push_back(name);
    }
    return fmt::format("{}", fmt::join(refused, " and "));
}

bool isPty(int descriptor) {
    struct stat file {};
    return fstat(descriptor, &file) == 0 && major(file.st_rdev) >= UNIX98_PTY_SLAVE_MAJOR &&
           major(file.st_rdev) < UNIX98_PTY_SLAVE_MAJOR + UNIX98_PTY_MAJOR_COUNT;
}

void letPeerSetParity(int master) {
    termios settings{};
    if (tcgetattr(master, &settings) != 0 || (settings.c_iflag & IGNBRK) != 0) return;
    settings.c_iflag |= IGNBRK;
    tcsetattr(master, TCSANOW, &settings);
}

bool isSetOn(int descriptor, short event) {
    pollfd polled{descriptor, event, 0};
    return poll(&polled, 1, 0) > 0 && (polled.revents & event) != 0;
}

void awaitPtyReader(int slave, std::chrono::milliseconds mostTime) {
    constexpr std::chrono::seconds mostSilence{1};
    // A terminal reports at most this many unread bytes, so the reader's progress does not show above it.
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

ssize_t discardPtyInput(int slave) {
    std::array<char, 4096> bytes;
    ssize_t total = 0;
    for (ssize_t count = 0; (count = read(slave, bytes.data(), bytes.size())) > 0;) total += count;
    return total;
}

bool leadsToItsPty(const std::filesystem::path& symlink) {
    struct stat link {};
    struct stat pty {};
    return lstat(symlink.c_str(), &link) == 0 && stat(symlink.c_str(), &pty) == 0 &&
           std::tie(pty.st_ctim.tv_sec, pty.st_ctim.tv_nsec) <= std::tie(link.st_ctim.tv_sec, link.st_ctim.tv_nsec);
}

}  // namespace tickwork::devices
