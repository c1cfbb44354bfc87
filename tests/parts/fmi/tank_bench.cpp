// Fills the tank of tank.py for two seconds, and prints its outputs after each step.

#include <tickwork/fmi.h>
#include <tickwork/tickwork.h>

namespace tw = tickwork;
using namespace std::chrono_literals;

class TankBench : public tw::Module {
    void build() override {
        auto& tank = add<tw::Fmu>("tank");
        connect(inflow, tank.input<double>("inflow"));
        connect(tank.output<double>("level"), level, tw::Duration::fromTicks(1));
        connect(tank.output<int>("steps"), steps);
        connect(tank.output<bool>("full"), full);
        connect(tank.output<std::string>("word"), word);
    }
    void initialize() override {
        inflow.send(1.5);
        inflow.sendAfter(2s, 0.25);
    }
    void print(double metres) const { fmt::print("row {} {} {:d} {}\n", metres, lastSteps, isFull, lastWord); }

    tw::Output<double> inflow{this, "inflow"};
    tw::Input<double> level{this, "level", &TankBench::print};
    tw::Input<int> steps{this, "steps", [this](int value) { lastSteps = value; }};
    tw::Input<bool> full{this, "full", [this](bool value) { isFull = value; }};
    tw::Input<std::string> word{this, "word", [this](std::string value) { lastWord = std::move(value); }};
    int lastSteps = -1;
    bool isFull = true;
    std::string lastWord;
};
TICKWORK_REGISTER_CLASS(TankBench);
