// Couples a discrete-event controller with a solver for a room's temperature that has its own clock.

#include <cmath>

#include "../test_bench/thermostat.h"

namespace tw = tickwork;
using namespace std::chrono_literals;

/// Stands for another simulator. Its input must not change within a step.
struct Room {
    void advance(tw::Duration step) {
        const double settlesAt = isHeated ? 30 : 10;
        degrees = settlesAt + (degrees - settlesAt) * std::exp(-step.toSeconds() / 600);
    }

    double degrees = 21;
    bool isHeated = false;
};

int main() {
    tw::Simulation sim;
    auto& thermostat = sim.build<Thermostat>();
    const tw::Collector<bool> heater{thermostat.heater};
    Room room;

    while (sim.getTime() < tw::SimTime{5min}) {
        // The solver's step ends at the next event, if that is sooner, so that it misses no switch.
        const tw::SimTime next = std::min(sim.getTime() + 25s, sim.getNextEventTime().value_or(tw::SimTime::never()));
        room.advance(next - sim.getTime());
        sim.runUntil(next);
        sim.processEvent(thermostat.temperature, room.degrees);
        for (const bool isOn : heater.readAll()) {
            room.isHeated = isOn;
            fmt::print("t={}: heater {} at {:.1f} degrees\n", next, isOn ? "on" : "off", room.degrees);
        }
    }
    sim.finish();
}
