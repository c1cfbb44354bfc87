#include "support/kernel_test.h"

namespace {

using Ports = support::StageTest;

/// Passes what it gets through a child that answers, and out again.
struct Shell : tw::Module {
    struct Echo : tw::Module {
        tw::Output<std::string> out{this, "out"};
        tw::Input<std::string> in{this, "in", [this](const std::string& text) { out.send(text + "!"); }};
    };
    explicit Shell(int depth) : layers(depth) {}
    void build() override { layers > 1 ? wrap(add<Shell>("inner", layers - 1)) : wrap(add<Echo>("echo")); }
    void wrap(auto& child) {
        connect(in, child.in, 1ms);
        connect(child.out, out, 10ms);
    }
    int layers;
    tw::Input<std::string> in{this, "in"};
    tw::Output<std::string> out{this, "out"};
};

struct Hollow : tw::Module {
    tw::Input<std::string> in{this, "in"};
    tw::Input<std::string> spare{this, "spare", {.optional = true}};
    tw::Output<std::string> out{this, "out", {.optional = true}};
};

struct Hub : tw::Module {
    void receive(int index, const std::string& text) { out[index].send(fmt::format("{} via {}", text, index)); }
    void ring(int index) { rung.push_back(index); }
    tw::InputVector<std::string> in{this, "in", &Hub::receive};
    tw::OutputVector<std::string> out{this, "out"};
    tw::InputVector<void> bell{this, "bell", &Hub::ring};
    std::vector<int> rung;
};

struct Multiplier : tw::Module {
    explicit Multiplier(int by = 1) : factor(by) {}
    int multiply(int number) const { return number >= 0 ? number * factor : throw std::domain_error("negative"); }
    int factor;
    tw::Query<int, int> times{this, "times", &Multiplier::multiply};
    tw::Query<void, std::unique_ptr<int>> boxed{this, "boxed", [this] { return std::make_unique<int>(factor); }};
    tw::Query<int, int> front{this, "front"};
    tw::Requestor<int, int> ask{this, "ask"};
    tw::Requestor<void, std::unique_ptr<int>> fetch{this, "fetch", {.optional = true}};
};

TEST_F(Ports, DeliveryIsAnEventOfItsOwnEvenWithNoDelay) {
    Script::connect(script.out, addScript("b").in);
    script.at(1s, [&] {
        script.out.send("arrived");
        script.note("sent");
    });
    EXPECT_THAT(play(), ElementsAre("sent@1s", "arrived@1s"));
    EXPECT_EQ(sim.getEventNumber(), 2U);
}

TEST_F(Ports, TheDelayOfASendAddsToThatOfTheLink) {
    Script::connect(script.out, script.in, 1s);
    script.out.sendAfter(2s, "slow");
    script.out.sendAfter(2s, "urgent", tw::Priority{-1});
    script.out.sendAfter(tw::Duration::never(), "lost");
    script.out.send("plain");
    EXPECT_THAT(play(), ElementsAre("plain@1s", "urgent@3s", "slow@3s"));
}

TEST_F(Ports, ALinkMayTakeYears) {
    Script::connect(script.out, script.in, 24h * 3650);
    script.out.send("old");
    EXPECT_THAT(play(), ElementsAre("old@315360000s"));
}

TEST_F(Ports, AnInputTakesFromManySources) {
    for (const char* name : {"a", "b"}) {
        Script& source = addScript(name);
        Script::connect(source.out, script.in);
        source.out.send(name);
    }
    EXPECT_THAT(play(), ElementsAre("a@0s", "b@0s"));
}

TEST_F(Ports, VoidPortsCarryNothing) {
    tw::Output<void> out{&script, "knock"};
    tw::Input<void> in{&script, "door", [this] { script.note("knock"); }};
    Script::connect(out, in);
    script.noteAt(2s, "peer");
    out.send();
    out.sendAfter(2s, tw::Priority{-1});
    script.scheduleAfter(3s, in);
    script.scheduleAt(tw::SimTime{2s}, in, tw::Priority{1});
    EXPECT_THAT(play(), ElementsAre("knock@0s", "knock@2s", "peer@2s", "knock@2s", "knock@3s"));
}

TEST_F(Ports, AChainThroughCompoundModulesIsOneEventWithItsDelaysSummed) {
    auto& shell = script.add<Shell>("shell", 3);
    Script::connect(script.out, shell.in, 100ms);
    Script::connect(shell.out, script.in);
    script.out.send("hi");
    EXPECT_THAT(play(), ElementsAre("hi!@133ms"));
    EXPECT_EQ(sim.getEventNumber(), 2U);
    ASSERT_EQ(script.out.getTargets().size(), 1U);
    EXPECT_EQ(script.out.getTargets()[0]->getOwner()->getFullPath(), "Script.shell.inner.inner.echo");
}

TEST_F(Ports, SchedulingToACompoundInputFollowsItsLinks) {
    auto& shell = script.add<Shell>("shell", 1);
    Script::connect(shell.out, script.in);
    script.scheduleAfter(1s, shell.in, "hi");
    EXPECT_THAT(play(), ElementsAre("hi!@1.011s"));
}

TEST_F(Ports, TargetsBehindACompoundModuleTakeThePlaceOfItsLink) {
    auto& box = script.add<Hollow>("box");
    Script::connect(script.out, addScript("a").in);
    Script::connect(script.out, box.in);
    Script::connect(script.out, addScript("d").in);
    for (const char* name : {"b", "c"}) Script::connect(box.in, box.add<Script>(name, trace).in);
    Trace names;
    for (const auto* target : script.out.getTargets()) names.push_back(target->getOwner()->getName());
    EXPECT_THAT(names, ElementsAre("a", "b", "c", "d"));
}

TEST_F(Ports, ALinkMadeDuringARunCountsFromTheNextSend) {
    Script::connect(script.out, script.in);
    script.at(1s, [&] {
        script.out.send("once");
        Script::connect(script.out, addScript("late").in, 1s);
        script.out.send("twice");
    });
    EXPECT_THAT(play(), ElementsAre("once@1s", "twice@1s", "twice@2s"));
}

TEST_F(Ports, SendingOnAnUnconnectedOutputIsAnError) {
    EXPECT_THAT(errorInHandler([&] { script.out.send("x"); }),
                mentions("Script.out is not connected", "{.optional = true}", "t=1s, event #1"));
}

TEST_F(Ports, AChainThatEndsNowhereNamesItsLooseEnd) {
    Script::connect(script.out, script.add<Hollow>("box").in);
    EXPECT_THAT(errorInHandler([&] { script.out.send("x"); }),
                mentions("Script.out leads to Script.box.in, which is not connected"));
}

TEST_F(Ports, AnOptionalPortDropsWhatItCannotPassOn) {
    auto& box = script.add<Hollow>("box");
    Script::connect(script.out, box.spare);
    box.out.send("x");
    script.out.send("y");
    EXPECT_FALSE(box.out.isConnected());
    EXPECT_THAT(play(), IsEmpty());
}

TEST_F(Ports, ALoopOfLinksIsAnError) {
    auto& box = script.add<Hollow>("box");
    Script::connect(box.in, box.out);
    Script::connect(box.out, box.in);
    EXPECT_THAT(errorOf([&] { box.out.send("x"); }), mentions("Script.box.", "form a loop"));
}

TEST_F(Ports, ABadLinkNamesBothEndsAndTheCause) {
    Script& a = addScript("a");
    Script& b = addScript("b");
    Stage other;
    EXPECT_THAT(errorOf([&] { Script::connect(b.in, a.out); }),
                mentions("cannot connect Script.b.in to Script.a.out", "second argument"));
    EXPECT_THAT(errorOf([&] { Script::connect(a.out, b.out); }), mentions("a link ends at an input"));
    EXPECT_THAT(errorOf([&] { Script::connect(a.out, a.out); }), mentions("itself"));
    EXPECT_THAT(errorOf([&] { Script::connect(a.out, b.in, -1ms); }), mentions("-1ms", "negative"));
    EXPECT_THAT(errorOf([&] { Script::connect(a.out, other.script.in); }), mentions("different simulations"));
    EXPECT_THAT(errorOf([&] { a.scheduleAfter(1s, other.script.in, "x"); }), mentions("another simulation"));
    EXPECT_FALSE(a.out.isConnected());
}

TEST_F(Ports, TheHandlerOfAVectorLearnsTheIndex) {
    auto& hub = script.add<Hub>("hub");
    hub.in.resize(3);
    hub.bell.resize(std::size_t{2});
    for (int i = 0; i < hub.in.size(); ++i) Script::connect(hub.out.append(), script.in);
    script.scheduleAfter(1s, hub.in[2], "x");
    script.scheduleAfter(1s, hub.bell[1]);
    EXPECT_THAT(play(), ElementsAre("x via 2@1s"));
    EXPECT_THAT(hub.rung, ElementsAre(1));
    EXPECT_EQ(hub.out[1].getFullPath(), "Script.hub.out[1]");
}

TEST_F(Ports, ShrinkingAVectorDropsWhatWasOnItsWay) {
    auto& hub = script.add<Hub>("hub");
    for (int i = 0; i < 3; ++i) script.scheduleAfter(1s, hub.bell.append());
    hub.bell.resize(1);
    hub.bell.resize(3);
    sim.run();
    EXPECT_THAT(hub.rung, ElementsAre(0));
}

TEST_F(Ports, ABadIndexOrSizeIsAnError) {
    auto& hub = script.add<Hub>("hub");
    EXPECT_THAT(errorOf([&] { hub.out[0].send("x"); }), mentions("index 0", "resize()"));
    hub.out.resize(2);
    EXPECT_THAT(errorOf([&] { hub.out[-1].send("x"); }), mentions("index -1", "of 2"));
    EXPECT_THAT(errorOf([&] { hub.out.resize(-1); }), mentions("'out' cannot have -1 elements"));
}

TEST_F(Ports, AModuleListsTheElementsOfItsVectorsInDeclarationOrder) {
    auto& hub = script.add<Hub>("hub");
    for (int i = 0; i < 2; ++i) {
        hub.out.append();
        hub.in.append();
    }
    Trace names;
    hub.forEachMember([&](tw::Member& member) { names.push_back(member.getFullName()); });
    EXPECT_THAT(names, ElementsAre("in[0]", "in[1]", "out[0]", "out[1]"));
}

TEST_F(Ports, RepliesComeAtOnceAndInConnectionOrder) {
    auto& asker = script.add<Multiplier>("asker");
    auto& two = script.add<Multiplier>("two", 2);
    Script::connect(asker.ask, script.add<Multiplier>("three", 3).times);
    EXPECT_THAT(asker.ask.ask(5), ElementsAre(15));
    Script::connect(asker.ask, two.front);
    Script::connect(two.front, two.times);
    EXPECT_THAT(asker.ask.ask(5), ElementsAre(15, 10));
    EXPECT_THAT(asker.fetch.ask(), IsEmpty());
    Script::connect(asker.fetch, two.boxed);
    EXPECT_THAT(asker.fetch.ask(), ElementsAre(testing::Pointee(2)));
    EXPECT_TRUE(sim.getFES()->isEmpty());
}

TEST_F(Ports, ARequestorNeedsALinkWithNoDelay) {
    auto& asker = script.add<Multiplier>("asker");
    EXPECT_THAT(errorOf([&] { asker.ask.ask(1); }), mentions("Script.asker.ask is not connected"));
    EXPECT_THAT(errorOf([&] { Script::connect(asker.ask, asker.times, 1ms); }), mentions("no delay"));
}

TEST_F(Ports, AnErrorInAReplyIsTheRepliers) {
    auto& asker = script.add<Multiplier>("asker");
    Script::connect(asker.ask, script.add<Multiplier>("replier").times);
    EXPECT_THAT(errorInHandler([&] { asker.ask.ask(-1); }), mentions("negative", "in module Script.replier"));
}

}  // namespace
