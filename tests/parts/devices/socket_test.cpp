#include <sys/resource.h>

#include <thread>

#include "rig.h"

namespace devices {
namespace {

using support::mentions;
using Udp = DeviceTest;
using TcpServer = DeviceTest;
using TcpClient = DeviceTest;

TEST_F(Udp, SendsTheLargestDatagramOfIpv6) {
    const tw::os::Descriptor probe{socket(AF_INET6, SOCK_DGRAM, 0), "socket"};
    const sockaddr_in6 loopback{AF_INET6, 0, 0, in6addr_loopback, 0};
    if (bind(probe.get(), reinterpret_cast<const sockaddr*>(&loopback), sizeof loopback) != 0) {
        GTEST_SKIP() << "this machine has no IPv6";
    }
    Bench<tw::UdpSocket> bench{"**.address = \"::1\""};
    const std::string itself = fmt::format("[::1]:{}", bench.device.getPort());
    bench.sim.processEvent(bench.device.in, {std::string(65527, 'x'), itself});
    bench.await(std::string(65527, 'x'));
    EXPECT_THAT(support::errorOf([&] {
                    bench.sim.processEvent(bench.device.in, {std::string(65528, 'x'), itself});
                }),
                mentions("up to 65527"));
}

TEST_F(TcpServer, AReplayIsSavedInTheMiddleOfAMessage) {
    const std::string lines = "**.frameSize = 4B\n";
    Bench<tw::TcpServer> bench{settings() + lines};
    auto& received = bench.sim.find<tw::Input<tw::ClientBytes>>(bench.device.getFullPath() + ".received");
    bench.sim.getHandle().scheduleEvent(1s, received, {1, "ab"});
    bench.sim.getHandle().scheduleEvent(3s, received, {1, "cd"});
    bench.sim.run();
    bench.sim.finish();

    const std::string checkpoint = path + ".state";
    Bench<tw::TcpServer> replay{replaying() + lines};
    replay.sim.runUntil(2s);
    replay.sim.save(checkpoint);
    Bench<tw::TcpServer> restored{fmt::format("{}restore-from = \"{}\"", lines, checkpoint)};
    std::filesystem::remove(checkpoint);
    restored.sim.run();
    EXPECT_EQ(restored.rig.log, Log{"1:abcd"});
    EXPECT_NE(restored.device.getPort(), 0);
}

TEST_F(Udp, AnswersEachSenderAndReplays) {
    const std::string portFile = path + ".port";
    Bench<tw::UdpSocket> bench{live() + fmt::format("**.portFile = \"{}\"", portFile)};
    bench.echo();
    int port = 0;
    std::ifstream{portFile} >> port;
    ASSERT_EQ(port, bench.device.getPort());
    const Peer one{SOCK_DGRAM};
    const Peer two{SOCK_DGRAM};
    one.connectTo(port);
    two.connectTo(port);
    const std::string large(60000, '\xff');
    one.send(large);
    two.send("");
    two.send("two");
    EXPECT_EQ(bench.readFrom(one.get()), large);
    EXPECT_EQ(bench.readFrom(two.get()), "");
    EXPECT_EQ(bench.readFrom(two.get()), "two");
    bench.sim.processEvent(bench.device.in, {"for the last sender"});
    EXPECT_EQ(bench.readFrom(two.get()), "for the last sender");
    EXPECT_EQ(bench.warnings, "");
    expectReplays(bench);
    EXPECT_FALSE(std::filesystem::exists(portFile));
    EXPECT_THAT(list(),
                mentions("device.received {bytes: \"two\", peer: \"127.0.0.1:", "device \"two\" to 127.0.0.1:"));
}

TEST_F(Udp, SendsToItsPeerAndNamesMistakes) {
    const Peer peer{SOCK_DGRAM};
    const int port = peer.bindToAnyPort();
    Bench<tw::UdpSocket> bench{live() + fmt::format("**.peerPort = {}", port)};
    bench.sim.processEvent(bench.device.in, {"hello"});
    EXPECT_EQ(bench.readFrom(peer.get()), "hello");

    EXPECT_THAT(errorAtStart<tw::UdpSocket>(fmt::format("**.port = {}", port)),
                mentions(fmt::format("127.0.0.1:{}", port), "in use", "device"));
    EXPECT_THAT(errorAtStart<tw::UdpSocket>("**.port = 70000"), mentions("port", "70000"));
    const auto errorOfSending = [](const tw::Datagram& datagram) {
        Bench<tw::UdpSocket> other{""};
        return support::errorOf([&] { other.sim.processEvent(other.device.in, datagram); });
    };
    EXPECT_THAT(errorOfSending({std::string(70000, 'x')}), mentions("65507"));
    for (const char* text : {"127.0.0.1", "127.0.0.1:70000", "127.0.0.1:8x", "two words:80"}) {
        EXPECT_THAT(errorOfSending({"x", text}), mentions(text, "is no peer"));
    }
    Bench<tw::UdpSocket> lonely{""};
    lonely.sim.processEvent(lonely.device.in, {"x"});
    EXPECT_THAT(lonely.warnings, mentions("dropped", "peerPort"));
}

TEST_F(TcpServer, TellsOfClientsAndTheirLinesAndReplays) {
    const std::string lines = "**.delimiter = \"\\r\\n\"\n";
    Bench<tw::TcpServer> bench{live() + lines};
    bench.echo();
    const Peer one{SOCK_STREAM};
    one.connectTo(bench.device.getPort());
    one.send("a\r\nb\r");
    EXPECT_EQ(bench.readFrom(one.get()), "a\r\n");
    one.send("\n");
    EXPECT_EQ(bench.readFrom(one.get()), "b\r\n");

    const Peer two{SOCK_STREAM};
    two.connectTo(bench.device.getPort());
    bench.await("+2");
    bench.sim.processEvent(bench.device.in, {tw::ClientBytes::everyone, "all"});
    for (const Peer* client : {&one, &two}) EXPECT_EQ(bench.readFrom(client->get()), "all");
    // It closes only its own direction, and waits for the reply.
    two.send("rest");
    shutdown(two.get(), SHUT_WR);
    EXPECT_EQ(bench.readFrom(two.get()), "rest");

    bench.sim.processEvent(bench.device.in, {1, "bye"});
    bench.sim.processEvent(bench.device.disconnect, 1);
    EXPECT_EQ(bench.readFrom(one.get()), "bye");
    EXPECT_EQ(bench.readFrom(one.get()), "");
    bench.await("-1");
    bench.sim.processEvent(bench.device.in, {1, "too late"});
    EXPECT_EQ(bench.rig.log, (Log{"+1", "1:a\r\n", "1:b\r\n", "+2", "2:rest", "-2", "-1"}));
    EXPECT_EQ(bench.warnings, "");
    expectReplays(bench, lines);

    Bench<tw::TcpServer> silent{stimulating() + "replay-compare-output = true\n" + lines};
    EXPECT_THAT(support::errorOf([&] { silent.sim.run(); }),
                mentions("where the live run wrote \"a\\r\\n\" to client 1"));
}

TEST_F(TcpServer, ASlowClientIsCutOffAndHoldsUpNobody) {
    Bench<tw::TcpServer> bench{"scheduler-class = RealTimeScheduler\n**.sendLimit = 100kB"};
    const Peer slow{SOCK_STREAM};
    const Peer quick{SOCK_STREAM};
    slow.connectTo(bench.device.getPort());
    quick.connectTo(bench.device.getPort());
    bench.await("+2");
    const std::string block(50000, 'x');
    for (int i = 0; i < 2000 && bench.rig.log.back() != "-1"; ++i) {
        bench.sim.processEvent(bench.device.in, {tw::ClientBytes::everyone, block});
        for (std::size_t got = 0; got < block.size() && !HasFailure();) got += bench.readFrom(quick.get()).size();
    }
    EXPECT_EQ(bench.rig.log, (Log{"+1", "+2", "-1"}));
    EXPECT_THAT(bench.warnings, mentions("not reading", "sendLimit"));
    EXPECT_TRUE(slow.endsWithReset());
}

TEST_F(TcpServer, WhatWaitsAtTheEndStillArrives) {
    Bench<tw::TcpServer> bench{"scheduler-class = RealTimeScheduler"};
    const Peer client{SOCK_STREAM};
    client.connectTo(bench.device.getPort());
    bench.await("+1");
    const std::string sent(12 << 20, 'x');
    bench.sim.processEvent(bench.device.in, {1, sent});
    client.send("never read");
    std::string received(sent.size() + 1, '\0');
    std::jthread reader{
        [&] { EXPECT_EQ(recv(client.get(), received.data(), received.size(), MSG_WAITALL), std::ssize(sent)); }};
    bench.sim.finish();
}

TEST_F(TcpServer, BytesThatAreDroppedGetAWarningAndTheirClientAReset) {
    for (const bool isDeleted : {true, false}) {
        Bench<tw::TcpServer> bench{"scheduler-class = RealTimeScheduler"};
        const Peer client{SOCK_STREAM};
        client.connectTo(bench.device.getPort());
        bench.await("+1");
        bench.sim.processEvent(bench.device.in, {1, std::string(16 << 20, 'x')});
        isDeleted ? void(bench.sim.processEvent(bench.rig.unplug, 0)) : bench.sim.finish();
        EXPECT_THAT(bench.warnings, mentions("never taken"));
        EXPECT_TRUE(client.endsWithReset());
    }
}

TEST_F(TcpServer, ClientsWaitWhileDescriptorsAreShortAndLeaveNoneBehind) {
    const auto countDescriptors = [] {
        return std::ranges::distance(std::filesystem::directory_iterator{"/proc/self/fd"});
    };
    Bench<tw::TcpServer> bench{"scheduler-class = RealTimeScheduler\n**.linger = 1ms"};
    bench.sim.runUntil(5ms);
    const auto before = countDescriptors();
    {
        const Peer client{SOCK_STREAM};
        client.connectTo(bench.device.getPort());
        rlimit limit{};
        getrlimit(RLIMIT_NOFILE, &limit);
        const rlimit tight{static_cast<rlim_t>(client.get()) + 1, limit.rlim_max};
        setrlimit(RLIMIT_NOFILE, &tight);
        bench.runUntil([&] { return !bench.warnings.empty(); });
        setrlimit(RLIMIT_NOFILE, &limit);
        EXPECT_THAT(bench.warnings, mentions("have to wait"));
        bench.await("+1");
        const linger reset{1, 0};
        setsockopt(client.get(), SOL_SOCKET, SO_LINGER, &reset, sizeof reset);
    }
    bench.await("-1");
    bench.runUntil([&] { return countDescriptors() == before; });
}

TEST_F(TcpClient, WaitsForItsServerConnectsAgainAndReplays) {
    const Peer server{SOCK_STREAM};
    Bench<tw::TcpClient> bench{live() + fmt::format("**.peerPort = {}", server.bindToAnyPort())};
    bench.echo();
    bench.sim.runUntil(20ms);
    bench.runUntil([&] { return !bench.warnings.empty(); });
    EXPECT_THAT(std::exchange(bench.warnings, {}), mentions("cannot connect to 127.0.0.1:", "refused"));
    listen(server.get(), 1);
    for (const std::string text : {"first", "second"}) {
        bench.awaitReadable(server.get());
        const Peer connection{&server};
        connection.send(text);
        EXPECT_EQ(bench.readFrom(connection.get()), text);
        EXPECT_TRUE(bench.device.isConnected());
    }
    bench.await("-2");
    EXPECT_THAT(Log(bench.rig.log.begin(), bench.rig.log.begin() + 6),
                (Log{"+1", "first", "-1", "+2", "second", "-2"}));
    EXPECT_EQ(bench.warnings, "");
    expectReplays(bench);
}

TEST_F(TcpClient, WhatWasMeantForOneConnectionDoesNotGoToTheNext) {
    const Peer server{SOCK_STREAM};
    const int port = server.bindToAnyPort();
    listen(server.get(), 4);
    Bench<tw::TcpClient> bench{fmt::format("scheduler-class = RealTimeScheduler\n**.peerPort = {}", port)};
    std::optional<Peer> first{std::in_place, &server};
    bench.rig.answer = [&](const std::string&) {
        // These events last longer than it takes to connect again.
        for (int i = 0; i < 50'000; ++i) bench.sim.getHandle().inject(bench.device.in, "stale");
        first.reset();
        return std::nullopt;
    };
    first->send("go");
    bench.await("+2");
    const Peer second{&server};
    bench.sim.processEvent(bench.device.in, "fresh");
    EXPECT_EQ(bench.readFrom(second.get()), "fresh");
}

TEST_F(TcpClient, HoldsWhatIsSentWhileItConnectsAndNoticesAServerThatClosesAtOnce) {
    const Peer server{SOCK_STREAM};
    const std::string lines =
        fmt::format("scheduler-class = RealTimeScheduler\n**.peerPort = {}", server.bindToAnyPort());
    listen(server.get(), 4);
    {
        Bench<tw::TcpClient> bench{lines};
        bench.sim.getHandle().inject(bench.device.in, "early");
        const Peer connection{&server};
        EXPECT_EQ(bench.readFrom(connection.get()), "early");
    }
    Bench<tw::TcpClient> bench{lines};
    { const Peer connection{&server}; }
    bench.await("+2");
    EXPECT_EQ(bench.rig.log, (Log{"+1", "-1", "+2"}));
    EXPECT_THAT(errorAtStart<tw::TcpClient>(""), mentions("peerPort"));
}

}  // namespace
}  // namespace devices
