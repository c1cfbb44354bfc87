// Networks on which the runner's own work could grow faster than the job.

#include <tickwork/tickwork.h>

namespace tw = tickwork;
using namespace std::chrono_literals;

namespace {

class Station : public tw::Module {
public:
    tw::Output<int> out{this, "out"};
    tw::Input<int> in{this, "in", [](int) {}};
};

class Wire : public tw::Module {
public:
    tw::Input<int> in{this, "in"};
};

/// Every station has a route to every other.
class SharedBus : public tw::Module {
    void build() override {
        auto& wire = add<Wire>("wire");
        for (Station& station : addVector<Station>("station", n_())) {
            connect(station.out, wire.in, 1ms);
            connect(wire.in, station.in, 1ms);
        }
    }

    tw::Param<int> n_{this, "n"};
};
TICKWORK_REGISTER_CLASS(SharedBus);

class Visit : public tw::Module {
    void initialize() override {
        length_.record(rng().exponential(1.0));
        deleteModule();
    }

    tw::Statistic length_{this, "length"};
};

/// Has n modules in turn under one path.
class OnePath : public tw::Module {
    void initialize() override { timer_.scheduleAfter(1s); }
    void tick() {
        add<Visit>("visit");
        if (++count_ < n_()) timer_.scheduleAfter(1s);
    }

    tw::Param<int> n_{this, "n"};
    tw::Timer timer_{this, &OnePath::tick};
    int count_ = 0;
};
TICKWORK_REGISTER_CLASS(OnePath);

}  // namespace
