// A water tank that a controller in another process keeps filled, over UDP.

#include <tickwork/devices.h>
#include <tickwork/tickwork.h>

#include <algorithm>
#include <cmath>

namespace tw = tickwork;
using namespace std::chrono_literals;

/// Reports its level, and takes a valve setting from 0 to 1. Each is one datagram of text.
class Plant : public tw::Module {
    void build() override {
        auto& udp = add<tw::UdpSocket>("udp");
        connect(sensor, udp.in);
        connect(udp.out, valve);
    }
    void initialize() override { tick.schedulePeriodic(period(), period()); }
    void setValve(const tw::Datagram& setting) { opening = std::clamp(std::stod(setting.bytes), 0.0, 1.0); }
    void advance() {
        metres = std::max(0.0, metres + (8 * opening - 2 * std::sqrt(metres)) * period().toSeconds());
        level.set(metres);
        sensor.send({fmt::format("{}", metres)});
    }
    void finish() override { recordScalar("finalLevel", metres, "m"); }

    tw::Input<tw::Datagram> valve{this, "valve", &Plant::setValve};
    tw::Output<tw::Datagram> sensor{this, "sensor"};
    tw::Param<tw::Duration> period{this, "period", {.defaultValue = 10ms}};
    tw::Timer tick{this, "tick", &Plant::advance};
    tw::Level level{this, "level", {.unit = "m"}};
    double metres = 0;
    double opening = 0;
};
TICKWORK_REGISTER_CLASS(Plant);
