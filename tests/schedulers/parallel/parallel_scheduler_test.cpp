#include <tickwork/runner/result_files.h>
#include <tickwork/tickwork.h>

#include <unistd.h>

#include <numeric>
#include <set>
#include <thread>

#include "stations.h"

namespace stations {
namespace {

TEST(ParallelThreads, TwoSendersReachOneSinkInTheOrderOfASequentialRun) {
    for (const int partitions : {1, 2, 3, 8}) {
        Stations net{3, "", partitions};
        for (const int sender : {1, 2}) {
            tw::Module::connect(net.at[sender].out, net.at[0].in, 1s);
            net.at[sender].action = [&net, sender] { net.at[sender].out.send(sender); };
        }
        EXPECT_EQ(net.sim.run(), tw::StopReason::Idle);
        EXPECT_EQ(net.sim.getPartitionCount(), std::min(partitions, 3));
        EXPECT_EQ(net.at[0].received, (std::vector{1, 2}));
        EXPECT_EQ(net.sim.getTime(), tw::SimTime{1s});
        EXPECT_EQ(net.sim.getEventNumber(), 5U);
    }
}

TEST(ParallelThreads, PartitioningLeavesTheProgramsRandAlone) {
    // NOLINTBEGIN(cert-msc30-c,cert-msc32-c,cert-msc50-cpp,cert-msc51-cpp,concurrency-mt-unsafe)
    std::srand(42);
    const std::array expected{std::rand(), std::rand()};
    std::srand(42);
    const int first = std::rand();
    Stations net{32};
    for (int i = 0; i < 32; ++i) tw::Module::connect(net.at[i].out, net.at[(i + 1) % 32].in, 1ms);
    net.sim.run();
    EXPECT_EQ((std::array{first, std::rand()}), expected);
    // NOLINTEND(cert-msc30-c,cert-msc32-c,cert-msc50-cpp,cert-msc51-cpp,concurrency-mt-unsafe)
}

TEST(ParallelThreads, PeriodicEventsOfOnePhaseComeByTheirSenders) {
    for (const int partitions : {1, 2, 3}) {
        Stations net{3, "sim-time-limit = 10001ms", partitions};
        tw::Module::connect(net.at[2].out, net.at[0].in, 1ms);
        tw::Module::connect(net.at[1].out, net.at[0].in, 1ms);
        net.sim.initialize();
        for (const int sender : {2, 1}) {
            net.at[sender].action = [&net, sender] { net.at[sender].out.send(sender); };
            net.at[sender].timer.schedulePeriodic(10ms, 10ms);
        }
        net.sim.run();
        std::vector<int> expected;
        for (int period = 0; period < 1000; ++period) expected.insert(expected.end(), {1, 2});
        EXPECT_EQ(net.at[0].received, expected);
    }
}

TEST(ParallelThreads, SkipsIdleStretchesAndReportsHowItWent) {
    Stations net{2};
    tw::Module::connect(net.at[0].out, net.at[1].in, 1ns);
    net.at[0].action = [&] { net.at[0].out.sendAfter(std::chrono::years{500}, 7); };
    EXPECT_EQ(net.sim.run(), tw::StopReason::Idle);
    net.sim.finish();
    EXPECT_EQ(net.at[1].received, std::vector{7});
    EXPECT_THAT(net.sim.getScheduler()->str(), mentions("2 threads", "lookahead 1ns"));
    EXPECT_THAT(net.sim.getScheduler()->getSummary(),
                mentions("2 partitions", " windows", "events a window", "balance"));
}

TEST(ParallelThreads, ReportsAShareOfWaitingAlsoAfterAFailure) {
    Stations net{2};
    tw::Module::connect(net.at[0].out, net.at[1].in, 1ns);
    // The failure comes after some windows, so that there is something to report.
    net.at[0].action = [&] {
        if (net.at[0].simTime() > tw::SimTime{5s}) throw tw::Error("boom");
        net.at[0].timer.scheduleAfter(1s);
    };
    EXPECT_THAT(errorOf([&] { net.sim.run(); }), mentions("boom"));
    EXPECT_THAT(net.sim.getScheduler()->getSummary(), testing::ContainsRegex("waiting (100|[0-9]?[0-9])% of the time"));
}

TEST(ParallelThreads, KeepsModulesTogetherThatAreJoinedWithoutDelay) {
    Stations net{4};
    tw::Module::connect(net.at[0].out, net.at[3].in);
    tw::Module::connect(net.at[1].requestor, net.at[2].query);
    net.sim.initialize();
    EXPECT_EQ(net.partitionOf(0), net.partitionOf(3));
    EXPECT_EQ(net.partitionOf(1), net.partitionOf(2));
    EXPECT_NE(net.partitionOf(0), net.partitionOf(1));
}

TEST(ParallelThreads, CutsLongLinksBeforeShortOnes) {
    Stations net{200};
    for (int i = 0; i < 100; ++i) {
        tw::Module::connect(net.at[i].out, net.at[i + 100].in, 1us);
        tw::Module::connect(net.at[i + 100].out, net.at[(i + 1) % 100].in, 1ms);
    }
    net.sim.initialize();
    EXPECT_THAT(net.sim.getScheduler()->str(), mentions("lookahead 1ms"));
    int inFirst = 0;
    for (int i = 0; i < 200; ++i) inFirst += net.partitionOf(i) == 0 ? 1 : 0;
    EXPECT_NEAR(inFirst, 100, 6);
}

TEST(ParallelThreads, KeepsWhatInitializeAddsWithItsParent) {
    struct Grower : tw::Module {
        void initialize() override { addVector<Station>("late", 9); }
    };
    Stations net{2};
    const auto& grower = net.sim.getNetwork()->add<Grower>("grower");
    net.sim.initialize();
    EXPECT_EQ(net.sim.getPartitionCount(), 2);
    grower.forEachChild([&](const tw::Module& late) { EXPECT_EQ(&late.getPartition(), &grower.getPartition()); });
}

TEST(ParallelThreads, PartitionIdOverridesTheChoice) {
    Stations net{2, "*.station[0].partition-id = 2\n*.station[1].partition-id = 0", 3};
    net.sim.run();
    EXPECT_EQ(net.partitionOf(0), 2);
    EXPECT_EQ(net.partitionOf(1), 0);
}

TEST(ParallelThreads, ACollectorGetsWhatAnotherPartitionSends) {
    Stations net{2, apart};
    const tw::Collector<int> collector{net.at[1].out};
    net.at[1].action = [&] { net.at[1].out.sendAfter(1s, 5); };
    net.sim.run();
    EXPECT_EQ(collector.readAll(), std::vector{5});
}

TEST(ParallelThreads, AHaltFromAnotherThreadStopsAnEndlessRunAtOnePoint) {
    Stations net{2};
    std::array<std::atomic<int>, 2> ticks{};
    for (const int i : {0, 1}) {
        net.at[i].action = [&, i] {
            ++ticks.at(i);
            net.at[i].timer.scheduleAfter(1ms);
        };
    }
    const std::jthread halter{[&] {
        while (ticks[1] < 1000) std::this_thread::yield();
        net.sim.halt();
    }};
    EXPECT_EQ(net.sim.run(), tw::StopReason::Halted);
    EXPECT_EQ(ticks[0], ticks[1]);
}

TEST(ParallelThreads, AWallTimeLimitEndsAnEndlessRun) {
    Stations net{2, "real-time-limit = 20ms"};
    net.at[1].action = [&] { net.at[1].timer.scheduleAfter(1ms); };
    EXPECT_EQ(net.sim.run(), tw::StopReason::Limit);
    EXPECT_EQ(net.sim.describeStop(), "wall time limit reached");
}

TEST(ParallelThreads, AnErrorEndsAllPartitions) {
    Stations net{4, "", 4};
    for (Station& station : net.at) {
        station.action = [&station] {
            if (station.getIndex() == 2 && station.simTime() == tw::SimTime{3s}) throw std::runtime_error("broken");
            station.timer.scheduleAfter(1s);
        };
    }
    EXPECT_THAT(net.errorOfRun(), mentions("broken", "SafeNetwork.station[2]", "t=3s"));
    EXPECT_TRUE(net.sim.getResults().isPartial());
}

TEST(ParallelThreads, AnErrorIsNotHeldUpByAWindowThatTurnsOutEndless) {
    // The windows grow to minutes, and then one partition has an event every picosecond.
    Stations net{2, apart};
    net.at[1].action = [&] { net.at[1].timer.scheduleAfter(net.at[1].simTime() < tw::SimTime{2000s} ? 1s : tick); };
    net.at[0].action = [&] {
        if (net.at[0].simTime() == tw::SimTime{2001s}) throw std::runtime_error("broken");
        net.at[0].timer.scheduleAfter(1s);
    };
    EXPECT_THAT(net.errorOfRun(), mentions("broken", "t=2001s"));
}

TEST(ParallelThreads, AHaltIsNotHeldUpByAWindowThatTurnsOutEndless) {
    Stations net{2};
    net.at[0].action = [&] {
        const bool isDense = net.at[0].simTime() >= tw::SimTime{2000s};
        if (isDense) net.sim.halt();
        net.at[0].timer.scheduleAfter(isDense ? tick : 1s);
    };
    EXPECT_EQ(net.sim.run(), tw::StopReason::Halted);
    EXPECT_LT(net.sim.getTime(), tw::SimTime{2000s + 1ms});
}

TEST(ParallelThreads, AHaltDoesNotWaitForAPartitionThatIsFarBehind) {
    // One partition has run seconds ahead when the other begins to have an event every picosecond.
    Stations net{3, "*.station[2].partition-id = 2\n*.station[1].partition-id = 1\n**.partition-id = 0", 3};
    bool isDense = true;
    net.at[1].action = [&] {
        const bool isLate = net.at[1].simTime() >= tw::SimTime{2000s};
        if (isLate && isDense) net.sim.halt();
        net.at[1].timer.scheduleAfter(isLate && isDense ? tick : 1s);
    };
    net.at[2].action = [&] { net.at[2].timer.scheduleAfter(1s); };
    EXPECT_EQ(net.sim.run(), tw::StopReason::Halted);
    EXPECT_LT(net.at[1].simTime(), tw::SimTime{2001s});
    EXPECT_EQ(net.sim.getTime(), net.at[2].simTime());

    isDense = false;
    EXPECT_EQ(net.sim.runUntil(10s), tw::StopReason::Reached);
    EXPECT_EQ(net.at[1].simTime(), net.at[2].simTime());
}

TEST(ParallelThreads, AHaltEndsAnInstantThatHasNoEndOfItsOwn) {
    Stations net{2};
    net.at[1].action = [&] {
        net.sim.halt();
        net.at[1].timer.scheduleAfter(0s);
    };
    EXPECT_EQ(net.sim.run(), tw::StopReason::Halted);
}

TEST(ParallelThreads, CutsFewLinksWhateverTheOrderOfTheModules) {
    // Two rings, whose stations alternate in the vector, and one link between them.
    Stations net{200};
    for (int i = 0; i < 200; ++i) tw::Module::connect(net.at[i].out, net.at[(i + 2) % 200].in, 1ms);
    tw::Module::connect(net.at[0].out, net.at[1].in, 1ms);
    net.sim.initialize();
    int cut = 0;
    for (int i = 0; i < 200; ++i) cut += net.partitionOf(i) != net.partitionOf((i + 2) % 200) ? 1 : 0;
    EXPECT_LE(cut, 2);
    EXPECT_NE(net.partitionOf(100), net.partitionOf(101));
}

TEST(ParallelThreads, TheLookaheadOfABusIsThatOfTheWayThroughIt) {
    Stations net{40};
    for (Station& station : net.at) {
        tw::Module::connect(station.out, net.at[0].gate, 1ms);
        tw::Module::connect(net.at[0].gate, station.in, 2ms);
    }
    net.at[39].action = [&] { net.at[39].out.send(7); };
    net.sim.run();
    EXPECT_THAT(net.sim.getScheduler()->str(), mentions("2 threads", "lookahead 3ms"));
    for (Station& station : net.at) EXPECT_EQ(station.received, std::vector{7});
}

TEST(ParallelThreads, BalancesByTheEventCountsOfAnEarlierRun) {
    const std::string path = testing::TempDir() + fmt::format("weights-{}.sca", getpid());
    {
        Stations first{10, "record-event-counts = true\nsim-time-limit = 1s\noutput-scalar-file = " + path};
        first.at[0].action = [&] { first.at[0].timer.scheduleAfter(1ms); };
        tw::ResultFiles files{first.sim};
        first.sim.run();
        first.sim.finish();
        files.commit();
        EXPECT_EQ(first.sim.getResults().getScalar("SafeNetwork.station[0]", "eventCount"), 1001);
    }
    Stations second{10, "parsim-weights-file = " + path};
    second.sim.initialize();
    for (int i = 1; i < 10; ++i) EXPECT_NE(second.partitionOf(i), second.partitionOf(0));
    std::remove(path.c_str());
    EXPECT_THAT(Stations(2, "parsim-weights-file = " + path).errorOfRun(), mentions(path, "cannot be read"));
}

TEST(ParallelThreads, CallsBetweenTwoSlicesComeByTheirSenders) {
    Stations net{3, "", 3};
    for (const int sender : {1, 2}) tw::Module::connect(net.at[sender].out, net.at[0].in, 1s);
    net.sim.initialize();
    for (int slice = 0; slice < 2; ++slice) {
        net.at[2].out.send(1);
        net.at[0].scheduleAfter(1s, net.at[0].in, 2);
        net.at[1].out.send(3);
        net.at[2].out.send(4);
        net.sim.runUntil(1s);
        EXPECT_EQ(std::exchange(net.at[0].received, {}), (std::vector{2, 3, 1, 4}));
    }
}

TEST(ParallelThreads, AMoveOnlyMessageCrosses) {
    struct Courier : tw::Module {
        std::vector<int> received;
        int sent = 0;
        tw::Input<std::unique_ptr<int>> in{this, "in", [this](std::unique_ptr<int> box) { received.push_back(*box); }};
        tw::Output<std::unique_ptr<int>> out{this, "out"};
        tw::Timer timer{this, [this] { out.send(std::make_unique<int>(sent++)); }};
    };
    Stations net{0, "sim-time-limit = 3s"};
    const auto couriers = net.sim.getNetwork()->addVector<Courier>("courier", 2);
    for (const int i : {0, 1}) {
        tw::Module::connect(couriers[i].out, couriers[1 - i].in, 1s);
        couriers[i].timer.schedulePeriodic(0s, i == 0 ? 1ms : 10ms);
    }
    net.sim.run();
    for (const int i : {0, 1}) {
        std::vector<int> expected(i == 0 ? 201 : 2001);
        std::iota(expected.begin(), expected.end(), 0);
        EXPECT_EQ(couriers[i].received, expected);
    }
}

TEST(ParallelThreads, MessagesThatAllGoOneWayReuseTheirMemoryAndAreDestroyed) {
    using Parcel = std::shared_ptr<int>;
    struct Depot : tw::Module {
        Parcel parcel = std::make_shared<int>();
        std::set<const void*> places;
        tw::Input<Parcel> in{this, "in", [this](const Parcel& each) { places.insert(&each); }};
        tw::Output<Parcel> out{this, "out", {.optional = true}};
        tw::Timer timer{this, [this] { out.send(parcel); }};
    };
    std::weak_ptr<int> sent;
    {
        Stations net{0, "sim-time-limit = 30s"};
        const auto depots = net.sim.getNetwork()->addVector<Depot>("depot", 2);
        tw::Module::connect(depots[0].out, depots[1].in, 100ms);
        depots[0].timer.schedulePeriodic(0s, 1ms);
        sent = depots[0].parcel;
        net.sim.run();
        ASSERT_NE(&depots[0].getPartition(), &depots[1].getPartition());
        EXPECT_EQ(sent.use_count(), 101);
        EXPECT_LT(depots[1].places.size(), 5000U);
    }
    EXPECT_TRUE(sent.expired());
}

TEST(ParallelThreads, WhatIsScheduledToAnInputGoesWithItWithinOneWindow) {
    Stations net{2, apart + std::string{"parsim-lookahead = 1s"}};
    int calls = 0;
    std::optional<tw::Input<int>> spare{std::in_place, &net.at[0], "spare", [&calls](int /*value*/) { ++calls; }};
    net.at[0].action = [&] {
        net.at[0].scheduleAfter(2s, *spare, 1);
        net.at[0].scheduleAfter(2s, net.at[0].in, 2);
        spare.reset();
        net.at[0].scheduleAfter(2s, net.at[0].in, 3);
    };
    net.at[1].action = [&] { net.at[1].scheduleAfter(2s, net.at[0].in, 4); };
    net.sim.run();
    EXPECT_EQ(calls, 0);
    EXPECT_EQ(net.at[0].received, (std::vector{2, 3, 4}));
}

}  // namespace
}  // namespace stations
