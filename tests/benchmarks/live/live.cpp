// live tick|inject|eventfd COUNT MICROSECONDS-APART: how late a timer's handler, an injection's handler or a bare
// sleeping thread runs.

#include <tickwork/tickwork.h>

#include <poll.h>
#include <sys/eventfd.h>

#include <atomic>
#include <thread>

#include "samples.h"

namespace {

namespace tw = tickwork;
using live::Clock;

struct Probe : tw::Module {
    explicit Probe(live::Samples& taken) : samples(&taken) {}

    void note(Clock::duration delay) {
        samples->add(delay);
        if (samples->isFull()) endSimulation();
    }
    void onTick() {
        const Clock::time_point now = Clock::now();
        note(now - dynamic_cast<tw::RealTimeScheduler&>(*getSimulation()->getScheduler()).getWallTime(simTime()));
    }

    live::Samples* samples;
    tw::Timer tick{this, &Probe::onTick};
    tw::Input<Clock::time_point> in{this, "in", [this](Clock::time_point sent) { note(Clock::now() - sent); }};
};

}  // namespace

int main(int argc, char** argv) {
    if (argc != 4) return 1;
    const std::string_view mode = argv[1];
    const std::size_t count = std::stoul(argv[2]);
    const std::chrono::microseconds gap{std::stol(argv[3])};
    const auto repeat = [&](const auto& action) {
        return std::jthread{[=] {
            for (std::size_t i = 0; i < count; ++i) {
                std::this_thread::sleep_for(gap);
                action();
            }
        }};
    };
    tw::Simulation sim{tw::Config::fromString(
        "[General]\nscheduler-class = RealTimeScheduler\nrealtimescheduler-wait-when-idle = true")};
    live::Samples samples{count};
    auto& probe = sim.build<Probe>(samples);

    if (mode == "tick") {
        probe.tick.schedulePeriodic(gap, gap);
        sim.run();
    } else if (mode == "inject") {
        const auto sender = repeat([&probe, handle = sim.getHandle()] { handle.inject(probe.in, Clock::now()); });
        sim.run();
    } else {
        pollfd bell{eventfd(0, EFD_SEMAPHORE), POLLIN, 0};
        std::atomic<Clock::time_point> sent;
        const auto sender = repeat([&sent, descriptor = bell.fd] {
            sent = Clock::now();
            eventfd_write(descriptor, 1);
        });
        for (eventfd_t rings = 0; !samples.isFull(); eventfd_read(bell.fd, &rings)) {
            poll(&bell, 1, -1);
            samples.add(Clock::now() - sent.load());
        }
    }
    samples.print();
}
