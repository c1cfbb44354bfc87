#include "hosts.h"

#include <cmath>
#include <limits>

namespace networks {
namespace {

/// 0 -> 1 -> 3 takes 2 ms at 1 Gbps, 0 -> 3 takes 5 ms at 1 Mbps, and 2 stands alone.
struct TopologyTest : testing::Test, TwoHosts {
    tw::Link& join(int from, int to, tw::Duration delay, double datarate = 1e9) {
        return tw::Module::connect(r[from].outs.append(), r[to].in, tw::Channel{.datarate = datarate, .delay = delay});
    }

    tw::ModuleVector<Host> r = net.addVector<Host>("r", 4);
    tw::Link& toOne = join(0, 1, 1ms);
    tw::Link& onward = join(1, 3, 1ms);
    tw::Link& direct = join(0, 3, 5ms, 1e6);
};

TEST_F(TopologyTest, FindsPathsByHopsDelayOrWeight) {
    const tw::Topology byHops{r};
    EXPECT_EQ(byHops.nextHop(r[0], r[3]), 1);
    EXPECT_EQ(byHops.getDistance(r[0], r[3]), 1);
    EXPECT_EQ(byHops.getHops().size(), 3U);

    const tw::Topology byDelay{r, {.metric = tw::Metric::Delay}};
    EXPECT_EQ(byDelay.nextHop(r[0], r[3]), 0);
    EXPECT_DOUBLE_EQ(byDelay.getDistance(r[0], r[3]), 0.002);
    EXPECT_THAT(byDelay.getPath(r[0], r[3]),
                ElementsAre(testing::Field(&tw::Hop::link, &toOne), testing::Field(&tw::Hop::link, &onward)));

    const tw::Topology byRate{r, {.weight = [](const tw::Hop& hop) { return 1e9 / hop.link->getDatarate(); }}};
    EXPECT_EQ(byRate.nextOutput(r[0], r[3]), &r[0].outs[0]);
    EXPECT_EQ(byRate.getDistance(r[0], r[3]), 2);
}

TEST_F(TopologyTest, ListsAllNextHopsOfEqualCost) {
    join(0, 2, 1500us);
    tw::Link& last = join(2, 3, 500us);
    const tw::Topology topology{r, {.metric = tw::Metric::Delay}};
    EXPECT_THAT(topology.nextHops(r[0], r[3]), ElementsAre(0, 2));
    EXPECT_THAT(topology.nextHops(r[3], r[0]), IsEmpty());
    EXPECT_THAT(topology.nextHops(r[0], r[0]), IsEmpty());
    last.setUp(false);
    EXPECT_THAT(topology.nextHops(r[0], r[3]), ElementsAre(0));

    // In doubles, 0.1 + 0.2 is not 0.3.
    const auto weigh = [&](const tw::Hop& hop) { return hop.link == &toOne ? 0.1 : hop.link == &onward ? 0.2 : 0.3; };
    EXPECT_THAT(tw::Topology(r, {.weight = weigh}).nextHops(r[0], r[3]), ElementsAre(0, 1));
}

TEST(Topology, CanBreakTiesAsOmnetppDoes) {
    TwoHosts two;
    const auto r = two.net.addVector<Host>("r", 4);
    for (const auto& [from, to] : {std::pair{0, 2}, {0, 1}, {0, 1}, {2, 3}, {1, 3}}) {
        tw::Module::connect(r[from].outs.append(), r[to].in, 1s);
    }
    EXPECT_EQ(tw::Topology{r}.nextHop(r[0], r[3]), 0);
    // The search from 3 reaches 1 before 2, and so finds 0 by its first output to 1.
    const tw::Topology asOmnetpp{r, {.ties = tw::Ties::Omnetpp}};
    EXPECT_EQ(asOmnetpp.nextHop(r[0], r[3]), 1);
    EXPECT_EQ(asOmnetpp.getDistance(r[0], r[3]), 2);
    EXPECT_EQ(asOmnetpp.nextHop(r[3], r[0]), -1);
    EXPECT_THAT(errorOf([&] { tw::Topology(r, {.metric = tw::Metric::Delay, .ties = tw::Ties::Omnetpp}); }),
                mentions("counts hops"));
}

TEST_F(TopologyTest, NextHopsLeadInNoCircleOverFreeHops) {
    join(1, 0, 0s);
    join(0, 1, 0s);
    const tw::Topology topology{r, {.metric = tw::Metric::Delay}};
    EXPECT_THAT(topology.nextHops(r[0], r[3]), ElementsAre(2));
    EXPECT_THAT(topology.nextHops(r[1], r[3]), ElementsAre(0));
}

TEST_F(TopologyTest, TakesSeveralVectorsAndSingleModules) {
    const auto more = net.addVector<Host>("more", 2);
    tw::Module::connect(r[3].out, more[1].in, 1s);
    tw::Module::connect(more[1].out, a.in, 1s);
    const tw::Topology topology{r, more, &a};
    EXPECT_EQ(topology.getDistance(r[0], a), 3);
    const tw::Topology named{{r, more}, {.outputs = "outs"}};
    EXPECT_EQ(named.getHops().size(), 3U);
}

TEST_F(TopologyTest, SeveralOfTheSameModulesEachFollowChanges) {
    const auto askAnew = [&] { return tw::Topology{r}.nextHop(r[0], r[3]); };
    EXPECT_EQ(askAnew(), 1);
    direct.setUp(false);
    EXPECT_EQ(askAnew(), 0);
    const tw::Topology named{r, {.outputs = "out"}};
    EXPECT_EQ(named.nextHop(r[0], r[3]), -1);

    const std::vector kept{tw::Topology{r}, tw::Topology{r}};
    for (const tw::Topology& each : kept) EXPECT_EQ(each.nextHop(r[0], r[3]), 0);
    onward.deleteModule();
    sim.run();
    for (const tw::Topology& each : kept) EXPECT_EQ(each.nextHop(r[0], r[3]), -1);
}

TEST_F(TopologyTest, ThereMayBeNoPath) {
    const tw::Topology topology{r};
    EXPECT_EQ(topology.nextHop(r[0], r[2]), -1);
    EXPECT_EQ(topology.nextHop(r[3], r[0]), -1);
    EXPECT_EQ(topology.nextHop(r[0], r[0]), -1);
    EXPECT_EQ(topology.nextOutput(r[0], r[2]), nullptr);
    EXPECT_TRUE(std::isinf(topology.getDistance(r[0], r[2])));
    EXPECT_EQ(topology.getDistance(r[0], r[0]), 0);
    EXPECT_THAT(topology.getPath(r[0], r[2]), IsEmpty());
}

TEST_F(TopologyTest, FollowsLinksThatGoDownAndUp) {
    const tw::Topology topology{r};
    const auto hopAt = [&](tw::Duration time) {
        sim.runUntil(tw::SimTime{time});
        return topology.nextHop(r[0], r[3]);
    };
    EXPECT_EQ(hopAt(0s), 1);
    direct.setUp(false);
    onward.planOutage(tw::SimTime{2s}, tw::SimTime{3s});
    EXPECT_EQ(hopAt(1s), 0);
    EXPECT_EQ(hopAt(2s), -1);
    EXPECT_EQ(hopAt(3s), 0);
    direct.setUp(true);
    EXPECT_EQ(hopAt(4s), 1);
}

TEST_F(TopologyTest, FollowsConnectionsAndModulesThatComeAndGo) {
    const tw::Topology topology{r};
    EXPECT_EQ(topology.nextHop(r[0], r[2]), -1);
    auto& patchPanel = net.add<Box>("patchPanel");
    tw::Module::connect(r[1].outs.append(), patchPanel.in);
    EXPECT_EQ(topology.nextHop(r[0], r[2]), -1);
    tw::Module::connect(patchPanel.in, r[2].in);
    EXPECT_EQ(topology.nextHop(r[0], r[2]), 0);
    r[1].deleteModule();
    sim.run();
    EXPECT_EQ(topology.nextHop(r[0], r[2]), -1);
    EXPECT_EQ(topology.nextHop(r[0], r[3]), 1);
}

TEST_F(TopologyTest, SeesThroughCompoundModulesOrTakesThemAsNodes) {
    auto& left = net.add<Box>("left");
    auto& right = net.add<Box>("right");
    auto& source = left.add<Host>("source");
    auto& sink = right.add<Host>("sink");
    tw::Module::connect(source.out, left.out, 1s);
    tw::Module::connect(left.out, right.in, tw::Channel{.delay = 2s});
    tw::Link& inner = tw::Module::connect(right.in, sink.in, tw::Channel{.delay = 4s});
    const tw::Topology leaves{{&source, &sink}, {.metric = tw::Metric::Delay}};
    const tw::Topology boxes{std::vector{&left, &right}, {.metric = tw::Metric::Delay}};
    EXPECT_EQ(leaves.getDistance(source, sink), 7);
    EXPECT_EQ(boxes.getDistance(left, right), 2);
    inner.setUp(false);
    EXPECT_EQ(leaves.nextHop(source, sink), -1);
    EXPECT_EQ(boxes.nextHop(left, right), 0);
}

TEST_F(TopologyTest, AnIndexThatWouldBeAmbiguousIsRefused) {
    tw::Module::connect(r[0].out, r[2].in);
    const tw::Topology topology{r};
    EXPECT_EQ(topology.nextHop(r[0], r[3]), 1);
    EXPECT_THAT(errorOf([&] { topology.nextHop(r[0], r[2]); }), mentions("r[0].out", "nextOutput()"));
    EXPECT_EQ(topology.nextOutput(r[0], r[2]), &r[0].out);
    EXPECT_EQ(tw::Topology(r, {.outputs = "outs"}).nextHop(r[0], r[2]), -1);
}

TEST_F(TopologyTest, WeightsAreAskedForAgainOnRequest) {
    double toll = 1;
    tw::Topology topology{r, {.weight = [&](const tw::Hop& hop) { return hop.link == &direct ? toll : 1; }}};
    EXPECT_EQ(topology.nextHop(r[0], r[3]), 1);
    toll = std::numeric_limits<double>::infinity();
    topology.refresh();
    EXPECT_EQ(topology.nextHop(r[0], r[3]), 0);
    toll = -1;
    topology.refresh();
    EXPECT_THAT(errorOf([&] { topology.nextHop(r[0], r[3]); }), mentions("r[0].outs[1]", "-1", "zero or more"));
}

TEST_F(TopologyTest, AModuleOutsideItIsAnError) {
    const tw::Topology topology{r};
    EXPECT_THAT(errorOf([&] { topology.nextHop(r[0], a); }), mentions(a.getFullPath(), "not one of"));
    EXPECT_THAT(errorOf([&] { topology.getPath(b, r[0]); }), mentions(b.getFullPath(), "not one of"));
    EXPECT_THAT(errorOf([&] { tw::Topology{}.nextHop(a, b); }), mentions("no modules"));
    EXPECT_THAT(errorOf([&] { tw::Topology({&a, nullptr}); }), mentions("null"));
}

TEST(Topology, AgreesWithFloydAndWarshallOnRandomGraphsWithFreeHops) {
    constexpr int size = 12;
    constexpr double none = std::numeric_limits<double>::infinity();
    for (std::uint64_t seed = 0; seed < 20; ++seed) {
        tw::Rng rng{seed};
        TwoHosts two;
        const auto r = two.net.addVector<Host>("r", size);
        std::vector best(size, std::vector(size, none));
        for (int i = 0; i < size; ++i) best[i][i] = 0;
        for (int edge = 0; edge < 30; ++edge) {
            const auto from = rng.intuniform(0, size - 1), to = rng.intuniform(0, size - 1),
                       cost = rng.intuniform(0, 2);
            tw::Module::connect(r[from].outs.append(), r[to].in, cost * 1s);
            best[from][to] = std::min(best[from][to], static_cast<double>(cost));
        }
        for (int via = 0; via < size; ++via) {
            for (auto& row : best) {
                for (int to = 0; to < size; ++to) row[to] = std::min(row[to], row[via] + best[via][to]);
            }
        }

        const tw::Topology topology{r, {.metric = tw::Metric::Delay}};
        for (int pair = 0; pair < size * size; ++pair) {
            const int from = pair / size, to = pair % size;
            ASSERT_EQ(topology.getDistance(r[from], r[to]), best[from][to]) << "seed " << seed;
            if (best[from][to] == none) continue;
            if (from != to) {
                ASSERT_THAT(topology.nextHops(r[from], r[to]), testing::Contains(topology.nextHop(r[from], r[to])));
            }
            const tw::Module* at = &r[from];
            double travelled = 0;
            for (const tw::Hop& hop : topology.getPath(r[from], r[to])) {
                ASSERT_EQ(std::exchange(at, hop.to), hop.from);
                travelled += hop.delay.toSeconds();
            }
            ASSERT_EQ(at, &r[to]);
            ASSERT_EQ(travelled, best[from][to]);
        }
    }
}

TEST(Topology, GivesTheSameRoutesWhicheverWereAskedForBefore) {
    constexpr int size = 60;
    tw::Rng rng{1};
    TwoHosts two;
    const auto r = two.net.addVector<Host>("r", size);
    for (int edge = 0; edge < 4 * size; ++edge) {
        tw::Module::connect(r[edge % size].outs.append(), r[rng.intuniform(0, size - 1)].in,
                            rng.intuniform(1, 3) * 100ms);
    }
    // Sums of these weights depend on their order, if they are added as doubles.
    const tw::TopologyOptions options{.weight = [](const tw::Hop& hop) { return hop.delay.toSeconds(); }};
    for (const int sink : {0, 7}) {
        const tw::Topology shared{r, options};
        for (const Host& host : r) {
            const tw::Topology own{r, options};
            EXPECT_EQ(shared.nextHop(host, r[sink]), own.nextHop(host, r[sink]));
            EXPECT_EQ(shared.getDistance(host, r[sink]), own.getDistance(host, r[sink]));
        }
    }
}

}  // namespace
}  // namespace networks
