// Steps a small FMU, and records its output at every step, as FMPy does.

#include <tickwork/fmi.h>
#include <tickwork/tickwork.h>

namespace tw = tickwork;

class FmuStep : public tw::Module {
    void build() override { connect(add<tw::Fmu>("plant").output<double>("x"), in); }
    void finish() override { fmt::print("rows {} last {}\n", rows.size(), rows.back().second); }

    tw::Input<double> in{this, "in", [this](double x) { rows.emplace_back(simTime().toSeconds(), x); }};
    std::vector<std::pair<double, double>> rows;
};
TICKWORK_REGISTER_CLASS(FmuStep);
