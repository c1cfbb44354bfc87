// feed CASE COUNT: prints the nanoseconds per event.
//   plain, idle, lagging        Hold with n = 1000: as it is, with an unused handle, and far behind in real time
//   near, far, random, inject   a second thread feeds the loop; timed until the last event has run

#include <thread>

#include "workloads/hold.h"

namespace {

namespace tw = tickwork;
using namespace std::chrono_literals;

std::uint64_t hold(std::string_view mode, std::uint64_t count) {
    tw::Simulation sim{tw::Config::fromString(
        fmt::format("[General]\n*.n = 1000\nsim-time-limit = {}us\n{}", count,
                    mode == "lagging" ? "scheduler-class = RealTimeScheduler\nrealtimescheduler-scaling = 1e6" : ""))};
    sim.build<workloads::Hold>();
    if (mode == "idle") sim.getHandle();
    sim.run();
    return sim.getEventNumber();
}

struct Counter : tw::Module {
    std::uint64_t sum = 0;
    tw::Input<std::uint64_t> in{this, "in", [this](std::uint64_t value) { sum += value; }};
};

std::uint64_t feed(std::string_view mode, std::uint64_t count) {
    tw::Simulation sim{tw::Config::fromString(
        "[General]\nscheduler-class = RealTimeScheduler\nrealtimescheduler-wait-when-idle = true")};
    auto& counter = sim.build<Counter>();
    const std::jthread producer{[&, in = counter.in.id(), handle = sim.getHandle()] {
        workloads::Stream stream{1, 0};
        const bool injects = mode == "inject";
        const bool isRandom = mode == "random";
        tw::Duration delay = mode == "near" ? 1us : 10ms;
        for (std::uint64_t i = 0; i < count; ++i) {
            if (isRandom) delay = std::chrono::nanoseconds{1 + stream.next() % 10'000'000};
            injects ? handle.inject(in, 1) : handle.scheduleEvent(delay, in, 1);
        }
    }};
    while (counter.sum < count) sim.runUntil(5ms);
    return counter.sum;
}

}  // namespace

int main(int argc, char** argv) {
    if (argc != 3) return 1;
    const std::string_view mode = argv[1];
    const auto run = mode == "plain" || mode == "idle" || mode == "lagging" ? hold : feed;
    const auto start = std::chrono::steady_clock::now();
    const std::uint64_t events = run(mode, std::stoull(argv[2]));
    const std::chrono::duration<double, std::nano> time = std::chrono::steady_clock::now() - start;
    fmt::print("{:.2f}\n", time.count() / static_cast<double>(events));
}
