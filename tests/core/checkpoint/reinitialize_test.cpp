// What reinitialize() sees, and what is left of what it does.
#include "checkpoint_test.h"

namespace {

using Reinitializing = support::CheckpointTest;

struct Crate {
    std::int64_t bitLength() const { return bits; }

    std::int64_t bits = 1500;
    TICKWORK_FIELDS(bits)
};

struct Depot : tw::Module {
    void build() override { road = &connect(out, in, tw::Channel{.datarate = 1000}); }
    void initialize() override {
        tick.schedulePeriodic(1s, 1s);
        connect(spare, in, 1s);
    }
    void reinitialize() override {
        sight = look();
        work();
    }
    void work() {
        out.send({});
        trips.add();
        load.set(load.get() + gain());
        desks.setCapacity(desks.getCapacity() + 1);
        EXPECT_TRUE(shelf.tryPut(1) && fuel.tryPut(2));
    }
    std::string look() const {
        return fmt::format("{} {} {} {} {} {} {} {} {}", gain(), shelf.getSize(), fuel.getLevel(), desks.getCapacity(),
                           load.get(), trips.getCount(), tick.getArrivalTime(), road->getBacklog(),
                           spare.isConnected());
    }

    tw::Input<Crate> in{this, "in", [](Crate) {}};
    tw::Output<Crate> out{this, "out"};
    tw::Output<Crate> spare{this, "spare", {.optional = true}};
    tw::Param<int> gain{this, "gain", {.defaultValue = 1, .isMutable = true}};
    tw::Store<int> shelf{this, "shelf"};
    tw::Tank fuel{this, "fuel"};
    tw::Resource desks{this, "desks"};
    tw::Level load{this, "load"};
    tw::Counter trips{this, "trips", {.vector = true}};
    tw::Timer tick{this, "tick", &Depot::work};
    tw::Link* road = nullptr;
    std::string sight;
    TICKWORK_STATE()
};

TEST_F(Reinitializing, SeesTheSavedRunAndLeavesNoTraceInIt) {
    const std::string lines =
        "sim-time-limit = 20s\nrecord-fingerprint = true\n*.gain.change-at = 2s: 10\n**.vector-buffer = 1B";
    // At some of these times the vector's buffer is full.
    for (int seconds = 5; seconds < 11; ++seconds) {
        tw::Simulation straight{ini(lines)};
        const Depot& saved = straight.build<Depot>();
        straight.runUntil(std::chrono::seconds{seconds});
        straight.save(file);
        tw::Simulation restored{ini(lines)};
        const Depot& depot = restored.build<Depot>();
        restored.restore(file);
        EXPECT_EQ(depot.sight, saved.look());
        support::expectSame(support::Answer::of(restored), support::Answer::of(straight));
    }
}

}  // namespace
