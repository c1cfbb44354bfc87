#include <gmock/gmock.h>

#include <map>
#include <memory>

#include "support/kernel_test.h"

namespace {

struct Packet {
    int bytes = 0;
    TICKWORK_FIELDS(bytes)
};

struct Host : tw::Module {
    tw::Signal<Packet> dropped{this, "dropped"};
    tw::Signal<> woke{this, "woke"};
};

class Signals : public support::StageTest {
protected:
    tw::Subscription listen(tw::Module& module, std::string_view pattern, const std::string& tag = "") {
        return module.subscribe<Packet>(pattern, [this, tag](tw::Module& source, const Packet& packet) {
            trace.push_back(fmt::format("{}{} {}", tag, source.getFullName(), packet.bytes));
        });
    }

    Host& a = script.add<Host>("a");
    Host& b = script.add<Host>("b");
};

TEST_F(Signals, ReachSubscribersAroundThemInTheOrderOfSubscribing) {
    EXPECT_FALSE(a.dropped.hasSubscribers());
    listen(script, "**.dropped", "1 ");
    listen(a, "**.dropped", "2 ");
    listen(script, "a.late.dropped", "3 ");
    a.dropped.emit({5});
    b.dropped.emit({6});
    script.at(1s, [this] { a.add<Host>("late").dropped.emit({7}); });
    EXPECT_THAT(play(), ElementsAre("1 a 5", "2 a 5", "1 b 6", "1 late 7", "2 late 7", "3 late 7"));
}

TEST_F(Signals, AreMatchedByFullPathOrFromTheSubscriber) {
    auto hosts = a.addVector<Host>("host", 3);
    for (const char* pattern : {"host[1..2].dropped", "Script.a.host[1..].dropped", "*.*.host[{1-2}].drop*"}) {
        tw::Subscription subscription = listen(a, pattern);
        for (Host& host : hosts) host.dropped.emit({1});
        a.dropped.emit({2});
        EXPECT_THAT(std::exchange(trace, {}), ElementsAre("host[1] 1", "host[2] 1")) << pattern;
        subscription.cancel();
    }
}

TEST_F(Signals, OfTwoModulesFeedOneScalar) {
    struct Source : tw::Module {
        tw::Signal<double> value{this, "value"};
    };
    struct Adder : tw::Module {
        Adder() { subscribe<double>("**.value", &Adder::note); }
        void note(tw::Module& source, double value) { last[source.getName()] = value; }
        void initialize() override {
            add<Source>("x").value.emit(2);
            add<Source>("y").value.emit(5);
        }
        void finish() override { recordScalar("sum", last["x"] + last["y"]); }
        std::map<std::string, double> last;
    };
    script.add<Adder>("adder");
    sim.run();
    sim.finish();
    EXPECT_THAT(sim.getResults().getData().modules.at("Script.adder").scalars,
                ElementsAre(tw::ScalarResult{"sum", "", 7}));
}

TEST_F(Signals, NeedNoValueAndNoKnowledgeOfTheirType) {
    auto& found = sim.find<tw::AnySignal>("Script.a.dropped");
    EXPECT_EQ(found.getKind(), tw::MemberKind::Signal);
    EXPECT_THAT(found.getTypeName(), mentions("Packet"));
    const auto show = [this](tw::AnySignal& signal, tw::MessageView value) {
        trace.push_back(signal.getFullPath() + " " + value.str());
    };
    found.subscribe(show);
    script.subscribe<tw::MessageView>("b.*", show);
    script.subscribe<void>("a.woke", [this] { trace.emplace_back("woke"); });
    a.dropped.emit({3});
    b.dropped.emit({4});
    a.woke.emit();
    EXPECT_THAT(trace, ElementsAre("Script.a.dropped {bytes: 3}", "Script.b.dropped {bytes: 4}", "woke"));
}

TEST_F(Signals, LetAHandlerSubscribeCancelAndDestroy) {
    tw::Subscription second;
    tw::Subscription first = script.subscribe<Packet>("a.dropped", [&](const Packet& /*packet*/) {
        first.cancel();
        second.cancel();
        listen(script, "a.dropped", "third ");
    });
    second = listen(script, "a.dropped", "second ");
    a.dropped.emit({1});
    a.dropped.emit({2});
    EXPECT_THAT(std::exchange(trace, {}), ElementsAre("third a 2"));

    auto brief = std::make_unique<tw::Signal<Packet>>(&a, "brief");
    script.subscribe<Packet>("a.brief", [&](const Packet& /*packet*/) { brief.reset(); });
    listen(script, "a.brief");
    brief->emit({});
    EXPECT_THAT(trace, IsEmpty());
}

TEST_F(Signals, EndWithTheirModules) {
    struct Parting : Host {
        ~Parting() override { dropped.emit({1}); }
    };
    auto& parting = script.add<Parting>("parting");
    tw::Subscription inner = listen(parting, "dropped");
    listen(script, "**.dropped");
    tw::Signal<Packet> stray{&parting, "stray"};
    listen(script, "**.stray");
    script.at(1s, [&] { parting.deleteModule(); });
    sim.run();
    inner.cancel();
    stray.emit({2});
    EXPECT_THAT(trace, IsEmpty());
}

TEST_F(Signals, RefuseAnotherTypeNowAndLater) {
    const auto ignore = [](int /*value*/) {};
    EXPECT_THAT(errorOf([&] { script.subscribe<int>("**.dropped", ignore); }),
                mentions("Script.a.dropped", "type int", "Packet"));
    script.subscribe<int>("c.dropped", ignore);
    EXPECT_THAT(errorOf([&] { script.add<Host>("c"); }), mentions("Script.c.dropped", "type int"));
    EXPECT_THAT(errorOf([&] { tw::Signal<int>(&a, "woke"); }), mentions("two signals named 'woke'"));
}

TEST_F(Signals, RefuseAPatternThatCannotMatch) {
    for (const char* pattern :
         {"", "**.", "x..dropped", ".dropped", "**.dropped ", "{a.dropped", "host[3..1].dropped", "Script.b.dropped"}) {
        EXPECT_THAT(errorOf([&] { listen(a, pattern); }), mentions("Script.a cannot subscribe", pattern));
    }
}

TEST_F(Signals, ReportAMistypedNameAtTheEnd) {
    listen(a, "**.droped").allowNoMatch();
    listen(a, "**.somethingElse");
    listen(b, "**.droped");
    sim.run();
    EXPECT_THAT(errorOf([&] { sim.finish(); }), mentions("Script.b", "'**.droped'", "did you mean 'dropped'"));
}

TEST_F(Signals, StopALoopOfHandlers) {
    script.subscribe<void>("a.woke", [this] { a.woke.emit(); });
    EXPECT_THAT(errorInHandler([this] { a.woke.emit(); }), mentions("Script.a.woke", "its own subscribers"));
}

TEST(SignalsOnThreads, StayWithinTheirPartition) {
    struct Sleeper : Host {
        void initialize() override {
            subscribe<void>("woke", [this] { wakes.add(); });
            alarm.schedulePeriodic(1s, 1s);
        }
        tw::Timer alarm{this, [this] { woke.emit(); }};
        tw::Counter wakes{this, "wakes", {.pooled = true}};
    };
    for (const bool subscribesAcross : {false, true}) {
        Stage stage{
            "scheduler-class = ParallelScheduler\nparsim-num-partitions = 2\nsim-time-limit = 3s\n"
            "*.sleeper[1].partition-id = 1\nScript.partition-id = 0"};
        stage.script.addVector<Sleeper>("sleeper", 2);
        const auto subscribe = [&] { stage.script.subscribe<void>("**.woke", [] {}); };
        if (subscribesAcross) {
            subscribe();
            EXPECT_THAT(errorOf([&] { stage.play(); }),
                        mentions("Script.sleeper[1].woke", "another partition", "pooled"));
            continue;
        }
        stage.play();
        EXPECT_THAT(errorOf(subscribe), mentions("parallel run has begun"));
        stage.sim.finish();
        EXPECT_EQ(stage.sim.getResults().getScalar("Script", "wakes:count"), 6);
    }
}

}  // namespace
