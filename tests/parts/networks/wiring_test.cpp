#include "hosts.h"

#include <memory>

namespace networks {
namespace {

using tw::Channel;
using tw::Module;

TEST(LinkWiring, LinksAndDelaysChainThroughCompoundModules) {
    TwoHosts two;
    auto& left = two.net.add<Box>("left");
    auto& right = two.net.add<Box>("right");
    auto& source = left.add<Host>("source");
    auto& first = right.add<Host>("first");
    auto& second = right.add<Host>("second");
    Module::connect(source.out, left.out, 100ms);
    tw::Link& trunk = Module::connect(left.out, right.in, Channel{.datarate = 1e6, .delay = 10ms});
    Module::connect(right.in, first.in, 1s);
    Module::connect(right.in, second.in, Channel{.datarate = 0.5e6});
    source.sendAt(0ms, 125, 3);
    source.at(102500us, [&] { trunk.setUp(false); });
    two.sim.run();
    EXPECT_THAT(first.got, ElementsAre("1@1.111s", "2@1.112s"));
    EXPECT_THAT(second.got, ElementsAre("1@113ms", "2@115ms"));
    EXPECT_EQ(trunk.getCounts().lostWhileDown, 1);
    EXPECT_THAT(source.out.getTargets(), ElementsAre(&first.in, &second.in));
}

TEST(LinkWiring, AnEmptyMessageDoesNotOvertakeOnTheWayToAnotherLink) {
    TwoHosts two;
    auto& box = two.net.add<Box>("box");
    Module::connect(two.a.out, box.in, Channel{.datarate = 1e6});
    Module::connect(box.in, two.b.in, Channel{.datarate = 1e6});
    two.a.sendAt(0ms, 125);
    two.a.sendAt(1ms, 0);
    two.sim.run();
    EXPECT_THAT(two.b.got, ElementsAre("1@2ms", "2@2ms"));
}

TEST(LinkWiring, AnOutputMayHaveLinksPlainConnectionsAndCollectors) {
    TwoHosts two;
    auto& box = two.net.add<Box>("box");
    auto& inner = box.add<Host>("inner");
    Module::connect(inner.out, box.out, Channel{.datarate = 1e6, .queue = 0});
    Module::connect(inner.out, two.a.in);
    Module::connect(inner.out, two.b.in, Channel{.datarate = 2e6});
    const tw::Collector<Packet> before{inner.out};
    const tw::Collector<Packet> behind{box.out};
    inner.sendAt(0ms, 125, 2);
    two.sim.runUntil(900us);
    EXPECT_EQ(before.readAll().size(), 2U);
    EXPECT_EQ(behind.readAll().size(), 0U);
    two.sim.run();
    EXPECT_EQ(behind.readAll().size(), 1U);
    EXPECT_THAT(two.a.got, ElementsAre("1@0s", "2@0s"));
    EXPECT_THAT(two.b.got, ElementsAre("1@500us", "2@1ms"));
    EXPECT_EQ(two.sim.getEventNumber(), 5U);
}

TEST(LinkWiring, WhatHasLeftADeletedSenderStillArrives) {
    TwoHosts two;
    const tw::Ref<tw::Link> link = two.connect({.datarate = 1e6, .delay = 10ms});
    const std::string path = link->getFullPath();
    two.a.sendAt(0ms, 125, 5);
    two.b.at(2ms, [&] { two.a.deleteModule(); });
    two.sim.run();
    EXPECT_FALSE(link);
    EXPECT_THAT(two.b.got, ElementsAre("1@11ms", "2@12ms"));
    EXPECT_EQ(two.sim.getResults().getScalar(path, "unsent"), 3);
}

TEST(LinkWiring, WhatASenderSendsAsItFinishesIsCounted) {
    struct Leaver : Host {
        void finish() override {
            out.send({1, 0});
            out.send({2, 125});
        }
    };
    TwoHosts two;
    auto& leaver = two.net.add<Leaver>("leaver");
    const std::string path = tw::Module::connect(leaver.out, two.b.in, tw::Channel{.datarate = 1e6}).getFullPath();
    two.b.at(2ms, [&] { leaver.deleteModule(); });
    two.sim.run();
    EXPECT_THAT(two.b.got, ElementsAre("1@2ms"));
    EXPECT_EQ(two.sim.getResults().getScalar(path, "sent:count"), 1);
    EXPECT_EQ(two.sim.getResults().getScalar(path, "unsent"), 1);
}

TEST(LinkWiring, ALinkGoesWithItsTargetAndAnotherMayTakeItsPlace) {
    TwoHosts two;
    const tw::Ref<tw::Link> link = two.connect({.datarate = 1e6});
    two.a.sendAt(0ms, 125, 5);
    two.a.at(1500us, [&] { two.b.deleteModule(); });
    Host* heir = nullptr;
    two.a.at(2ms, [&] {
        EXPECT_FALSE(link);
        EXPECT_FALSE(two.a.out.isConnected());
        heir = &two.net.add<Host>("heir");
        EXPECT_EQ(Module::connect(two.a.out, heir->in, Channel{.datarate = 1e6}).getName(), "out.link");
        two.a.out.send({6, 125});
    });
    two.sim.run();
    EXPECT_THAT(heir->got, ElementsAre("6@3ms"));
}

TEST(LinkWiring, ALinkGoesWithAPortOfAShrinkingVector) {
    TwoHosts two;
    const tw::Ref<tw::Link> link =
        Module::connect(two.a.outs.append(), two.b.in, Channel{.datarate = 1e6, .delay = 1s});
    two.a.at(0ms, [&] {
        for (const int id : {1, 2}) two.a.outs[0].send({id, 125});
    });
    two.a.at(1ms, [&] { two.a.outs.resize(0); });
    two.sim.run();
    EXPECT_FALSE(link);
    EXPECT_THAT(two.b.got, ElementsAre("1@1.001s"));
}

TEST(LinkWiring, GoingDownSparesEventsThatReuseTheMemoryOfDroppedOnes) {
    TwoHosts two;
    auto& box = two.net.add<Box>("box");
    auto& doomed = box.add<Host>("doomed");
    tw::Link& link = Module::connect(two.a.out, box.in, Channel{.datarate = 1e6});
    Module::connect(box.in, doomed.in);
    two.a.sendAt(0ms, 125, 20);
    two.a.at(1ms, [&] { doomed.deleteModule(); });
    two.sim.runUntil(2ms);
    EXPECT_EQ(two.sim.getFES()->getLength(), 0U);
    for (int id = 0; id < 30; ++id) two.b.scheduleAfter(1s, two.b.in, {id});
    link.setUp(false);
    two.sim.run();
    EXPECT_EQ(two.b.got.size(), 30U);
}

TEST(LinkWiring, MessagesOfTheInitialisationAreRecalledAndFreed) {
    struct Parcel {
        std::shared_ptr<int> token;
        int bitLength() const { return 1000; }
    };
    const auto token = std::make_shared<int>();
    {
        TwoHosts two;
        auto& keeper = two.net.add<support::Keeper<Parcel>>("keeper");
        tw::Link& link = Module::connect(keeper.out, keeper.in, Channel{.datarate = 1e6});
        two.sim.initialize();
        for (int i = 0; i < 3; ++i) keeper.out.send({token});
        two.sim.runUntil(1ms);
        link.setUp(false);
        two.sim.run();
        EXPECT_EQ(token.use_count(), 2);
        link.setUp(true);
        for (int i = 0; i < 3; ++i) keeper.out.send({token});
    }
    EXPECT_EQ(token.use_count(), 1);
}

TEST(LinkWiring, DeadEndsAndLoopsAreErrors) {
    TwoHosts two;
    auto& box = two.net.add<Box>("box");
    Module::connect(two.a.out, box.in, Channel{});
    EXPECT_THAT(errorOf([&] { two.a.out.send({}); }), mentions("box.in", "not connected"));
    Module::connect(box.in, box.out);
    Module::connect(box.out, box.in, Channel{});
    EXPECT_THAT(errorOf([&] { two.a.out.send({}); }), mentions("box.out.link", "loop"));
    EXPECT_THAT(errorOf([&] { Module::connect(two.a.in, two.b.in, Channel{}); }), mentions("a.in", "second argument"));
}

/// Lets one message out at each tick of a clock, and delays the odd ones further.
class Slotted : public tw::Carrier {
public:
    using Carrier::forEachAboard;
    using Carrier::recall;
    using Carrier::setDelay;

private:
    tw::Duration prepare() override { return 1ms; }
    void carry(const tw::Transit& transit) override {
        next_ = std::max(next_, simTime()) + slot();
        pass(transit, next_, 0, static_cast<Packet*>(transit.message.data)->id % 2 * 1s);
    }

