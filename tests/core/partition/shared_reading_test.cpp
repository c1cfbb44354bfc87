#include "support/kernel_test.h"

namespace {

constexpr int hostCount = 4000;

/// All hosts look at the tree at the same instant, from several partitions, by calls that change nothing.
struct Onlooker : tw::Module {
    void initialize() override { start.scheduleAfter(1ms); }
    void look() {
        peer = getOwner()->findChild(fmt::format("host[{}]", getIndex() % 100));
        if (getIndex() % 100 == 0) getOwner()->forEachChild([this](const tw::Module& /*host*/) { ++siblings; });
    }

    tw::Timer start{this, "start", &Onlooker::look};
    tw::Ref<tw::Module> peer;
    int siblings = 0;
};

struct Onlookers : tw::Module {
    bool isParallelSafe() const override { return true; }
    void build() override { hosts = addVector<Onlooker>("host", hostCount); }

    tw::ModuleVector<Onlooker> hosts;
};

TEST(SharedReadingThreads, FindsWalksAndRefersToTheModulesOfOtherPartitions) {
    for (int round = 0; round < 3; ++round) {
        tw::Simulation sim{tw::Config::fromString("scheduler-class = ParallelScheduler\nparsim-num-partitions = 2")};
        const auto& hosts = sim.build<Onlookers>().hosts;
        sim.run();
        ASSERT_EQ(sim.getPartitionCount(), 2);
        for (int i = 0; i < hostCount; ++i) {
            ASSERT_EQ(hosts[i].peer.get(), &hosts[i % 100]) << i;
            ASSERT_EQ(hosts[i].siblings, i % 100 == 0 ? hostCount : 0) << i;
        }
    }
}

}  // namespace
