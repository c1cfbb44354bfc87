#include "stations.h"

namespace stations {
namespace {

TEST(ParallelRefusals, TheScheduledOrderOfTies) {
    EXPECT_THAT(Stations(2, "tie-order = scheduled").errorOfRun(), mentions("tie-order = sender", "sequential"));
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

TEST(ParallelRefusals, EndSimulationOutsidePartitionZero) {
    Stations net{2, apart};
    net.at[1].action = [&] { net.at[1].endSimulation(); };
    EXPECT_THAT(net.errorOfRun(), mentions("station[1]", "endSimulation", "partition-id = 0"));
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

TEST(ParallelRefusals, DestroyingAnInputThatALinkCrossesTo) {
    Stations net{2, apart};
    std::optional<tw::Input<int>> spare{std::in_place, &net.at[1], "spare", [](int /*value*/) {}};
    tw::Module::connect(net.at[0].out, *spare, 1s);
    net.at[1].action = [&] { spare.reset(); };
    EXPECT_THAT(net.errorOfRun(), mentions("cannot remove SafeNetwork.station[1].spare ", "partition-id"));
}

TEST(ParallelRefusals, DestroyingAnInputWhileAMessageCrossesToIt) {
    Stations net{2, apart + std::string{"parsim-lookahead = 1s"}};
    std::optional<tw::Input<int>> spare{std::in_place, &net.at[1], "spare", [](int /*value*/) {}};
    net.sim.run();
    net.at[0].scheduleAfter(2s, *spare, 1);
    spare.reset();
    EXPECT_THAT(net.errorOfRun(), mentions("cannot remove SafeNetwork.station[1].spare ", "partition-id"));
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
}  // namespace stations
