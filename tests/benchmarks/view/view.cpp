// Nodes that circle on a plane and pass packets round a ring, for timing the view.

#include <tickwork/tickwork.h>

#include <cmath>

namespace tw = tickwork;
using namespace std::chrono_literals;

struct Parcel {
    int source = 0;
    int hops = 0;
    TICKWORK_FIELDS(source, hops)
};

class Courier : public tw::Module {
public:
    tw::Input<Parcel> in{this, "in", [this](Parcel parcel) { out.send({parcel.source, parcel.hops + 1}); }};
    tw::Output<Parcel> out{this, "out"};

private:
    void initialize() override {
        if (getIndex() % 20 == 0) out.send({getIndex(), 0});
    }
    tw::Look::Point locate() const {
        const double angle = getIndex() / 8.0 + simTime().sinceEpoch().toSeconds() / 5;
        return {getIndex() * std::cos(angle), getIndex() * std::sin(angle)};
    }

    tw::Look look_{this, {.position = [this] { return locate(); }}};
};

/// 100 parcels are under way, and a hop takes 100 ms. So each simulated second has 1,000 events.
class Couriers : public tw::Module {
    void build() override {
        const auto couriers = addVector<Courier>("courier", 2000);
        for (int i = 0; i < 2000; ++i) connect(couriers[i].out, couriers[(i + 1) % 2000].in, 100ms);
    }
};
TICKWORK_REGISTER_CLASS(Couriers);
