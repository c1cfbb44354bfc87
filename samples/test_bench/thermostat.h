#pragma once

#include <tickwork/tickwork.h>

/// Switches a heater on below 20 degrees, and off again once it has not been that cold for a minute.
class Thermostat : public tickwork::Module {
public:
    tickwork::Input<double> temperature{this, "temperature", &Thermostat::measure};
    tickwork::Output<bool> heater{this, "heater"};
    tickwork::Query<void, bool> isHeating{this, "isHeating", [this] { return switchOff.isScheduled(); }};

private:
    void measure(double degrees) {
        if (degrees >= 20) return;
        if (!switchOff.isScheduled()) heater.send(true);
        switchOff.scheduleAfter(std::chrono::minutes{1});
    }

    tickwork::Timer switchOff{this, [this] { heater.send(false); }};
};
