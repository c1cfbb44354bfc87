#include "hosts.h"

#include <cmath>
#include <limits>
#include <memory>

namespace networks {
namespace {

// At 1 Mbps, 125 bytes take 1 ms.

TEST(Link, SendsOneMessageAtATimeInOrderWithOneEventEach) {
    TwoHosts two;
    two.connect({.datarate = 1e6, .delay = 10ms});
    two.a.sendAt(0ms, 250);
    two.a.sendAt(1ms, 125, 2);
    two.a.sendAt(9ms, 125);
    two.sim.run();
    EXPECT_THAT(two.b.got, ElementsAre("1@12ms", "2@13ms", "3@14ms", "4@20ms"));
    EXPECT_EQ(two.sim.getEventNumber(), 3U + 4U);
}

TEST(Link, TheQueueBoundsWhatWaitsAndAPlaceIsFreeAsATransmissionEnds) {
    TwoHosts two;
    tw::Link& link = two.connect({.datarate = 1e6, .queue = 1});
    two.a.sendAt(0ms, 125, 3);
    two.a.sendAt(999us, 125);
    two.a.sendAt(1ms, 125, 2);
    two.sim.run();
    EXPECT_THAT(two.b.got, ElementsAre("1@1ms", "2@2ms", "5@3ms"));
    EXPECT_EQ(link.getCounts().lostToQueue, 3);
    EXPECT_EQ(link.getCounts().sentBits, 3000);
    EXPECT_EQ(two.finishAndRead("lostToQueue:count"), 3);
}

TEST(Link, AQueueOfZeroLetsNothingWait) {
    TwoHosts two;
    two.connect({.datarate = 1e6, .queue = 0});
    two.a.sendAt(0ms, 125, 2);
    two.a.sendAt(1ms, 125);
    two.sim.run();
    EXPECT_THAT(two.b.got, ElementsAre("1@1ms", "3@2ms"));
}

TEST(Link, TellsItsBacklogAndWhenItWillBeFree) {
    TwoHosts two;
    const tw::Link& link = two.connect({.datarate = 1e6, .delay = 1s});
    two.a.sendAt(0ms, 125, 3);
    two.sim.runUntil(1500us);
    EXPECT_TRUE(link.isBusy());
    EXPECT_EQ(link.getBacklog(), 2);
    EXPECT_EQ(link.getQueueLength(), 1);
    EXPECT_EQ(link.getBacklogBits(), 2000);
    EXPECT_EQ(link.getFreeTime(), tw::SimTime{3ms});
    two.sim.runUntil(tw::SimTime{4ms});
    EXPECT_FALSE(link.isBusy());
    EXPECT_EQ(link.getBacklogBits(), 0);
    EXPECT_EQ(link.getFreeTime(), tw::SimTime{4ms});
    EXPECT_DOUBLE_EQ(two.finishAndRead("busy:timeavg"), 0.75);
    EXPECT_DOUBLE_EQ(two.finishAndRead("queueLength:timeavg"), 0.75);
    EXPECT_EQ(two.finishAndRead("queueLength:max"), 2);
}

TEST(Link, TimesAreExactWhereWholeAndDoNotDriftWhereNot) {
    for (const auto& [datarate, bytes, count, picoseconds] :
         {std::tuple<double, std::int64_t, int, std::int64_t>{3e9, 1, 30000, 80'000'000},
          {3e9, 1, 1, 2667},
          {7, 7, 1, 8'000'000'000'000},
          {0.1, 1, 3, 240'000'000'000'000},
          {155.52e6, 53, 9720, 26'500'000'000},
          {1.6e13, 1, 1000, 500},
          {1e9, 1'000'000'000'000'001, 1, 8'000'000'000'000'008'000}}) {
        TwoHosts two;
        two.connect({.datarate = datarate});
        two.a.sendAt(0s, bytes, count);
        two.sim.run();
        EXPECT_EQ(two.b.lastArrival, tw::SimTime::fromTicks(picoseconds)) << datarate;
    }
}

TEST(Link, ASenderThatWaitsUntilItIsFreeDoesNotDriftEither) {
    TwoHosts two;
    tw::Link& link = two.connect({.datarate = 3e9});
    std::function<void()> sendNext = [&] {
        two.a.out.send({++two.a.lastId, 1});
        if (two.a.lastId < 300) two.a.at(link.getFreeTime().sinceEpoch(), sendNext);
    };
    two.a.at(0s, sendNext);
    two.sim.run();
    EXPECT_EQ(two.b.lastArrival, tw::SimTime{800ns});
}

TEST(Link, GoingDownLosesWhatWaitsOrIsBeingSentButNotWhatHasLeft) {
    TwoHosts two;
    tw::Link& link = two.connect({.datarate = 1e6, .delay = 10ms});
    two.a.sendAt(0ms, 125, 4);
    two.a.at(2ms, [&] { link.setUp(false); });
    two.a.sendAt(3ms, 125);
    two.a.at(4ms, [&] { link.setUp(true); });
    two.a.sendAt(4ms, 125);
    two.sim.run();
    EXPECT_THAT(two.b.got, ElementsAre("1@11ms", "2@12ms", "6@15ms"));
    EXPECT_EQ(link.getCounts().lostWhileDown, 3);
    EXPECT_EQ(link.getCounts().sent, 3);
}

TEST(Link, DownAndUpAtOneInstantLeavesItFreeAndItsBusyRecordInOrder) {
    TwoHosts two{"**.link.busy.result-recording-modes = +vector,+sum"};
    tw::Link& link = two.connect({.datarate = 1e6});
    two.a.sendAt(0ms, 1000);
    two.a.at(2ms, [&] {
        link.setUp(false);
        link.setUp(true);
    });
    two.a.sendAt(3ms, 125);
    two.sim.run();
    EXPECT_THAT(two.b.got, ElementsAre("2@4ms"));
    EXPECT_DOUBLE_EQ(two.finishAndRead("busy:sum"), 0.003);
    Trace busy;
    for (const auto& sample : two.sim.getResults().getData().modules.at(link.getFullPath()).vectors.at(0).samples) {
        busy.push_back(fmt::format("{}@{}", sample.value, sample.time.sinceEpoch()));
    }
    EXPECT_THAT(busy, ElementsAre("1@0s", "0@2ms", "1@3ms", "0@4ms"));
}

TEST(Link, WorksAndIsRoutedOverBeforeTimeZero) {
    TwoHosts two{"sim-start-time = -10ms"};
    two.connect({.datarate = 1e6}).planOutage(tw::SimTime{-7ms}, tw::SimTime{-5ms});
    const tw::Topology topology{{&two.a, &two.b}};
    std::vector<int> hops;
    for (const auto time : {-10ms, -6ms, -5ms}) {
        two.a.sendAt(time, 125, 2);
        two.a.at(time, [&] { hops.push_back(topology.nextHop(two.a, two.b)); });
    }
    two.sim.run();
    EXPECT_THAT(two.b.got, ElementsAre("1@-9ms", "2@-8ms", "5@-4ms", "6@-3ms"));
    EXPECT_THAT(hops, ElementsAre(0, -1, 0));
}

TEST(Link, PlannedOutagesMayOverlap) {
    TwoHosts two;
    tw::Link& link = two.connect({.datarate = 1e6});
    link.planOutage(tw::SimTime{3ms}, tw::SimTime{4ms});
    link.planOutage(tw::SimTime{1500us}, tw::SimTime{5ms});
    link.planOutage(tw::SimTime{7ms});
    two.a.sendAt(0ms, 125, 2);
    for (const auto time : {4ms, 5ms, 7ms}) two.a.sendAt(time, 125);
    two.sim.run();
    EXPECT_THAT(two.b.got, ElementsAre("1@1ms", "4@6ms"));
    EXPECT_EQ(link.getCounts().lostWhileDown, 3);
    EXPECT_FALSE(link.isUp());
    EXPECT_THAT(errorOf([&] { link.planOutage(tw::SimTime{1ms}); }), mentions("out.link", "starts now or later"));
}

TEST(Link, CountsWhatLeavesAfterTheWarmUpHoweverLateItLooks) {
    TwoHosts two{"warmup-period = 2500us\nsim-time-limit = 4500us"};
    two.connect({.datarate = 1e6, .delay = 1s});
    two.a.sendAt(0ms, 125, 7);
    two.sim.run();
    EXPECT_EQ(two.finishAndRead("sent:count"), 2);
    EXPECT_EQ(two.finishAndRead("unsent"), 3);
    EXPECT_DOUBLE_EQ(two.finishAndRead("busy:timeavg"), 1);
}

TEST(Link, ACountersVectorHasTheTimesOfLeaving) {
    TwoHosts two{"**.link.sent.result-recording-modes = +vector"};
    const tw::Link& link = two.connect({.datarate = 1e6, .delay = 1s});
    two.a.sendAt(0ms, 125, 2);
    two.sim.run();
    two.sim.finish();
    const auto timeIs = [](tw::Duration time) { return testing::Field(&tw::VectorSample::time, tw::SimTime{time}); };
    EXPECT_THAT(two.sim.getResults().getData().modules.at(link.getFullPath()).vectors.at(0).samples,
                ElementsAre(timeIs(1ms), timeIs(2ms)));
}

TEST(Link, AMessageThatIsLostToAnErrorStillTakesItsTime) {
    TwoHosts two;
    const tw::Link& link = two.connect({.datarate = 1e6, .per = 1});
    two.a.sendAt(0ms, 125, 5);
    two.sim.run();
    EXPECT_THAT(two.b.got, IsEmpty());
    EXPECT_EQ(two.sim.getTime(), tw::SimTime{5ms});
    EXPECT_EQ(link.getCounts().lostToPacketErrors, 5);
}

TEST(Link, ErrorRatesAgreeWithTheoryAndLeaveTheSendersStreamAlone) {
    constexpr int count = 40000;
    TwoHosts two;
    const tw::Link& link = two.connect({.datarate = 1e9, .ber = 1e-4, .per = 0.1});
    two.a.sendAt(0ms, 500, count);
    two.sim.run();
    const auto expectShare = [](std::int64_t observed, double chance) {
        EXPECT_NEAR(static_cast<double>(observed), chance * count, 4 * std::sqrt(count * chance * (1 - chance)));
    };
    const double intact = std::pow(1 - 1e-4, 4000);
    const tw::LinkCounts counts = link.getCounts();
    expectShare(counts.lostToBitErrors, 1 - intact);
    expectShare(counts.lostToPacketErrors, intact * 0.1);
    EXPECT_EQ(counts.sent + counts.lostToBitErrors + counts.lostToPacketErrors, count);
    EXPECT_EQ(std::ssize(two.b.got), counts.sent);
    EXPECT_EQ(two.a.rng()(), TwoHosts{}.a.rng()());
}

TEST(Link, AnMD1QueueAgreesWithTheory) {
    TwoHosts two{"sim-time-limit = 200s"};
    two.connect({.datarate = 1e6});
    constexpr double load = 0.6;
    const std::function<void()> sendNext = [&] {
        two.a.out.send({0, 125});
        two.a.at(two.a.simTime().sinceEpoch() + tw::Duration::fromSeconds(two.a.rng().exponential(1e-3 / load)),
                 sendNext);
    };
    two.a.at(0s, sendNext);
    two.sim.run();
    EXPECT_NEAR(two.finishAndRead("busy:timeavg"), load, 0.007);
    EXPECT_NEAR(two.finishAndRead("queueLength:timeavg"), load * load / (2 * (1 - load)), 0.025);
}

TEST(Link, TheIniFileFillsInWhatTheCodeLeftOpen) {
    TwoHosts two{"**.link.datarate = 2Mbps\n**.link.delay = 1s\n*.a.outs[1].link.queue = 3"};
    const tw::Link& link = two.connect({.delay = 5ms});
    tw::Module::connect(two.a.outs.append(), two.b.in, tw::Channel{.datarate = 1e9, .ber = 1e-9});
    tw::Module::connect(two.a.outs.append(), two.b.in, tw::Channel{});
    tw::Module::connect(two.a.out, two.a.in, tw::Channel{});
    const std::string a = two.a.getFullPath();
    EXPECT_EQ(&two.sim.find<tw::Link>(a + ".out.link"), &link);
    EXPECT_EQ(link.str(), "2Mbps, 5ms");
    EXPECT_EQ(two.sim.find(a + ".outs[0].link").str(), "1Gbps, 1s, ber 1e-09");
    EXPECT_EQ(two.sim.find(a + ".outs[1].link").str(), "2Mbps, 1s, queue 3");
    EXPECT_EQ(two.sim.find<tw::Param<double>>(a + ".out.2.link.datarate")(), 2e6);
}

TEST(Link, SeveralOnOneOutputAreNumbered) {
    TwoHosts two;
    EXPECT_EQ(two.connect({}).getName(), "out.link");
    for (int number = 2; number < 20; ++number)
        EXPECT_EQ(two.connect({}).getName(), fmt::format("out.{}.link", number));
}

TEST(Link, RefusesBadSettingsAndLeavesNothingBehind) {
    TwoHosts two;
    const auto errorFor = [&](const tw::Channel& channel) { return errorOf([&] { two.connect(channel); }); };
    EXPECT_THAT(errorFor({.datarate = 0}), mentions("a.out.link.datarate", "above zero"));
    EXPECT_THAT(errorFor({.datarate = -1}), mentions("above zero"));
    EXPECT_THAT(errorFor({.datarate = std::numeric_limits<double>::quiet_NaN()}), mentions("above zero"));
    EXPECT_THAT(errorFor({.datarate = 1e-30}), mentions("lowest data rate"));
    EXPECT_THAT(errorFor({.delay = -1s}), mentions("link.delay", "negative"));
    EXPECT_THAT(errorFor({.queue = -1}), mentions("link.queue", "from 0"));
    EXPECT_THAT(errorFor({.ber = 1.5}), mentions("link.ber", "from 0 to 1"));
    EXPECT_THAT(errorFor({.per = -0.1}), mentions("link.per", "from 0 to 1"));
    EXPECT_FALSE(two.a.out.isConnected());
    EXPECT_EQ(two.a.findChild("out.link"), nullptr);

    EXPECT_THAT(errorOf([] { TwoHosts{"**.link.per = 2"}.connect({}); }), mentions(":2", "from 0 to 1"));
    EXPECT_THAT(errorOf([] { TwoHosts{"**.link.queue = 2.5"}.connect({}); }), mentions("whole number"));
    EXPECT_THAT(errorOf([] { TwoHosts{"**.link.datarate = 5ms"}.connect({}); }), mentions("datarate", "bps"));
}

TEST(Link, RefusesANegativeLength) {
    TwoHosts two;
    two.connect({.datarate = 1e6});
    two.a.sendAt(1s, -1);
    EXPECT_THAT(errorOf([&] { two.sim.run(); }), mentions("a.out.link", "t=1s", "-8", "negative"));
}

TEST(Link, AMessageNeedsALengthOnlyForARate) {
    using Keeper = support::Keeper<std::unique_ptr<int>>;
    TwoHosts two{"*.rated.out.link.datarate = 1Gbps"};
    auto& keeper = two.net.add<Keeper>("keeper");
    tw::Module::connect(keeper.out, keeper.in, tw::Channel{.delay = 1ms, .per = 0});
    two.a.at(1ms, [&] { keeper.out.send(std::make_unique<int>(7)); });
    two.sim.run();
    EXPECT_EQ(*keeper.got.at(0), 7);
    EXPECT_EQ(two.sim.getTime(), tw::SimTime{2ms});

    auto& rated = two.net.add<Keeper>("rated");
    EXPECT_THAT(errorOf([&] { tw::Module::connect(rated.out, rated.in, tw::Channel{}); }), mentions("bitLength()"));
}

TEST(Link, KeepsThePriorityAndTakesADelayedMessageWhenItIsDue) {
    TwoHosts two;
    two.connect({.datarate = 1e6});
    two.b.scheduleAt(tw::SimTime{1ms}, two.b.in, {9});
    two.a.at(0ms, [&] {
        two.a.out.sendAfter(5ms, {2, 125});
        two.a.out.send({1, 125}, tw::Priority{-1});
    });
    two.sim.run();
    EXPECT_THAT(two.b.got, ElementsAre("1@1ms", "9@1ms", "2@6ms"));
}

}  // namespace
}  // namespace networks
