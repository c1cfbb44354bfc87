#include <arpa/inet.h>
#include <fcntl.h>
#include <sys/stat.h>

#include <deque>
#include <filesystem>
#include <fstream>
#include <thread>

#include "support/errors.h"
#include "support/pty.h"
#include "support/script.h"
#include "support/socket_pair.h"

namespace {

using namespace std::chrono_literals;
using namespace tickwork;
using support::errorOf;
using support::mentions;
using support::Stage;
using support::Trace;

/// A stage that notes what a descriptor gives, and keeps the warnings.
struct Watching : Stage {
    explicit Watching(int descriptor) : watch(script.add<support::Bridge>("bridge", descriptor, script.in).watch) {
        sim.setLogSink([this](const Module&, LogLevel, std::string_view text) { warnings += text; });
        sim.initialize();
    }
    ~Watching() {
        sim.setLogSink([](const Module&, LogLevel, std::string_view) {});
    }

    std::string warnings;
    Watch& watch;
};

bool blocks(int descriptor) { return (fcntl(descriptor, F_GETFL) & O_NONBLOCK) == 0; }

std::string makeScratchPath() { return fmt::format("{}tickwork-watch-{}", testing::TempDir(), getpid()); }

/// Puts a descriptor in the place of standard input for a while.
struct StandardInput {
    explicit StandardInput(int descriptor) { dup2(descriptor, STDIN_FILENO); }
    ~StandardInput() { dup2(saved.get(), STDIN_FILENO); }

