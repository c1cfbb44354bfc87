// outside_growth idle|clients|record|exact|stimulus N: one job with outside input, of size N. The last two replay what
// `record` has made.

#include <tickwork/devices.h>
#include <tickwork/extension/descriptor.h>
#include <tickwork/tickwork.h>

#include <arpa/inet.h>
#include <sys/eventfd.h>
#include <sys/resource.h>

#include <deque>

namespace {

namespace tw = tickwork;
using namespace std::chrono_literals;

struct Counting : tw::Module {
    tw::Timer tick{this, "tick", [] {}};
    tw::Input<int> number{this, "number", [this](int /*value*/) { ++received; }};
    tw::Input<tw::Connection> left{this, "left", [this](const tw::Connection& /*connection*/) { ++received; }};
    int received = 0;
};

/// The same two million events, beside N descriptors that stay silent.
bool runBesideIdleWatches(int count) {
    rlimit limit{};
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
    tw::Simulation sim;
    auto& module = sim.build<Counting>();
    std::deque<tw::os::Descriptor> descriptors;
    std::deque<tw::Watch> watches;
    for (int i = 0; i < count; ++i) {
        watches.emplace_back(&module, [] {}).start(descriptors.emplace_back(eventfd(0, 0), "eventfd").get());
    }
    module.tick.schedulePeriodic(1us, 1us);
    sim.runUntil(2s);
    return sim.getEventNumber() == 2'000'000;
}

/// N clients, of which each leaves before the next comes.
bool serveClients(int count) {
    tw::Simulation sim{tw::Config::fromString("**.linger = 0s")};
    auto& module = sim.build<Counting>();
    auto& server = module.add<tw::TcpServer>("server");
    tw::Module::connect(server.disconnected, module.left);
    sim.initialize();
    const sockaddr_in address{
        AF_INET, htons(static_cast<std::uint16_t>(server.getPort())), {htonl(INADDR_LOOPBACK)}, {}};
    for (int i = 0; i < count; ++i) {
        {
            const tw::os::Descriptor client{socket(AF_INET, SOCK_STREAM, 0), "socket"};
            // A reset leaves no port waiting behind.
            const linger reset{1, 0};
            setsockopt(client.get(), SOL_SOCKET, SO_LINGER, &reset, sizeof reset);
            if (connect(client.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) return false;
        }
        while (module.received <= i) sim.runUntil(1ms);
    }
    return true;
}

/// N inputs, with ten events and a cancelled call between any two.
bool recordOrReplay(std::string_view mode, int count) {
    const std::string how = mode == "record" ? "record-input = true"
                                             : fmt::format("scheduler-class = ReplayScheduler\nreplay-mode = {}", mode);
    tw::Simulation sim{tw::Config::fromString(fmt::format("input-recording-file = growth-{}.rec\n{}", count, how))};
    auto& module = sim.build<Counting>();
    module.tick.schedulePeriodic(1ms, 1ms);
    for (int i = 0; mode == "record" && i < count; ++i) {
        sim.runUntil(10ms);
        sim.getHandle().scheduleKeyedEvent(1s, module.number, -1).cancel();
        sim.processEvent(module.number, i);
    }
    if (mode != "record") sim.run();
    sim.finish();
    return module.received == count;
}

}  // namespace

int main(int argc, char** argv) {
    if (argc != 3) return 1;
    const std::string_view mode = argv[1];
    const int count = std::stoi(argv[2]);
    const bool isRight = mode == "idle"      ? runBesideIdleWatches(count)
                         : mode == "clients" ? serveClients(count)
                                             : recordOrReplay(mode, count);
    return isRight ? 0 : 1;
}
