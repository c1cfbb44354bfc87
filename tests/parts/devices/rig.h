#pragma once

#include <tickwork/devices.h>

#include <arpa/inet.h>
#include <poll.h>

#include "support/errors.h"
#include "support/pty.h"
#include "support/recording_test.h"
#include "support/script.h"

namespace devices {

namespace tw = tickwork;
using namespace std::chrono_literals;
using Log = std::vector<std::string>;

/// A network of one device. It notes what the device gives out, and sends back what `answer` makes of it.
template <class Device>
class Rig : public tw::Module {
public:
    using Message = typename decltype(Device::in)::Carries;

    Device* device = nullptr;
    Log log;
    std::function<std::optional<Message>(Message)> answer = [](const Message&) { return std::nullopt; };
    tw::Input<int> unplug{this, "unplug", [this](int) { device->deleteModule(); }};

private:
    void build() override {
        device = &add<Device>("device");
        connect(device->out, in_);
        connect(out_, device->in);
        if constexpr (std::derived_from<Device, tw::ConnectingDevice>) {
            connect(device->connected, came_);
            connect(device->disconnected, left_);
        }
    }
    void take(const Message& message) {
        if constexpr (std::same_as<Message, std::string>) {
            log.push_back(message);
        } else if constexpr (std::same_as<Message, tw::ClientBytes>) {
            log.push_back(fmt::format("{}:{}", message.client, message.bytes));
        } else {
            log.push_back(message.bytes);
        }
        if (const auto reply = answer(message)) out_.sendAfter(2ms, *reply);
    }

    tw::Input<Message> in_{this, "in", &Rig::take};
    tw::Output<Message> out_{this, "out"};
    tw::Input<tw::Connection> came_{this, "came",
                                    [this](const tw::Connection& c) { log.push_back(fmt::format("+{}", c.id)); }};
    tw::Input<tw::Connection> left_{this, "left",
                                    [this](const tw::Connection& c) { log.push_back(fmt::format("-{}", c.id)); }};

    TICKWORK_STATE(log)
    TICKWORK_TRANSIENT(answer)
};

/// A simulation of a Rig, which a test runs a little at a time.
template <class Device>
struct Bench {
    explicit Bench(const std::string& lines) : sim(support::ini("**.retryInterval = 2ms\n" + lines)) {
        sim.setLogSink([this](const tw::Module&, tw::LogLevel, std::string_view text) { warnings += text; });
        sim.initialize();
    }

    void echo() {
        rig.answer = [](auto message) { return message; };
    }
    void runUntil(const std::function<bool()>& isDone) {
        for (const auto end = std::chrono::steady_clock::now() + 20s; !isDone(); sim.runUntil(1ms)) {
            ASSERT_LT(std::chrono::steady_clock::now(), end) << testing::PrintToString(rig.log) << warnings;
        }
    }
    void await(const std::string& entry) {
        runUntil([&] { return std::ranges::count(rig.log, entry) != 0; });
    }
    void awaitReadable(int descriptor) {
        pollfd polled{descriptor, POLLIN, 0};
        runUntil([&] { return poll(&polled, 1, 0) > 0; });
    }
    /// One read, once there is something. Empty at the end.
    std::string readFrom(int descriptor) {
        awaitReadable(descriptor);
        std::string bytes(65536, '\0');
        bytes.resize(std::max(read(descriptor, bytes.data(), bytes.size()), ssize_t{0}));
        return bytes;
    }

    std::string warnings;
    tw::Simulation sim;
    Rig<Device>& rig = sim.build<Rig<Device>>();
    Device& device = *rig.device;
};

/// A socket of the test's, on loopback.
class Peer {
public:
    explicit Peer(int type) : descriptor_(socket(AF_INET, type, 0), "socket") {}
    /// Accepts a client.
    explicit Peer(const Peer* listener) : descriptor_(accept(listener->get(), nullptr, nullptr), "accept") {}

    int get() const { return descriptor_.get(); }
    /// Gives the port that the system has chosen.
    int bindToAnyPort() const {
        sockaddr_in address = onLoopback(0);
        socklen_t size = sizeof address;
        EXPECT_EQ(bind(get(), reinterpret_cast<sockaddr*>(&address), size), 0);
        getsockname(get(), reinterpret_cast<sockaddr*>(&address), &size);
        return ntohs(address.sin_port);
    }
    void connectTo(int port) const {
        const sockaddr_in address = onLoopback(port);
        ASSERT_EQ(connect(get(), reinterpret_cast<const sockaddr*>(&address), sizeof address), 0);
    }
    void send(std::string_view bytes) const { support::writeAll(get(), bytes); }
    /// Reads all that there is.
    bool endsWithReset() const {
        std::string bytes(65536, '\0');
        ssize_t count = 1;
        while (count > 0) count = read(get(), bytes.data(), bytes.size());
        return count < 0 && errno == ECONNRESET;
    }

private:
    static sockaddr_in onLoopback(int port) {
        return {AF_INET, htons(static_cast<std::uint16_t>(port)), {htonl(INADDR_LOOPBACK)}, {}};
    }

    tw::os::Descriptor descriptor_;
};

class DeviceTest : public support::RecordingTest {
protected:
    std::string live() const { return settings("RealTimeScheduler"); }

    /// Finishes the live run, and replays it in both modes, with its output compared.
    template <class Device>
    void expectReplays(Bench<Device>& bench, const std::string& lines = {}) const {
        bench.sim.finish();
        const std::string comparing = "replay-compare-output = true\n" + lines;
        for (const std::string& mode : {replaying(), stimulating()}) {
            Bench<Device> replay{mode + comparing};
            replay.rig.answer = bench.rig.answer;
            replay.sim.run();
            replay.sim.finish();
            EXPECT_EQ(replay.rig.log, bench.rig.log);
            EXPECT_EQ(replay.sim.getFingerprint(), bench.sim.getFingerprint());
        }
    }
    template <class Device>
    static std::string errorAtStart(const std::string& lines) {
        return support::errorOf([&] { Bench<Device>{lines}; });
    }
};

}  // namespace devices
