// Links whose settings change, and the signal of their losses. At 1 Mbps, 125 bytes take 1 ms.
#include "core/checkpoint/checkpoint_test.h"
#include "hosts.h"

#include <tickwork/config/parameter_lookup.h>

#include <array>
#include <string>
#include <utility>

namespace networks {
namespace {

std::string settingOf(const TwoHosts& two, const std::string& name) {
    return two.a.getFullPath() + ".out.link." + name;
}

/// Notes each loss as "id cause@time".
void noteLosses(Host& sender, Trace& losses) {
    sender.subscribe<tw::LinkLoss>("**.lostMessage", [&losses](tw::Module& link, const tw::LinkLoss& loss) {
        constexpr std::array causes{"queue", "bit", "packet", "down"};
        EXPECT_EQ(loss.get<int>(), nullptr);
        losses.push_back(fmt::format("{} {}@{}", loss.get<Packet>()->id,
                                     causes.at(static_cast<std::size_t>(loss.cause)), link.simTime().sinceEpoch()));
    });
}

TEST(LinkChanges, ANewRateHoldsForTheMessagesThatWait) {
    for (const std::string scheduler : {"", aAndBApart}) {
        for (const auto& [rate, last] : {std::pair{"100Mbps", tw::Duration{23'840us}}, {"1kbps", 784'016ms}}) {
            TwoHosts two{scheduler + fmt::format("**.datarate.change-at = 12ms: {}", rate)};
            const tw::Link& link = two.connect({.datarate = 1e6, .delay = 1s});
            two.a.sendAt(0ms, 1000, 100);
            two.sim.run();
            EXPECT_EQ(two.b.got.at(1), "2@1.016s");
            EXPECT_EQ(two.b.lastArrival, last + 1s);
            EXPECT_EQ(link.getCounts().sent, 100);
        }
    }
}

TEST(LinkChanges, ANewDelayHoldsForTheMessagesThatHaveNotLeft) {
    const std::string changes = "**.delay.change-at = 1500us: 20ms, 2500us: 5ms\n";
    for (const std::string& scheduler : {std::string{}, aAndBApart + std::string{"parsim-lookahead = 5ms\n"}}) {
        TwoHosts two{scheduler + changes};
        two.connect({.datarate = 1e6, .delay = 10ms});
        two.a.sendAt(0ms, 125, 3);
        two.sim.run();
        EXPECT_THAT(two.b.got, ElementsAre("3@8ms", "1@11ms", "2@22ms"));
    }
    TwoHosts two{aAndBApart + changes};
    two.connect({.delay = 10ms});
    EXPECT_THAT(errorOf([&] { two.sim.run(); }), mentions("5ms", "parsim-lookahead"));
}

TEST(LinkChanges, ALinkThatDeliversTheFirstBitFollowsThemToo) {
    for (const std::string scheduler : {"", aAndBApart}) {
        TwoHosts two{scheduler + "**.datarate.change-at = 1500us: 500kbps\n**.up.change-at = 4500us: false"};
        const tw::Link& link = two.connect({.datarate = 1e6, .delay = 10us, .queue = 4, .deliversFirstBit = true});
        Trace losses;
        noteLosses(two.a, losses);
        two.a.sendAt(0ms, 125, 6);
        two.a.at(2500us, [&] { EXPECT_EQ(link.getBacklog(), 3); });
        two.sim.run();
        EXPECT_THAT(two.b.got, ElementsAre("1@10us", "2@1.01ms", "3@2.01ms", "4@4.01ms"));
        EXPECT_THAT(losses, ElementsAre("6 queue@0s", "5 down@4.5ms"));
        EXPECT_EQ(link.getCounts().sent, 4);
        EXPECT_EQ(link.getCounts().lostWhileDown, 1);
    }
}

TEST(LinkChanges, HoldForTheMessagesThatFollow) {
    for (const std::string scheduler : {"", aAndBApart}) {
        TwoHosts two{scheduler +
                     "**.datarate.change-at = 500us: 500kbps, 20ms: inf bps\n**.per.change-at = 2ms: 1, 10ms: 0\n"
                     "**.queue.change-at = 2500us: 0"};
        const tw::Link& link = two.connect({.datarate = 1e6, .delay = 100ms});
        two.a.sendAt(0ms, 125, 2);
        two.a.sendAt(500us, 125);
        two.a.sendAt(2ms, 125);
        two.a.sendAt(10ms, 125, 2);
        two.a.sendAt(20ms, 125);
        two.sim.run();
        EXPECT_THAT(two.b.got, ElementsAre("1@101ms", "2@103ms", "3@105ms", "5@112ms", "7@120ms"));
        EXPECT_EQ(link.getCounts().lostToPacketErrors, 1);
        EXPECT_EQ(link.getCounts().lostToQueue, 1);
    }
}

TEST(LinkChanges, UpDoesWhatSetUpDoesAndEachLossIsToldOnce) {
    for (const std::string scheduler : {"", aAndBApart}) {
        TwoHosts two{scheduler +
                     "**.up = false\n**.up.change-at = 1ms: true, 2ms: false, 3ms: true, 5500us: false\n"
                     "**.ber.change-at = 3ms: 1, 5ms: 0\n**.per.change-at = 5ms: 1"};
        const tw::Link& link = two.connect({.datarate = 1e6, .delay = 10ms, .queue = 2});
        Trace losses;
        noteLosses(two.a, losses);
        two.a.sendAt(0ms, 125);
        two.a.sendAt(1ms, 125, 4);
        for (const auto time : {2ms, 3ms, 5ms}) two.a.sendAt(time, 125);
        two.sim.run();
        EXPECT_THAT(two.b.got, ElementsAre("2@12ms"));
        EXPECT_THAT(losses, ElementsAre("1 down@0s", "5 queue@1ms", "3 down@2ms", "4 down@2ms", "6 down@2ms",
                                        "7 bit@3ms", "8 packet@5ms"));
        EXPECT_EQ(link.getCounts().lostWhileDown, 5);
    }
}

TEST(LinkChanges, ASubscriberMayUseTheLink) {
    TwoHosts two;
    tw::Link& link = two.connect({.datarate = 1e6});
    two.a.subscribe<tw::LinkLoss>("**.lostMessage", [&](const tw::LinkLoss& loss) {
        link.setUp(true);
        two.a.out.send(*loss.get<Packet>());
    });
    two.a.sendAt(0ms, 125, 3);
    two.a.at(1500us, [&] { link.setUp(false); });
    two.sim.run();
    EXPECT_THAT(two.b.got, ElementsAre("1@1ms", "2@2.5ms", "3@3.5ms"));
}

TEST(LinkChanges, ABadOneIsRefusedBeforeAnythingChanges) {
    TwoHosts two;
    const tw::Link& link = two.connect({.datarate = 1e6});
    const auto errorFor = [&](const std::string& name, const char* text) {
        return errorOf([&] { two.sim.setParam(settingOf(two, name), text); });
    };
    EXPECT_THAT(errorFor("per", "2"), mentions("link.per", "from 0 to 1"));
    EXPECT_THAT(errorFor("datarate", "0bps"), mentions("link.datarate", "above zero"));
    EXPECT_THAT(errorFor("datarate", "inf"), mentions("as in inf bps"));
    EXPECT_THAT(errorFor("delay", "-1ms"), mentions("link.delay", "negative"));
    EXPECT_EQ(link.str(), "1Mbps, 0s");
    two.sim.setParam(settingOf(two, "datarate"), "2Mbps");
    two.a.sendAt(1ms, 125);
    two.sim.run();
    EXPECT_THAT(two.b.got, ElementsAre("1@1.5ms"));
    EXPECT_THAT(errorOf([] { TwoHosts{"**.ber.change-at = 1h: -1"}.connect({}); }), mentions(":2", "from 0 to 1"));
}

TEST(LinkSettings, ThatAreDefaultsGiveWayToTheIniFile) {
    TwoHosts open{"**.link.delay = 10ms"};
    EXPECT_EQ(open.connect({.datarate = 1e6, .delay = 100us, .areDefaults = true}).str(), "1Mbps, 10ms");
    EXPECT_THAT(open.sim.findUnusedEntries(), IsEmpty());

    TwoHosts fixed{"**.link.delay = 10ms"};
    EXPECT_EQ(fixed.connect({.delay = 100us}).getDelay(), 100us);
    EXPECT_THAT(fixed.sim.findUnusedEntries().at(0).message, mentions("Channel", ".areDefaults = true"));
}

TEST(LinkChanges, ATopologyFollowsThem) {
    TwoHosts two;
    two.connect({.datarate = 1e6});
    const tw::Topology topology{{&two.a, &two.b},
                                {.weight = [](const tw::Hop& hop) { return 1e6 / hop.link->getDatarate(); }}};
    EXPECT_EQ(topology.getDistance(two.a, two.b), 1);
    two.sim.setParam(settingOf(two, "datarate"), "250kbps");
    EXPECT_EQ(topology.getDistance(two.a, two.b), 4);
    two.sim.setParam(settingOf(two, "up"), "false");
    EXPECT_EQ(topology.nextHop(two.a, two.b), -1);
}

TEST(LinkChanges, AParallelRunRefusesThoseThatAnotherPartitionWouldHaveToKnow) {
    const auto errorFor = [](const std::string& line, const tw::TopologyOptions& options) {
        TwoHosts two{aAndBApart + line};
        two.connect({.delay = 1ms});
        const tw::Topology topology{{&two.a, &two.b}, options};
        return errorOf([&] { two.sim.run(); });
    };
    const std::string slowDown = "**.datarate.change-at = 1s: 1Mbps";
    EXPECT_THAT(errorFor("**.up.change-at = 1s: false", {}), mentions("a.out.link", "planOutage"));
    EXPECT_THAT(errorFor(slowDown, {.weight = [](const tw::Hop&) { return 1.0; }}), mentions("a.out.link", "Topology"));

    TwoHosts two{aAndBApart + slowDown};
    const tw::Link& link = two.connect({.delay = 1ms});
    const tw::Topology byHops{{&two.a, &two.b}};
    two.b.at(1s, [&] { EXPECT_THAT(errorOf([&] { link.getDatarate(); }), mentions("data rate", "partition-id")); });
    two.sim.run();
    EXPECT_EQ(link.getDatarate(), 1e6);
}

/// Sends a little more than its link can take.
struct Flood : tw::Module {
    struct Sink : tw::Module {
        tw::Input<Packet> in{this, "in", [this](Packet packet) { ids.record(packet.id); }};
        tw::Statistic ids{this, "ids"};
        TICKWORK_STATE()
    };

    bool isParallelSafe() const override { return true; }
    void build() override {
        connect(out, add<Sink>("b").in, tw::Channel{.queue = 5});
        subscribe<tw::LinkLoss>("**.lostMessage",
                                [this](const tw::LinkLoss& loss) { lost.record(loss.get<Packet>()->id); });
    }
    void initialize() override { clock.schedulePeriodic(1ms, 1ms); }

    tw::Output<Packet> out{this, "out"};
    tw::Timer clock{this, [this] { out.send({++lastId, 125}); }};
    tw::Statistic lost{this, "lost"};
    int lastId = 0;
    TICKWORK_STATE(lastId)
};

using SavedLinkChanges = support::CheckpointTest;
const std::string floodLines =
    "record-fingerprint = true\nsim-time-limit = 100ms\n**.datarate = 900kbps\n**.delay = 1ms\n";

TEST_F(SavedLinkChanges, GoOnAsInTheUnbrokenRun) {
    const std::string lines =
        floodLines +
        "**.datarate.change-at = 20ms: 700kbps\n**.per.change-at = 30ms: 0.3\n"
        "**.delay.change-at = 15ms: 3ms\n**.queue.change-at = 35ms: 3\n**.up.change-at = 50ms: false, 60ms: true\n";
    tw::Simulation unbroken{ini(lines)};
    unbroken.build<Flood>();
    const auto expected = support::Answer::of(unbroken);
    for (const auto time : {10ms, 20ms, 49ms, 55ms}) {
        saveAt<Flood>(time, lines);
        for (const std::string scheduler : {"", aAndBApart}) {
            tw::Simulation restored{ini(scheduler + lines)};
            restored.build<Flood>();
            restored.restore(file);
            support::expectSame(support::Answer::of(restored), expected);
        }
    }
}

TEST_F(SavedLinkChanges, ARestoreMayMakeThem) {
    saveAt<Flood>(40ms, floodLines);
    for (const auto& [name, text] :
         {std::pair{"up", "false"}, {"per", "0.5"}, {"datarate", "300kbps"}, {"delay", "2ms"}}) {
        tw::Simulation changed{ini(floodLines)};
        changed.build<Flood>();
        changed.runUntil(tw::SimTime{40ms});
        changed.setParam(fmt::format("Flood.out.link.{}", name), text);
        tw::Simulation restored{ini(fmt::format("**.{} = {}\n{}", name, text, floodLines))};
        restored.build<Flood>();
        restored.restore(file);
        EXPECT_EQ(support::Answer::of(restored).results, support::Answer::of(changed).results) << name;
    }
}

}  // namespace
}  // namespace networks
