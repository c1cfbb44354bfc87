// A tank behind a Modbus server, on TCP or on a serial line. Register 0 is the level in mm; register 1 runs the pump.

#include <tickwork/devices.h>
#include <tickwork/tickwork.h>

#include <algorithm>
#include <array>

namespace tw = tickwork;
using namespace std::chrono_literals;

namespace {

/// Modbus sends the high byte first.
int readWord(std::string_view bytes, std::size_t at) {
    return static_cast<std::uint8_t>(bytes.at(at)) << 8 | static_cast<std::uint8_t>(bytes.at(at + 1));
}
std::string wordOf(std::size_t value) { return {static_cast<char>(value >> 8), static_cast<char>(value)}; }

/// Appends the checksum of a serial frame, which has its low byte first.
std::string withChecksum(const std::string& frame) {
    unsigned sum = 0xFFFF;
    for (const char byte : frame) {
        sum ^= static_cast<std::uint8_t>(byte);
        for (int bit = 0; bit < 8; ++bit) sum = sum >> 1 ^ ((sum & 1) != 0 ? 0xA001 : 0);
    }
    return frame + static_cast<char>(sum) + static_cast<char>(sum >> 8);
}

class Tank : public tw::Module {
public:
    tw::Input<bool> pump{this, "pump", [this](bool isOn) { isPumping_ = isOn; }};
    tw::Output<int> sensor{this, "sensor"};
    tw::Query<void, int> level{this, "level", [this] { return level_; }};

private:
    void initialize() override {
        sensor.send(level_);
        step_.schedulePeriodic(100ms, 100ms);
    }
    void flow() {
        level_ = std::clamp(level_ + (isPumping_ ? 10 : -5), 0, 1000);
        millimetres_.set(level_);
        sensor.send(level_);
    }

    tw::Timer step_{this, "step", &Tank::flow};
    tw::Level millimetres_{this, "millimetres"};
    int level_ = 400;
    bool isPumping_ = false;
    TICKWORK_STATE(level_, isPumping_)
};

/// Answers the functions 3 (read registers) and 6 (write a register), whichever way they come.
class Plant : public tw::Module {
protected:
    void build() override {
        auto& tank = add<Tank>("tank");
        connect(tank.sensor, measured_);
        connect(pump_, tank.pump);
    }
    /// Both the request and the reply start with the function's number.
    std::string answer(std::string_view request) {
        const char function = request.at(0);
        const auto refuse = [function](char code) { return std::string{static_cast<char>(function | 0x80), code}; };
        if (function != 3 && function != 6) return refuse(1);
        if (request.size() != 5) return refuse(3);
        const int address = readWord(request, 1);
        const int number = readWord(request, 3);
        if (function == 6) {
            if (address != 1) return refuse(2);
            registers_[1] = number;
            pump_.send(number != 0);
            return std::string{request};
        }
        if (number == 0 || address + number > std::ssize(registers_)) return refuse(2);
        std::string reply{function, static_cast<char>(2 * number)};
        for (int i = address; i < address + number; ++i) reply += wordOf(registers_.at(i));
        return reply;
    }

    /// In lock step, this is what lets time pass between two requests.
    tw::Param<tw::Duration> responseTime_{this, "responseTime", {.defaultValue = 50ms}};

private:
    tw::Input<int> measured_{this, "measured", [this](int level) { registers_[0] = level; }};
    tw::Output<bool> pump_{this, "pump"};
    std::array<int, 2> registers_{};
    TICKWORK_STATE(registers_)
};

class TcpPlant : public Plant {
    void build() override {
        Plant::build();
        auto& device = add<tw::TcpServer>("device");
        connect(device.out, request_);
        connect(reply_, device.in);
    }
    /// A frame has 4 bytes that the reply repeats, 2 of length, and 1 that names the unit.
    void serve(const tw::ClientBytes& request) {
        const std::string& frame = request.bytes;
        if (frame.size() < 8) return;
        const std::string body = frame[6] + answer(frame.substr(7));
        reply_.sendAfter(responseTime_(), {request.client, frame.substr(0, 4) + wordOf(body.size()) + body});
    }

    tw::Input<tw::ClientBytes> request_{this, "request", &TcpPlant::serve};
    tw::Output<tw::ClientBytes> reply_{this, "reply"};
    TICKWORK_STATE()
};

class SerialPlant : public Plant {
    void build() override {
        Plant::build();
        auto& device = add<tw::SerialPort>("device");
        connect(device.out, request_);
        connect(reply_, device.in);
    }
    /// A frame has 1 byte that names the unit, and ends with 2 of checksum. A damaged one gets no reply.
    void serve(const std::string& frame) {
        if (frame.size() < 4 || withChecksum(frame.substr(0, frame.size() - 2)) != frame) return;
        reply_.sendAfter(responseTime_(), withChecksum(frame[0] + answer(frame.substr(1, frame.size() - 3))));
    }

    tw::Input<std::string> request_{this, "request", &SerialPlant::serve};
    tw::Output<std::string> reply_{this, "reply"};
    TICKWORK_STATE()
};

}  // namespace

TICKWORK_REGISTER_CLASS(TcpPlant);
TICKWORK_REGISTER_CLASS(SerialPlant);
