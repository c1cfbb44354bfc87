// A controller that knows its plant only as an FMU.

#include <tickwork/fmi.h>
#include <tickwork/tickwork.h>

namespace tw = tickwork;
using namespace std::chrono_literals;

/// A proportional and integral controller, for a heater of at most 3 kW.
class Controller : public tw::Module {
public:
    tw::Input<double> in{this, "in", &Controller::control};
    tw::Output<double> out{this, "out"};

private:
    void control(double celsius) {
        const double error = target() - celsius;
        const double wanted = 1000 * error + integral;
        watts = std::clamp(wanted, 0.0, 3000.0);
        if (watts == wanted) integral += 30 * error;
        lastCelsius = celsius;
        temperature.record(celsius);
        out.send(watts);
    }
    void finish() override {
        fmt::print("The room is at {:.1f} degrees, with {:.0f} W of heating.\n", lastCelsius, watts);
    }

    tw::Param<double> target{this, "target", {.defaultValue = 21}};
    tw::Statistic temperature{this, "temperature"};
    double integral = 0;
    double watts = 0;
    double lastCelsius = 0;
    TICKWORK_STATE(integral, watts, lastCelsius)
};

class Loop : public tw::Module {
    void build() override {
        auto& controller = add<Controller>("controller");
        auto& plant = add<tw::Fmu>("plant");
        connect(plant.output<double>("temperature"), controller.in);
        connect(controller.out, plant.input<double>("power"), 2s);
    }
};
TICKWORK_REGISTER_CLASS(Loop);
