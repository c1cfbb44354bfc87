// What a test bench asks of the devices: framing, the timing of a serial line, and lock step.

#include <fcntl.h>
#include <sys/ioctl.h>

#include <numeric>
#include <thread>

#include "rig.h"

namespace devices {
namespace {

using namespace std::string_literals;
using support::mentions;
using Framing = DeviceTest;
using PacedLine = DeviceTest;
using HoldingDeviceThreads = DeviceTest;
using DeviceFingerprint = DeviceTest;

/// Gives a serial port bytes at chosen times, as if it had read them, and notes what it makes of them and when.
struct Wire : Bench<tw::SerialPort> {
    explicit Wire(const std::string& lines) : Bench(lines) {
        rig.answer = [this](const std::string& /*message*/) {
            times.push_back(sim.getTime().sinceEpoch());
            return std::nullopt;
        };
    }
    const Log& take(const std::vector<std::pair<tw::Duration, std::string>>& pieces) {
        for (const auto& [time, bytes] : pieces) {
            sim.runUntil(tw::SimTime{time});
            sim.processEvent(sim.find<tw::Input<std::string>>(device.getFullPath() + ".received"), bytes);
        }
        sim.runUntil(1s);
        return rig.log;
    }

    std::vector<tw::Duration> times;
};

TEST_F(Framing, EachRuleFindsTheSameMessagesHoweverTheBytesAreSplit) {
    const std::vector<std::pair<std::string, Log>> cases{
        {R"(**.delimiter = "\r\n")", {"a\r\r\n", "\r\n", "bc\r\n"}},
        {"**.frameSize = 3B", {"abc", "def"}},
        {"**.lengthOffset = 1B\n**.lengthSize = 2B", {"x\0\2ab"s, "y\0\0"s, "z\1\0"s + std::string(256, 'z')}},
        {"**.lengthSize = 2B\n**.lengthByteOrder = \"little\"\n**.lengthAdjustment = -2B", {"\4\0ab"s, "\2\0"s}}};
    for (const auto& [lines, messages] : cases) {
        const std::string all = std::accumulate(messages.begin(), messages.end(), ""s);
        for (const std::size_t size : {std::size_t{1}, std::size_t{4}, all.size()}) {
            std::vector<std::pair<tw::Duration, std::string>> pieces;
            for (std::size_t at = 0; at < all.size(); at += size) pieces.emplace_back(0s, all.substr(at, size));
            EXPECT_EQ(Wire{lines}.take(pieces), messages) << lines;
        }
    }
}

TEST_F(Framing, AnIdleGapEndsAMessage) {
    Wire wire{"**.idleGap = 4ms"};
    EXPECT_EQ(wire.take({{0ms, "a"}, {3ms, "b"}, {6ms, "c"}, {11ms, "d"}}), (Log{"abc", "d"}));
    EXPECT_EQ(wire.times, (std::vector<tw::Duration>{10ms, 15ms}));
}

TEST_F(Framing, ABrokenFrameIsDroppedWithAWarningAndTheNextIsFound) {
    Wire wire{"**.lengthSize = 4B\n**.idleGap = 4ms"};
    EXPECT_EQ(wire.take({{0ms, "\0\0\0\2a"s}, {10ms, "\xff\xff\xff\xff"}, {20ms, "\0\0\0\1z"s}}), Log{"\0\0\0\1z"s});
    EXPECT_THAT(wire.warnings, mentions("before it was complete", "impossible size"));
}

TEST_F(Framing, RefusesParametersThatMakeNoSense) {
    for (const auto& [lines, words] : std::vector<std::pair<std::string, std::string>>{
             {"**.frameSize = 2B\n**.lengthSize = 1B", "only one"},
             {"**.lengthSize = 9B", "1 to 8"},
             {"**.lengthOffset = 4B", "lengthSize must be set"},
             {"**.lengthByteOrder = \"network\"", "big or little"},
             {"**.holdTime = \"always\"", "after-send"},
             {"**.holdTime = \"after-send\"", "where a reply ends"},
             {"**.holdTime = \"after-send\"\n**.frameSize = 1B", "LockStepScheduler"}}) {
        EXPECT_THAT(errorAtStart<tw::TcpServer>(lines), mentions(words));
    }
}

// At 1200 baud, a byte of 8E2 has 12 bits and takes 10 ms.
const std::string slowLine = "**.paced = true\n**.baud = 1200\n**.format = \"8E2\"\n";

TEST_F(PacedLine, AMessageArrivesWithItsLastByte) {
    Wire lines{slowLine + R"(**.delimiter = "\n")"};
    lines.take({{0ms, "a\nbc\nd"}, {5ms, "\n"}, {200ms, "\n"}});
    EXPECT_EQ(lines.times, (std::vector<tw::Duration>{20ms, 50ms, 70ms, 210ms}));

    Wire gaps{slowLine + "**.idleGap = 35ms"};
    EXPECT_EQ(gaps.take({{0ms, "abcdefgh"}, {100ms, "i"}}), Log{"abcdefghi"});
    EXPECT_EQ(gaps.times.at(0), 145ms);
}

TEST_F(PacedLine, MessagesLeaveOneAfterAnother) {
    Bench<tw::SerialPort> bench{settings() + slowLine};
    bench.sim.processEvent(bench.device.in, "abc");
    bench.sim.processEvent(bench.device.in, "de");
    bench.sim.runUntil(1s);
    expectReplays(bench, slowLine);
    EXPECT_THAT(list(), testing::ContainsRegex("0.03s [^\n]*\"abc\"\n0.05s [^\n]*\"de\""));
}

std::string readSome(int descriptor) {
    std::string bytes(100, '\0');
    bytes.resize(std::max(read(descriptor, bytes.data(), bytes.size()), ssize_t{0}));
    return bytes;
}

TEST_F(HoldingDeviceThreads, AClientGetsTheSameRunAtAnySpeed) {
    const std::string lines = "**.holdTime = \"from-start\"\n**.frameSize = 2B\nsim-time-limit = 5ms\n";
    std::set<std::string> fingerprints;
    for (const bool isSlow : {false, true}) {
        Bench<tw::TcpServer> bench{settings("LockStepScheduler") + lines};
        bench.echo();
        const std::jthread client{[isSlow, port = bench.device.getPort()] {
            for (const Log& pieces :
                 isSlow ? std::vector<Log>{{"a", "b"}, {"c", "d", "ef"}} : std::vector<Log>{{"ab"}, {"cdef"}}) {
                const Peer peer{SOCK_STREAM};
                peer.connectTo(port);
                for (const std::string& piece : pieces) {
                    std::this_thread::sleep_for(isSlow ? 5ms : 0ms);
                    peer.send(piece);
                }
                EXPECT_EQ(readSome(peer.get()).size(), 2U);
            }
        }};
        bench.sim.run();
        EXPECT_EQ(bench.rig.log, (Log{"+1", "1:ab", "-1", "+2", "2:cd", "2:ef"}));
        expectReplays(bench, lines);
        fingerprints.insert(*bench.sim.getFingerprint());
    }
    EXPECT_EQ(fingerprints.size(), 1U);
}

TEST_F(HoldingDeviceThreads, WhatIsSentFirstWaitsForThePeerToConnect) {
    Bench<tw::TcpServer> bench{
        "scheduler-class = LockStepScheduler\n**.holdTime = \"after-send\"\n**.idleGap = 1ms\nsim-time-limit = 1ms"};
    bench.sim.processEvent(bench.device.in, {tw::ClientBytes::everyone, "hello"});
    const std::jthread client{[port = bench.device.getPort()] {
        const Peer peer{SOCK_STREAM};
        peer.connectTo(port);
        peer.send(readSome(peer.get()) + " back");
    }};
    EXPECT_EQ(bench.sim.run(), tw::StopReason::Limit);
    EXPECT_EQ(bench.rig.log, (Log{"+1", "1:hello back"}));
}

TEST_F(HoldingDeviceThreads, APtysPeerHasTimeToDiscardItsInputBeforeTheFirstMessage) {
    tw::Simulation sim{
        support::ini("scheduler-class = LockStepScheduler\n**.holdTime = \"after-send\"\n**.frameSize = 2B\n"
                     "**.retryInterval = 50ms\nsim-time-limit = 1ms")};
    auto& rig = sim.build<Rig<tw::SerialPort>>();
    sim.initialize();
    sim.processEvent(rig.device->in, "hi");
    const std::jthread peer{[path = rig.device->getDevicePath()] {
        // This is shortly before the device looks for a peer.
        std::this_thread::sleep_for(40ms);
        const auto start = std::chrono::steady_clock::now();
        const tw::os::Descriptor line{open(path.c_str(), O_RDWR | O_NOCTTY), "open"};
        const std::string message = readSome(line.get());
        EXPECT_GE(std::chrono::steady_clock::now() - start, 50ms);
        support::writeAll(line.get(), message);
    }};
    sim.run();
    EXPECT_EQ(rig.log, (Log{"+1", "hi"}));
}

TEST_F(HoldingDeviceThreads, APeerThatDoesNotReplyFailsTheRunByTheDevicesName) {
    const Peer peer{SOCK_DGRAM};
    Bench<tw::UdpSocket> bench{
        fmt::format("scheduler-class = LockStepScheduler\nlockstep-timeout = 20ms\n"
                    "**.holdTime = \"after-send\"\n**.peerPort = {}",
                    peer.bindToAnyPort())};
    bench.sim.getHandle().scheduleEvent(3s, bench.device.in, {"anybody?"});
    EXPECT_THAT(support::errorOf([&] { bench.sim.run(); }), mentions("t=3s", ".device'", "lockstep-timeout"));
    EXPECT_EQ(readSome(peer.get()), "anybody?");
}

TEST_F(HoldingDeviceThreads, TheErrorSaysWhatThePeerHasDone) {
    const auto errorAfter = [](const std::function<void(std::optional<Peer>&, int)>& act) {
        Bench<tw::TcpServer> bench{
            "scheduler-class = LockStepScheduler\nlockstep-timeout = 100ms\n"
            "**.holdTime = \"from-start\"\n**.frameSize = 4B"};
        std::optional<Peer> peer{SOCK_STREAM};
        act(peer, bench.device.getPort());
        return support::errorOf([&] { bench.sim.run(); });
    };
    EXPECT_THAT(errorAfter([](auto& /*peer*/, int /*port*/) {}), mentions(".device' (no peer has connected)"));
    EXPECT_THAT(errorAfter([](auto& peer, int port) { peer->connectTo(port); }), mentions("awaits a message"));
    const auto sendTooLittle = [](auto& peer, int port) {
        peer->connectTo(port);
        peer->send("abc");
    };
    EXPECT_THAT(errorAfter(sendTooLittle), mentions("3 B", "no whole message"));
    const auto leave = [](auto& peer, int port) {
        peer->connectTo(port);
        peer.reset();
    };
    EXPECT_THAT(errorAfter(leave), mentions("the peer has disconnected"));
}

TEST_F(Framing, APieceOfAMessageIsAcknowledgedAtOnceSoThatThePeerSendsTheRest) {
    Bench<tw::TcpServer> bench{live() + "**.frameSize = 2B"};
    bench.echo();
    const Peer peer{SOCK_STREAM};
    peer.connectTo(bench.device.getPort());
    // Linux starts to delay its acknowledgements once it has seen a dialogue.
    for (int round = 0; round < 20; ++round) {
        peer.send("ab");
        ASSERT_EQ(bench.readFrom(peer.get()), "ab");
    }
    bench.rig.answer = [](const tw::ClientBytes& /*message*/) { return std::nullopt; };
    peer.send("cde");
    bench.await("1:cd");
    int unacknowledged = -1;
    ASSERT_EQ(ioctl(peer.get(), TIOCOUTQ, &unacknowledged), 0);
    EXPECT_EQ(unacknowledged, 0);
}

TEST_F(DeviceFingerprint, CoversTheBytesAndNotTheSendersPort) {
    const auto runWith = [this](const std::string& bytes) {
        Bench<tw::UdpSocket> bench{settings("LockStepScheduler") + "**.holdTime = \"from-start\""};
        const Peer peer{SOCK_DGRAM};
        peer.connectTo(bench.device.getPort());
        peer.send(bytes);
        bench.sim.run();
        bench.sim.finish();
        return *bench.sim.getFingerprint();
    };
    EXPECT_EQ(runWith("one"), runWith("one"));
    EXPECT_NE(runWith("one"), runWith("two"));
}

}  // namespace
}  // namespace devices