    os::Descriptor saved{dup(STDIN_FILENO), "dup"};
};

TEST(Watch, AClosedPeerIsReadToTheEndAndReported) {
    support::SocketPair sockets;
    Stage stage{"scheduler-class = RealTimeScheduler"};
    auto& bridge = stage.script.add<support::Bridge>("bridge", sockets.getModelEnd(), stage.script.in);
    sockets.send("last words");
    sockets.closePeer();
    testing::internal::CaptureStderr();
    EXPECT_THAT(stage.play(), testing::ElementsAre(testing::StartsWith("last words@")));
    bridge.watch.write("unheard");
    EXPECT_THAT(testing::internal::GetCapturedStderr(), mentions("has closed", "nobody is listening"));
}

TEST(Watch, ASlowPeerGetsEverythingUpToABound) {
    const support::SocketPair sockets;
    Stage stage;
    auto& bridge = stage.script.add<support::Bridge>("bridge", sockets.getModelEnd(), stage.script.in);
    stage.sim.initialize();
    const std::string sent = std::string(1 << 20, 'a') + "z";
    bridge.watch.write(sent);
    std::string received;
    for (int i = 0; i < 1000 && received.size() < sent.size(); ++i, stage.sim.run()) received += sockets.receive();
    EXPECT_TRUE(received == sent);
    EXPECT_THAT(errorOf([&] { bridge.watch.write(std::string(2 * Watch::mostUnsentBytes, 'x')); }),
                mentions("not reading"));
}

TEST(Watch, AFloodDoesNotStopTime) {
    const support::SocketPair sockets{SOCK_DGRAM};
    Stage stage{"sim-time-limit = 1s"};
    Input<std::string> refill{&stage.script, "refill", [&sockets](const std::string&) {
                                  while (sockets.send("more")) {
                                  }
                                  std::this_thread::sleep_for(60us);
                              }};
    stage.script.add<support::Bridge>("bridge", sockets.getModelEnd(), refill);
    sockets.send("first");
    EXPECT_EQ(stage.sim.run(), StopReason::Limit);
}

TEST(Watch, WhatWaitsAtTheEndOfTheRunStillReachesThePeer) {
    const support::SocketPair sockets;
    const std::string sent(1 << 20, 'a');
    std::string received;
    Watching stage{sockets.getModelEnd()};
    stage.watch.write(sent);
    stage.sim.finish();
    std::jthread peer{[&](const std::stop_token& stop) {
        while (!stop.stop_requested()) received += sockets.receive();
    }};
    stage.watch.stop();
    peer = {};
    for (std::string part; !(part = sockets.receive()).empty();) received += part;
    EXPECT_EQ(received.size(), sent.size());
    EXPECT_EQ(stage.warnings, "");
}

TEST(Watch, ATerminalOnStandardInputNeverStopsBlockingForOthers) {
    const support::Pty pty;
    const os::Descriptor terminal = pty.openSlave();
    const StandardInput input{terminal.get()};
    {
        Watching stage{STDIN_FILENO};
        EXPECT_FALSE(blocks(STDIN_FILENO));
        EXPECT_TRUE(blocks(terminal.get()));
        support::writeAll(pty.getMaster(), "typed");
        EXPECT_EQ(stage.play(), Trace{"typed@0s"});
    }
    EXPECT_TRUE(blocks(STDIN_FILENO));
}

TEST(Watch, APipeIsLeftAsItWasFound) {
    for (const bool isStandardInput : {false, true}) {
        std::array<int, 2> ends{};
        ASSERT_EQ(pipe(ends.data()), 0);
        const os::Descriptor readEnd{ends[0], "pipe"};
        const os::Descriptor writeEnd{ends[1], "pipe"};
        std::optional<StandardInput> input;
        if (isStandardInput) input.emplace(ends[0]);
        Stage stage;
        Watch watch{&stage.script, [&] {
                        EXPECT_FALSE(blocks(ends[0]));
                        stage.script.inject(stage.script.in, support::SocketPair::readSome(ends[0]));
                    }};
        watch.start(ends[0]);
        support::writeAll(ends[1], "x");
        EXPECT_EQ(stage.play(), Trace{"x@0s"});
        EXPECT_EQ(blocks(ends[0]), isStandardInput);
        watch.stop();
        EXPECT_TRUE(blocks(ends[0]));
    }
}

TEST(Watch, APeerThatIsGoneFailsNoWrite) {
    std::optional<support::Pty> pty{std::in_place};
    const os::Descriptor terminal = pty->openSlave();
    support::SocketPair datagrams{SOCK_DGRAM};
    Watching hungUp{terminal.get()};
    Watching unconnected{datagrams.getModelEnd()};
    pty.reset();
    datagrams.closePeer();
    for (Watching* stage : {&hungUp, &unconnected}) {
        for (int i = 0; i < 3; ++i) stage->watch.write("anybody?");
        EXPECT_THAT(stage->warnings, mentions("nobody is listening"));
    }
}

TEST(Watch, ARefusedDatagramDoesNotTakeTheNextWithIt) {
    sockaddr_in address{AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {}};
    auto* const generic = reinterpret_cast<sockaddr*>(&address);
    socklen_t size = sizeof address;
    const os::Descriptor peer{socket(AF_INET, SOCK_DGRAM | SOCK_NONBLOCK, 0), "socket"};
    const os::Descriptor own{socket(AF_INET, SOCK_DGRAM, 0), "socket"};
    ASSERT_EQ(bind(peer.get(), generic, size), 0);
    getsockname(peer.get(), generic, &size);
    ASSERT_EQ(connect(own.get(), generic, size), 0);
    // Connected to itself, the peer keeps its port and refuses all others.
    ASSERT_EQ(connect(peer.get(), generic, size), 0);
    Watching stage{own.get()};
    stage.watch.write("lost");
    getsockname(own.get(), generic, &size);
    ASSERT_EQ(connect(peer.get(), generic, size), 0);
    stage.watch.write("second");
    EXPECT_EQ(support::SocketPair::readSome(peer.get()), "second");
    EXPECT_THAT(stage.warnings, mentions("nobody is listening"));
}

TEST(Watch, AFileEndsWhereItsContentDoes) {
    const std::string path = makeScratchPath();
    std::ofstream{path}.close();
    std::filesystem::resize_file(path, std::uint64_t{3} << 30);
    const os::Descriptor large{open(path.c_str(), O_RDONLY), "open"};
    std::filesystem::remove(path);
    Watching stage{large.get()};
    for (int i = 0; i < 3; ++i) stage.sim.step();
    EXPECT_TRUE(stage.watch.isActive());
    lseek(large.get(), -1, SEEK_END);
    stage.sim.run();
    EXPECT_FALSE(stage.watch.isActive());

    for (const auto& [name, reads] : {std::pair{"/dev/null", 0U}, std::pair{"/proc/self/comm", 1U}}) {
        const os::Descriptor file{open(name, O_RDONLY), "open"};
        Watching other{file.get()};
        EXPECT_EQ(other.play().size(), reads);
        EXPECT_FALSE(other.watch.isActive());
    }
}

TEST(Watch, APtyAndANamedPipeAreHeardAgainWhenTheyAreOpenedAgain) {
    const support::Pty pty;
    const std::string path = makeScratchPath();
    ASSERT_EQ(mkfifo(path.c_str(), 0600), 0);
    const os::Descriptor fifo{open(path.c_str(), O_RDONLY | O_NONBLOCK), "open"};
    for (const auto& [descriptor, name] : {std::pair{pty.getMaster(), pty.getPath()}, std::pair{fifo.get(), path}}) {
        Watching stage{descriptor};
        for (const std::string text : {"a", "b", "c"}) {
            support::writeAll(os::Descriptor{open(name.c_str(), O_WRONLY | O_NOCTTY), "open"}.get(), text);
            for (int i = 0; i < 1000 && stage.trace.empty(); ++i, std::this_thread::sleep_for(1ms)) stage.sim.run();
            EXPECT_EQ(stage.play(), Trace{text + "@0s"});
        }
        EXPECT_EQ(stage.warnings, "");
        EXPECT_EQ(stage.watch.isActive(), descriptor == pty.getMaster());
    }
    std::filesystem::remove(path);
    Watching stage{pty.getMaster()};
    stage.watch.write("later");
    EXPECT_THAT(stage.warnings, mentions("nobody is listening"));
}

TEST(Watch, FindsTheReadyOneAmongManyAndServesADescriptorThatIsWatchedTwice) {
    const std::deque<support::SocketPair> sockets(40);
    Stage stage;
    std::deque<Watch> idle;
    for (const support::SocketPair& pair : sockets) idle.emplace_back(&stage.script, [] {}).start(pair.getModelEnd());
    const int shared = sockets[20].getModelEnd();
    Watch reader{&stage.script, [&] { stage.script.inject(stage.script.in, support::SocketPair::readSome(shared)); }};
    reader.start(shared);
    sockets[20].send("both");
    EXPECT_EQ(stage.play(), Trace{"both@0s"});
    idle[20].stop();
    sockets[20].send("one");
    EXPECT_EQ(stage.play(), Trace{"one@0s"});
}

TEST(Watch, ADescriptorThatIsClosedWithoutStopIsAnError) {
    const std::deque<support::SocketPair> sockets(40);
    Stage stage;
    std::deque<Watch> watches;
    for (const support::SocketPair& pair : sockets)
        watches.emplace_back(&stage.script, [] {}).start(pair.getModelEnd());
    const int copy = dup(sockets[0].getModelEnd());
    watches.emplace_back(&stage.script, [] {}).start(copy);
    close(copy);
    stage.script.timer.schedulePeriodic(1ms, 1ms);
    EXPECT_THAT(errorOf([&] { stage.sim.runUntil(1s); }), mentions(fmt::format("descriptor {} was closed", copy)));
}

}  // namespace
