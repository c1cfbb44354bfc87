// A water tank that a controller in another process keeps filled, over UDP.

#include <tickwork/tickwork.h>

#include <arpa/inet.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <charconv>
#include <cmath>
#include <system_error>

namespace tw = tickwork;
using namespace std::chrono_literals;

/// Knows nothing of sockets: it reports its level, and takes a valve setting from 0 to 1.
class Tank : public tw::Module {
public:
    tw::Input<double> valve{this, "valve", [this](double setting) { opening = std::clamp(setting, 0.0, 1.0); }};
    tw::Output<double> sensor{this, "sensor"};

private:
    void initialize() override { tick.schedulePeriodic(period(), period()); }
    void advance() {
        const double inflow = 8 * opening;
        const double outflow = 2 * std::sqrt(metres);
        metres = std::max(0.0, metres + (inflow - outflow) * period().toSeconds());
        level.set(metres);
        sensor.send(metres);
    }
    void finish() override { recordScalar("finalLevel", metres, "m"); }

    tw::Param<tw::Duration> period{this, "period", {.defaultValue = 10ms}};
    tw::Timer tick{this, &Tank::advance};
    tw::Level level{this, "level", {.unit = "m"}};
    double metres = 0;
    double opening = 0;
};

/// Exchanges numbers with a UDP port on this machine, one a datagram, as text.
class UdpLink : public tw::Module {
public:
    tw::Input<double> in{this, "in", [this](double value) { socket.write(fmt::format("{}", value)); }};
    tw::Output<double> out{this, "out"};

    ~UdpLink() override {
        socket.stop();
        if (descriptor >= 0) close(descriptor);
    }

private:
    void initialize() override {
        if (isReplaying()) return;
        if (port() < 1 || port() > 65535) throw tw::Error("set **.port to the controller's port, from 1 to 65535");
        const sockaddr_in peer{AF_INET, htons(static_cast<std::uint16_t>(port())), {htonl(INADDR_LOOPBACK)}, {}};
        descriptor = ::socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
        if (::connect(descriptor, reinterpret_cast<const sockaddr*>(&peer), sizeof peer) != 0) {
            throw tw::Error("cannot reach the controller: " + std::generic_category().message(errno));
        }
        socket.start(descriptor);
    }
    void onReadable() {
        std::array<char, 64> text{};
        const ssize_t size = recv(descriptor, text.data(), text.size(), 0);
        if (size < 0) return;
        double value = 0;
        if (std::from_chars(text.data(), text.data() + size, value).ec == std::errc{} && std::isfinite(value)) {
            inject(received, value);
        } else {
            logWarn("a datagram is not a number");
        }
    }

    tw::Param<int> port{this, "port", {.defaultValue = 0, .doc = "the controller's port on 127.0.0.1"}};
    tw::Input<double> received{this, "received", [this](double value) { out.send(value); }};
    tw::Watch socket{this, &UdpLink::onReadable};
    int descriptor = -1;
};

class Plant : public tw::Module {
    void build() override {
        auto& tank = add<Tank>("tank");
        auto& udp = add<UdpLink>("udp");
        connect(tank.sensor, udp.in);
        connect(udp.out, tank.valve);
    }
};
TICKWORK_REGISTER_CLASS(Plant);
