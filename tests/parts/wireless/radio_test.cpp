#include "field.h"

#include <cmath>

namespace wireless {
namespace {

TEST(Radio, ReachesAsFarAsTheLinkBudgetSaysAndDeliversAtTheLastBit) {
    Field field;
    Node& sender = field.addNode(0);
    const Node& atTheLimit = field.addNode(100);
    const Node& beyond = field.addNode(0, 100.001);
    const Node& underTheCutOff = field.addNode(-465);
    sender.sendAt(1s, 7);
    field.sim.run();
    EXPECT_THAT(atTheLimit.got, ElementsAre(7));
    EXPECT_EQ(atTheLimit.lastArrival, 1001ms + tw::Duration::fromTicks(333'564));
    EXPECT_NEAR(atTheLimit.radio.getLastReceivedPower(), -100, 1e-9);
    EXPECT_THAT(beyond.got, IsEmpty());
    EXPECT_EQ(beyond.radio.getCounts().lostToWeakSignal, 1);
    EXPECT_EQ(underTheCutOff.radio.getCounts().lostToWeakSignal, 0);
    EXPECT_THAT(sender.got, IsEmpty());
}

TEST(Radio, FreeSpaceIsTheDefault) {
    tw::Simulation sim;
    auto& air = sim.build<tw::Module>().add<tw::Medium<Frame>>("air");
    // At 2.4 GHz, Friis's formula gives 100.05 dB for 1 km.
    EXPECT_NEAR(air.getDistanceOfLoss(100.052), 1000, 0.1);
}

TEST(Radio, CapturesAStrongFrameWhetherItComesFirstOrSecond) {
    for (const tw::Duration start : {1500us, 2500us}) {
        Field field;
        const Node& receiver = field.addNode(0);
        field.addNode(50).sendAt(2ms, 1);
        field.addNode(-10).sendAt(start, 2);
        field.sim.run();
        EXPECT_THAT(receiver.got, ElementsAre(2));
        EXPECT_EQ(receiver.radio.getCounts().lostToInterference, 1);
    }
}

TEST(Radio, AddsUpInterferersThatAreEachTooWeakToHarm) {
    for (const int interferers : {1, 2}) {
        Field field;
        const Node& receiver = field.addNode(0);
        field.addNode(60).sendAt(0ms, 1);
        for (int i = 0; i < interferers; ++i) field.addNode(0, i == 0 ? 110 : -110).sendAt(500us, 2);
        field.sim.run();
        EXPECT_EQ(receiver.got.size(), interferers == 1 ? 1U : 0U);
    }
}

TEST(Radio, FramesThatOnlyTouchDoNotCollideAlsoFromASenderThatComesNearer) {
    Field field;
    const Node& receiver = field.addNode(0);
    Node& racer = field.addMoving(tw::Assign{"x", -50}, tw::Assign{"speed", 300});
    racer.sendAt(0ms, 1);
    racer.sendAt(1ms, 2);
    field.addNode(0, 50).sendAt(5ms, 3);
    field.addNode(0, -50).sendAt(6ms, 4);
    field.sim.run();
    EXPECT_THAT(receiver.got, ElementsAre(1, 2, 3, 4));
}

TEST(Radio, HearsNothingWhileItSendsOrTurnsAround) {
    Field field{"*.node[0].radio.turnaround = 200us"};
    Node& slow = field.addNode(0);
    Node& other = field.addNode(10);
    other.sendAt(0ms, 1);
    slow.sendAt(900us, 2);
    other.sendAt(2250us, 3);
    other.sendAt(4ms, 4);
    field.sim.run();
    EXPECT_THAT(slow.got, ElementsAre(4));
    EXPECT_EQ(slow.radio.getCounts().lostWhileSending, 2);
    EXPECT_THAT(other.got, ElementsAre(2));
    EXPECT_NEAR(other.lastArrival.toSeconds(), 0.0021, 1e-7);
}

TEST(Radio, SensesTheCarrierAndSignalsEachChange) {
    Field field;
    Node& listener = field.addNode(0);
    Trace changes;
    listener.subscribe<bool>("radio.channelBusy", [&](bool isBusy) {
        EXPECT_EQ(listener.radio.isChannelBusy(), isBusy);
        changes.push_back(fmt::format("{} {}", isBusy, std::lround(listener.simTime() / 100us)));
    });
    // Each of these two is under the threshold alone.
    field.addNode(110).sendAt(0ms, 1);
    field.addNode(-110).sendAt(400us, 2);
    field.addNode(0, 20).sendAt(2ms, 3, 3 * shortFrame);
    listener.sendAt(3ms, 4);
    listener.sendAt(7ms, 5);
    field.sim.run();
    EXPECT_THAT(changes, ElementsAre("true 4", "false 10", "true 20", "false 50", "true 70", "false 80"));
}

TEST(Radio, ChannelsAndSleepLoseFramesAndEachStateUsesItsEnergy) {
    Field field{
        "warmup-period = 1ms\nsim-time-limit = 20ms\n*.node[2].radio.channel = 1\n**.sleepConsumption = 1mW\n"
        "**.listenConsumption = 10mW\n**.receiveConsumption = 100mW\n**.sendConsumption = 1W"};
    Node& node = field.addNode(0);
    Node& sender = field.addNode(10);
    field.addNode(-10).sendAt(2ms, 9);
    for (const int id : {2, 4, 6, 10}) sender.sendAt(id * 1ms, id);
    node.at(4500us, [&] { node.radio.sleep(); });
    node.at(6500us, [&] {
        EXPECT_FALSE(node.radio.isChannelBusy());
        node.radio.wake();
        EXPECT_TRUE(node.radio.isChannelBusy());
    });
    node.at(9ms, [&] { node.radio.setChannel(1); });
    node.sendAt(12ms, 12);
    field.sim.run();
    EXPECT_THAT(node.got, ElementsAre(2));
    EXPECT_EQ(node.radio.getCounts().lostWhileAsleep, 2);
    EXPECT_EQ(node.radio.getCounts().lostToOtherChannel, 2);
    const double energy = 2e-3 * 1e-3 + 15.5e-3 * 10e-3 + 1.5e-3 * 100e-3 + 1e-3;
    EXPECT_NEAR(node.radio.getEnergy(), energy, 1e-8);
    field.sim.finish();
    EXPECT_NEAR(field.sim.getResults().getScalar(node.radio.getFullPath(), "energy"), energy - 1e-5, 1e-8);
    EXPECT_EQ(field.sim.getResults().getScalar(node.radio.getFullPath(), "sleepTime"), 0.002);
}

TEST(Radio, TakesALossOfTheModelsOwn) {
    const auto wall = [](const tw::Position& from, const tw::Position& to) {
        return from.x * to.x < 0 ? INFINITY : 50;
    };
    Field field{"", {wall}};
    field.addNode(1).sendAt(0s, 1);
    const Node& farOnThisSide = field.addNode(1e6);
    const Node& behindTheWall = field.addNode(-1);
    field.sim.run();
    EXPECT_THAT(farOnThisSide.got, ElementsAre(1));
    EXPECT_THAT(behindTheWall.got, IsEmpty());
}

TEST(Radio, ShadowingIsNormalAndTheSameInBothDirections) {
    Field field{"*.air.shadowing = 6dB"};
    Node& centre = field.addNode(0);
    std::vector<Node*> ring;
    // The mean power here is one standard deviation under the sensitivity.
    ring.reserve(400);
    for (int i = 0; i < 400; ++i) ring.push_back(&field.addNode(100 * std::pow(10, 0.2)));
    centre.sendAt(0s, -1);
    for (int i = 0; i < 40; ++i) ring[i]->sendAt((i + 1) * 1s, i);
    field.sim.run();
    const auto heardCentre = [](const Node* node) { return std::ranges::count(node->got, -1); };
    EXPECT_NEAR(static_cast<double>(std::ranges::count_if(ring, heardCentre)), 400 * 0.1587, 3 * 7.3);
    for (int i = 0; i < 40; ++i) EXPECT_EQ(std::ranges::count(centre.got, i), heardCentre(ring[i])) << i;
}

TEST(Radio, NodesMayComeAndGo) {
    Field field;
    Node& sender = field.addNode(0);
    tw::Ref<Node> visitor;
    for (int round = 0; round < 20; ++round) {
        sender.at(round * 1s, [&] { visitor = field.addNode(10); });
        sender.sendAt(round * 1s + 1ms, round);
        sender.sendAt(round * 1s + 3ms, -1);
        sender.at(round * 1s + 3500us, [&, round] {
            EXPECT_THAT(visitor->got, ElementsAre(round));
            visitor->deleteModule();
        });
    }
    field.sim.run();
    EXPECT_EQ(sender.radio.getCounts().sent, 40);
}

TEST(Radio, MisuseGetsAClearError) {
    const auto errorFor = [](const std::function<void(Field&, Node&)>& misuse) {
        Field field;
        misuse(field, field.addNode(0));
        return errorOf([&] { field.sim.run(); });
    };
    EXPECT_THAT(errorFor([](Field&, Node& node) { node.sendAt(0ms, 1), node.sendAt(999us, 2); }),
                mentions("node[0].radio", "while it sends", "t=0.001s", "done"));
    EXPECT_THAT(errorFor([](Field&, Node& node) { node.radio.sleep(), node.sendAt(0ms, 1); }), mentions("wake()"));
    EXPECT_THAT(errorFor([](Field&, Node& node) { node.sendAt(0ms, 1, -8); }), mentions("bitLength()", "-8"));
    EXPECT_THAT(errorFor([](Field& field, Node& node) {
                    node.at(0s, [&field] { field.air.deleteModule(); });
                    node.sendAt(1s, 1);
                }),
                mentions("medium of", "node[0].radio", "deleted"));
    const auto errorOfLine = [](const std::string& line) { return errorOf([&] { Field{line}.addNode(0); }); };
    EXPECT_THAT(errorOfLine("**.power = 3dB"), mentions("power", "dBm"));
    EXPECT_THAT(errorOfLine("**.power = 0mW"), mentions("power"));
    EXPECT_THAT(errorOfLine("**.datarate = 0bps"), mentions("datarate", "above zero"));
    EXPECT_THAT(errorOfLine("*.air.lossAt1m = -40dB"), mentions("lossAt1m", "zero or more"));
    EXPECT_THAT(errorOf([] { Field{}.addNode(std::nan("")); }), mentions("mobility[0].x", "finite"));
}

}  // namespace
}  // namespace wireless
