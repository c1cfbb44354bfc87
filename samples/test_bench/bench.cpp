// The main thread runs the thermostat in real time, sped up, while a second thread plays the operator.

#include <thread>

#include "thermostat.h"

namespace tw = tickwork;
using namespace std::chrono_literals;

int main() {
    tw::Simulation sim{tw::Config::fromString(R"([General]
scheduler-class = RealTimeScheduler
realtimescheduler-scaling = 200
realtimescheduler-wait-when-idle = true)")};
    auto& thermostat = sim.build<Thermostat>();
    const tw::Collector<bool> heater{thermostat.heater};

    const std::jthread bench{[&, handle = sim.getHandle()] {
        handle.inject(thermostat.temperature, 18.5);
        fmt::print("cold: heater {}\n", heater.read().value() ? "on" : "off");
        fmt::print("a minute later: heater {}\n", heater.read().value() ? "on" : "off");
        fmt::print("heating: {}\n", handle.scheduleQuery(1s, thermostat.isHeating).read().value());
        handle.halt();
    }};
    sim.run();
    sim.finish();
}
