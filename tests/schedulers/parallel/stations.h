#pragma once

#include <tickwork/tickwork.h>

#include "support/errors.h"

namespace stations {

namespace tw = tickwork;
using namespace std::chrono_literals;
using support::errorOf;
using support::mentions;

/// Runs whatever a test gives it, first at time zero, and keeps what it receives.
class Station : public tw::Module {
public:
    tw::Input<int> in{this, "in", [this](int value) { received.push_back(value); }};
    tw::Input<int> gate{this, "gate"};
    tw::Output<int> out{this, "out", {.optional = true}};
    tw::InputVector<int> spares{this, "spares", [](int /*index*/, int /*value*/) {}};
    tw::Timer timer{this, [this] { action(); }};
    tw::Query<void, int> query{this, "query", [] { return 1; }};
    tw::Requestor<void, int> requestor{this, "requestor"};
    std::function<void()> action = [] {};
    std::vector<int> received;

private:
    void initialize() override { timer.scheduleAfter(0s); }
};

class SafeNetwork : public tw::Module {
    bool isParallelSafe() const override { return true; }
};

struct Stations {
    explicit Stations(int count, std::string_view ini = "", int partitions = 2)
        : sim(tw::Config::fromString(
              fmt::format("{}\nscheduler-class = ParallelScheduler\nparsim-num-partitions = {}", ini, partitions))),
          at(sim.build<SafeNetwork>().addVector<Station>("station", count)) {}

    int partitionOf(int station) const { return at[station].getPartition().getIndex(); }
    std::string errorOfRun() {
        return errorOf([this] { sim.run(); });
    }

    tw::Simulation sim;
    tw::ModuleVector<Station> at;
};

inline constexpr tw::Duration tick = tw::Duration::fromTicks(1);
inline constexpr auto apart = "*.station[0].partition-id = 0\n*.station[1].partition-id = 1\n";

}  // namespace stations
