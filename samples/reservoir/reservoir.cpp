// A plant with no controller: a pump fills a reservoir, from which a town draws at a rate that changes at random.

#include <tickwork/tickwork.h>

#include <algorithm>

namespace tw = tickwork;
using namespace std::chrono_literals;

class Reservoir : public tw::Module {
public:
    tw::Input<double> pump{this, "pump", &Reservoir::setPump};
    tw::Query<void, double> volume{this, "volume", [this] { return getVolume(); }};

    std::string str() const override { return fmt::format("{:.0f} litres", getVolume()); }

private:
    void initialize() override { changeDemand(); }
    double getVolume() const {
        return std::max(0.0, litres_ + (inflow_ - outflow_) * (simTime() - since_).toSeconds());
    }
    void setFlows(double inflow, double outflow) {
        litres_ = getVolume();
        since_ = simTime();
        inflow_ = inflow;
        outflow_ = outflow;
    }
    void setPump(double litresPerSecond) { setFlows(std::clamp(litresPerSecond, 0.0, 20.0), outflow_); }
    void changeDemand() {
        setFlows(inflow_, rng().uniform(2.0, 10.0));
        change_.scheduleAfter(gap_());
    }

    tw::VolatileParam<tw::Duration> gap_{this, "gap", {.defaultValue = tw::Expr{"exponential(60s)"}}};
    tw::Timer change_{this, &Reservoir::changeDemand};
    double litres_ = 0;
    double inflow_ = 0;
    double outflow_ = 0;
    tw::SimTime since_;
    TICKWORK_STATE(litres_, inflow_, outflow_, since_)
};
TICKWORK_REGISTER_CLASS(Reservoir);
