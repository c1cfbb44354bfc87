// The plant, which the build packs as room.fmu.

#include <tickwork/tickwork.h>

#include <cmath>

namespace tw = tickwork;
using namespace std::chrono_literals;

/// A room that a heater warms and that loses heat to the outside. Its thermometer reports once a minute.
class Room : public tw::Module {
    void initialize() override {
        celsius = outside();
        report.schedulePeriodic(0s, 1min);
    }
    /// The temperature tends to the one at which the loss equals the heating.
    void catchUp() {
        const double balance = outside() + watts / wattsPerKelvin();
        celsius = balance + (celsius - balance) * std::exp(-((simTime() - updated) / timeConstant()));
        updated = simTime();
    }
    void heat(double newWatts) {
        catchUp();
        watts = newWatts;
    }
    void measure() {
        catchUp();
        temperature.send(celsius);
    }

    tw::Param<double> outside{this, "outside", {.defaultValue = 10, .doc = "In degrees Celsius."}};
    tw::Param<double> wattsPerKelvin{this, "wattsPerKelvin", {.defaultValue = 100}};
    tw::Param<tw::Duration> timeConstant{this, "timeConstant", {.defaultValue = 2h}};
    tw::Input<double> power{this, "power", &Room::heat};
    tw::Output<double> temperature{this, "temperature"};
    tw::Timer report{this, "report", &Room::measure};
    double celsius = 0;
    double watts = 0;
    tw::SimTime updated;
    TICKWORK_STATE(celsius, watts, updated)
};
TICKWORK_REGISTER_CLASS(Room);
