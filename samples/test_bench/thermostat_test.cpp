#include "thermostat.h"

#include <gtest/gtest.h>

using namespace std::chrono_literals;

TEST(Thermostat, HeatsForAMinute) {
    tickwork::Simulation sim;
    auto& thermostat = sim.build<Thermostat>();
    const tickwork::Collector<bool> heater{thermostat.heater};
    sim.getHandle().scheduleEvent(5s, thermostat.temperature, 18.5);
    sim.runUntil(64s);
    EXPECT_EQ(heater.readAll(), std::vector{true});
    sim.runUntil(1s);
    EXPECT_EQ(heater.readAll(), std::vector{false});
}