    tw::Param<tw::Duration> slot{this, "slot"};
    tw::SimTime next_;
};

TEST(Carrier, AUsersOwnKindHasParametersJitterAndRecall) {
    TwoHosts two;
    auto& slotted = tw::connectThrough<Slotted>(two.a.out, two.b.in, tw::Assign{"slot", 10ms});
    two.a.sendAt(0ms, 1, 4);
    two.a.at(25ms, [&] { EXPECT_EQ(slotted.recall(), 2); });
    two.sim.run();
    EXPECT_THAT(two.b.got, ElementsAre("2@21ms", "1@1.011s"));
}

TEST(Carrier, ShowsWhenEachMessageLeavesAndMayChangeItsDelay) {
    TwoHosts two;
    auto& slotted = tw::connectThrough<Slotted>(two.a.out, two.b.in, tw::Assign{"slot", 10ms});
    two.a.sendAt(0ms, 1, 2);
    std::vector<tw::SimTime> leaving;
    two.a.at(5ms, [&] {
        slotted.forEachAboard(
            [&](const tw::MessageAboard& message, std::uint64_t /*note*/) { leaving.push_back(message.leaves); });
        slotted.setDelay(2s);
    });
    two.a.sendAt(50ms, 1, 2);
    two.sim.run();
    EXPECT_THAT(leaving, ElementsAre(tw::SimTime{10ms}, tw::SimTime{20ms}));
    EXPECT_THAT(two.b.got, ElementsAre("2@21ms", "1@1.011s", "4@2.07s", "3@3.06s"));
    EXPECT_EQ(slotted.getExit().getRoutes().front().delay, 2s);
}

}  // namespace
}  // namespace networks
