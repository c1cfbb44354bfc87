#include <tickwork/tickwork.h>

#include <numeric>
#include <thread>

#include "support/errors.h"

namespace {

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

constexpr tw::Duration tick = tw::Duration::fromTicks(1);
constexpr auto apart = "*.station[0].partition-id = 0\n*.station[1].partition-id = 1\n";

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

TEST(ParallelThreads, PeriodicEventsOfOnePhaseKeepTheirFirstOrder) {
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
        for (int period = 0; period < 1000; ++period) expected.insert(expected.end(), {2, 1});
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
    EXPECT_THAT(net.sim.getScheduler()->getSummary(), mentions("2 windows", "1.5 events a window", "balance 75%"));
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
    Stations net{2};
    net.at[0].action = [&] { net.at[0].timer.scheduleAfter(net.at[0].simTime() < tw::SimTime{2000s} ? 1s : tick); };
    net.at[1].action = [&] {
        if (net.at[1].simTime() == tw::SimTime{2001s}) throw std::runtime_error("broken");
        net.at[1].timer.scheduleAfter(1s);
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
    EXPECT_LT(net.sim.getTime(), tw::SimTime{2000s + 1us});
}

TEST(ParallelThreads, TiesKeepTheirOrderAcrossAPause) {
    // Both senders tick every 100 ms. One also makes idle calls, so that it pauses while the other runs ahead.
    for (const int slow : {1, 2}) {
        Stations net{3, "parsim-log-size = 30\nsim-time-limit = 21s", 3};
        for (const int sender : {1, 2}) {
            Station& station = net.at[sender];
            tw::Module::connect(station.out, net.at[0].in, 1s);
            station.action = [&station, sender, slow] {
                station.out.send(sender);
                for (int call = sender == slow ? 10 : 1; call > 0; --call) station.timer.scheduleAfter(100ms);
            };
        }
        net.sim.run();
        std::vector<int> expected;
        for (int period = 0; period <= 200; ++period) expected.insert(expected.end(), {1, 2});
        EXPECT_EQ(net.at[0].received, expected);
    }
}

TEST(ParallelThreads, CallsBetweenTwoSlicesKeepTheirOrderAcrossPartitions) {
    Stations net{3, "", 3};
    for (const int sender : {1, 2}) tw::Module::connect(net.at[sender].out, net.at[0].in, 1s);
    net.sim.initialize();
    for (int slice = 0; slice < 2; ++slice) {
        net.at[2].out.send(1);
        net.at[0].scheduleAfter(1s, net.at[0].in, 2);
        net.at[1].out.send(3);
        net.at[2].out.send(4);
        net.sim.runUntil(1s);
        EXPECT_EQ(std::exchange(net.at[0].received, {}), (std::vector{1, 2, 3, 4}));
    }
}

TEST(ParallelThreads, AMoveOnlyMessageCrossesInAWindowThatPauses) {
    struct Courier : tw::Module {
        std::vector<int> received;
        int sent = 0;
        tw::Input<std::unique_ptr<int>> in{this, "in", [this](std::unique_ptr<int> box) { received.push_back(*box); }};
        tw::Output<std::unique_ptr<int>> out{this, "out"};
        tw::Timer timer{this, [this] { out.send(std::make_unique<int>(sent++)); }};
    };
    Stations net{0, "parsim-log-size = 20\nsim-time-limit = 3s"};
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

TEST(ParallelRefusals, AnInstantWithoutEnd) {
    Stations net{2, "parsim-max-calls-per-instant = 100000"};
    net.at[1].action = [&] { net.at[1].timer.scheduleAfter(0s); };
    EXPECT_THAT(net.errorOfRun(), mentions("station[1]", "100000", "without delay", "parsim-max-calls-per-instant"));
}

TEST(ParallelRefusals, SchedulingDirectlyWithoutSayingSo) {
    Stations net{2, apart};
    tw::Module::connect(net.at[1].out, net.at[0].in, 1ms);
    net.at[0].action = [&] { net.at[0].scheduleAfter(1s, net.at[1].in, 1); };
    EXPECT_THAT(net.errorOfRun(), mentions("station[0]", "station[1].in", "parsim-lookahead"));
}

TEST(ParallelRefusals, SchedulingToAModuleThatAnotherPartitionAddedDuringTheRun) {
    Stations net{2, "parsim-lookahead = 1ms"};
    Station* added = nullptr;
    net.at[1].action = [&] { added = &net.at[1].add<Station>("added"); };
    net.sim.run();
    net.at[0].action = [&] { net.at[0].scheduleAfter(1s, added->in, 1); };
    net.at[0].timer.scheduleAfter(1s);
    EXPECT_THAT(net.errorOfRun(), mentions("station[1].added.in", "added during the run"));
}

TEST(ParallelRefusals, RewiringAnInputThatAnotherPartitionMayScheduleTo) {
    Stations net{2, "parsim-lookahead = 1ms"};
    net.at[1].action = [&] { tw::Module::connect(net.at[1].gate, net.at[1].in); };
    EXPECT_THAT(net.errorOfRun(), mentions("station[1].gate", "build()"));
}

TEST(ParallelRefusals, ANetworkThatDoesNotSayThatItIsSafe) {
    tw::Simulation sim{tw::Config::fromString("scheduler-class = ParallelScheduler")};
    EXPECT_THAT(errorOf([&] { sim.build<Station>(); }), mentions("Station", "isParallelSafe"));
}

TEST(ParallelRefusals, ADeliveryThatBreaksTheLookahead) {
    Stations net{2, "parsim-lookahead = 1ms"};
    net.at[0].action = [&] { net.at[0].scheduleAfter(999us, net.at[1].in, 1); };
    EXPECT_THAT(net.errorOfRun(), mentions("station[0]", "station[1].in", "999us", "1ms", "parsim-lookahead"));
}

TEST(ParallelRefusals, ALinkWithoutDelayAcrossGivenPartitions) {
    Stations net{2, apart};
    tw::Module::connect(net.at[0].out, net.at[1].in);
    EXPECT_THAT(net.errorOfRun(), mentions("station[0].out", "station[1].in", "no delay", "partition-id"));
}

TEST(ParallelRefusals, BadOptions) {
    EXPECT_THAT(Stations(2, "**.partition-id = 2").errorOfRun(), mentions("partition-id = 2", "2 partitions"));
    EXPECT_THAT(Stations(2, "**.partition-id = first").errorOfRun(), mentions("first", "a number"));
    EXPECT_THAT(errorOf([] { Stations(2, "", 0); }), mentions("parsim-num-partitions = 0"));
    EXPECT_THAT(errorOf([] { Stations(2, "parsim-lookahead = 0s"); }), mentions("above zero"));
    EXPECT_THAT(errorOf([] { Stations(2, "parsim-transport = pigeon"); }), mentions("pigeon", "'threads' or 'mpi'"));
}

TEST(ParallelRefusals, SharedRandomStreams) {
    EXPECT_THAT(Stations(2, "rng-class = cMersenneTwister").errorOfRun(), mentions("rng-class", "sequential"));
}

TEST(ParallelRefusals, EndSimulation) {
    Stations net{2};
    net.at[1].action = [&] { net.at[1].endSimulation(); };
    EXPECT_THAT(net.errorOfRun(), mentions("station[1]", "endSimulation", "sim-time-limit"));
}

TEST(ParallelRefusals, DeletingAModuleThatAnotherPartitionSendsTo) {
    Stations net{2, "*.station[0].partition-id = 1\n**.partition-id = 0"};
    tw::Module::connect(net.at[0].out, net.at[1].in, 1s);
    net.at[1].action = [&] { net.at[1].deleteModule(); };
    EXPECT_THAT(net.errorOfRun(), mentions("cannot delete SafeNetwork.station[1]", "partition-id"));
}

TEST(ParallelRefusals, RemovingAPortThatAnotherPartitionSendsTo) {
    Stations net{2, apart};
    tw::Module::connect(net.at[0].out, net.at[1].spares.append(), 1s);
    net.at[1].action = [&] { net.at[1].spares.resize(0); };
    EXPECT_THAT(net.errorOfRun(), mentions("cannot remove SafeNetwork.station[1].spares[0]", "partition-id"));
}

TEST(ParallelRefusals, ConnectingAcrossPartitionsDuringTheRun) {
    Stations net{2, apart};
    net.at[0].action = [&] { tw::Module::connect(net.at[0].out, net.at[1].in, 1s); };
    EXPECT_THAT(net.errorOfRun(), mentions("station[0].out", "station[1].in", "build()"));
}

TEST(ParallelRefusals, SchedulingThroughAHandle) {
    Stations before{2};
    before.sim.getHandle().scheduleEvent(1s, before.at[0].in, 1);
    EXPECT_THAT(before.errorOfRun(), mentions("handles", "sequential"));

    Stations during{2};
    during.at[1].action = [&] { during.sim.getHandle().scheduleEvent(1s, during.at[1].in, 1); };
    EXPECT_THAT(during.errorOfRun(), mentions("station[1]", "parallel", "sequential"));
}

TEST(ParallelRefusals, SingleSteps) {
    Stations net{2};
    EXPECT_THAT(errorOf([&] { net.sim.step(); }), mentions("step()", "runUntil()"));
    EXPECT_EQ(net.sim.run(), tw::StopReason::Idle);
}

}  // namespace
