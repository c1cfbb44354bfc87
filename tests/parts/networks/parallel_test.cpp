#include "benchmarks/links/chain.h"
#include "hosts.h"
#include "mesh.h"

#include <tuple>

namespace networks {
namespace {

/// None means the sequential scheduler.
std::string onPartitions(int count) {
    return count == 0 ? "" : fmt::format("scheduler-class = ParallelScheduler\nparsim-num-partitions = {}\n", count);
}

auto runMesh(int seed, const std::string& iniLines) {
    tw::Simulation sim{ini(fmt::format(
        "seed-set = {}\nrecord-fingerprint = true\nsim-time-limit = 80ms\nwarmup-period = 5ms\n{}", seed, iniLines))};
    sim.build<mesh::Mesh>();
    sim.run();
    sim.finish();
    // The results as a hash of their bytes, since the NaN of an empty statistic equals nothing.
    return std::tuple{sim.getEventNumber(), *sim.getFingerprint(),
                      std::hash<std::string>{}(sim.getResults().getData().toBytes())};
}

TEST(LinksOnThreads, RandomNetworksWithFailuresAndReroutingGiveTheSequentialAnswer) {
    for (int seed = 0; seed < 5; ++seed) {
        const auto sequential = runMesh(seed, "");
        ASSERT_GT(std::get<0>(sequential), 1000U);
        for (const int partitions : {2, 3 + seed % 3}) {
            EXPECT_EQ(runMesh(seed, onPartitions(partitions)), sequential) << "seed " << seed << " on " << partitions;
        }
    }
}

TEST(LinksOnThreads, TheChainHasTheChecksumOfADirectCalculation) {
    for (const int partitions : {0, 2}) {
        tw::Simulation sim{ini("sim-time-limit = 100ms\n*.n = 3\n" + onPartitions(partitions))};
        const auto& network = sim.build<chain::Chain>();
        sim.run();
        EXPECT_EQ(sim.getPartitionCount(), std::max(partitions, 1));
        EXPECT_EQ(network.getTotal().events, 44944U);
        EXPECT_EQ(network.getTotal().checksum, 0x00506572593dce49U);
    }
}

TEST(LinksOnThreads, GoingDownRecallsWhatIsBoundForAnotherPartition) {
    TwoHosts two{aAndBApart};
    tw::Link& link = two.connect({.datarate = 1e6, .delay = 100us});
    for (const int id : {7, 8, 9}) two.a.out.send({id, 125});
    two.a.sendAt(1ms, 125, 2);
    two.a.at(2ms, [&] {
        link.setUp(false);
        link.setUp(true);
    });
    two.a.sendAt(3ms, 125, 3);
    two.a.at(4500us, [&] { link.deleteModule(); });
    two.sim.run();
    EXPECT_THAT(two.b.got, ElementsAre("7@1.1ms", "8@2.1ms", "3@4.1ms"));
    EXPECT_EQ(two.sim.getEventNumber(), 7U);
}

TEST(LinksOnThreads, ItsStatisticsAreUpToDateWheneverTheyAreRead) {
    for (const char* scheduler : {"", aAndBApart}) {
        TwoHosts two{fmt::format("**.sentBits.statistic-pooling = true\n{}", scheduler)};
        const std::string path = two.connect({.datarate = 1e6, .delay = 1s}).getFullPath();
        const auto& busy = two.sim.find<tw::Level>(path + ".busy");
        two.a.sendAt(0ms, 125, 5);
        two.sim.runUntil(tw::SimTime{1ms});
        EXPECT_EQ(two.sim.find<tw::Counter>(path + ".sent").getCount(), 1);
        two.sim.runUntil(tw::SimTime{2ms});
        EXPECT_EQ(two.sim.find<tw::Level>(path + ".queueLength").get(), 2);
        two.sim.runUntil(tw::SimTime{3ms});
        EXPECT_EQ(two.sim.find<tw::Counter>(path + ".sentBits").getPooledFigures().front().value, 3000);
        two.sim.runUntil(tw::SimTime{20ms});
        EXPECT_EQ(busy.getFigure("timeavg"), 0.25);
    }
}

TEST(LinksOnThreads, AnotherPartitionMayNeitherChangeNorReadALink) {
    TwoHosts two{aAndBApart};
    tw::Link& link = two.connect({.datarate = 1e6, .delay = 1ms});
    two.b.at(1s, [&] {
        EXPECT_THAT(errorOf([&] { link.setUp(false); }), mentions("take down", "a.out.link", "partition-id"));
        EXPECT_THAT(errorOf([&] { link.getBacklog(); }), mentions("a.out.link", "partition-id"));
        EXPECT_THAT(errorOf([&] { link.isUp(); }), mentions("a.out.link", "partition-id"));
        EXPECT_THAT(errorOf([&] { tw::Topology({&two.a, &two.b}); }), mentions("Topology", "partition-id"));
        EXPECT_EQ(link.getDatarate(), 1e6);
    });
    two.sim.run();
    EXPECT_TRUE(link.isUp());
}

TEST(LinksOnThreads, ATopologyRefusesChangesToItsHopsThatWereNotPlanned) {
    TwoHosts two{aAndBApart};
    tw::Link& link = two.connect({.delay = 1ms});
    auto& inner = two.a.add<Host>("inner");
    const tw::Topology topology{{&two.a, &two.b, &inner}};
    tw::Module::connect(inner.out, two.a.in);
    two.a.at(1s, [&] {
        EXPECT_THAT(errorOf([&] { link.setUp(false); }), mentions("a.out.link", "planOutage"));
        EXPECT_THAT(errorOf([&] { tw::Module::connect(two.a.outs.append(), inner.in); }), mentions("Topology"));
        auto& bystander = two.a.add<Host>("bystander");
        tw::Module::connect(bystander.out, two.a.in, tw::Channel{}).setUp(false);
        bystander.deleteModule();
        EXPECT_EQ(topology.getDistance(inner, two.b), 2);
    });
    two.a.at(2s, [&] { inner.deleteModule(); });
    EXPECT_THAT(errorOf([&] { two.sim.run(); }), mentions("remove a port of", "a.inner", "t=2s"));
}

}  // namespace
}  // namespace networks
