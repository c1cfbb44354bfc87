// What a model can get wrong about lifetimes and limits is harmless, or an error that names it.

#include <tickwork/config/parameter_lookup.h>

#include "support/kernel_test.h"

namespace {

using Misuse = support::StageTest;

TEST_F(Misuse, AViewNamesTheElementThatWasDeleted) {
    const auto workers = script.addVector<Script>("worker", 3, trace);
    const tw::ModuleVector<Script> copy = workers;  // NOLINT(performance-unnecessary-copy-initialization)
    script.at(1s, [&] { workers[1].deleteModule(); });
    script.at(2s, [&] { addScript("spare"); });
    sim.run();
    EXPECT_EQ(copy[2].getFullName(), "worker[2]");
    EXPECT_THAT(errorOf([&] { copy[1]; }), mentions("Script.worker[1]", "deleted"));
    EXPECT_THAT(errorOf([&] { std::for_each(workers.begin(), workers.end(), [](Script&) {}); }), mentions("worker[1]"));
}

/// Looks for its elder siblings, and says goodbye to one.
struct Leaver : tw::Module {
    explicit Leaver(Trace& notes) : trace(notes) {}
    ~Leaver() override {
        const bool findsAny = getOwner()->findChild("elder") != nullptr || getOwner()->findChild("twin[0]") != nullptr;
        trace.push_back(fmt::format("{} {}", findsAny, out.isConnected()));
        out.send("goodbye");
        timer.scheduleAfter(1s);
    }

    Trace& trace;
    tw::Output<std::string> out{this, "out"};
    tw::Timer timer{this, [] { ADD_FAILURE(); }};
};

TEST(MisuseInDestructors, MeetsNothingThatIsGone) {
    for (const std::string scheduler : {"SequentialScheduler", "ParallelScheduler"}) {
        for (const bool isDeleted : {false, true}) {
            if (isDeleted && scheduler == "ParallelScheduler") continue;
            Trace farewell;
            {
                Stage stage{"parsim-num-partitions = 4\nscheduler-class = " + scheduler};
                Script& host = stage.addScript("host");
                auto& elder = host.add<support::Keeper<std::string>>("elder");
                host.addVector<tw::Module>("twin", 2);
                ASSERT_NE(host.findChild("twin[0]"), nullptr);
                auto& leaver = host.add<Leaver>("leaver", farewell);
                Script::connect(leaver.out, elder.in, 1s);
                stage.sim.initialize();
                leaver.out.send("hello");
                if (isDeleted) stage.script.at(2s, [&] { host.deleteModule(); });
                stage.sim.run();
            }
            EXPECT_THAT(farewell, ElementsAre("false false"));
        }
    }
}

struct Asker : tw::Module {
    tw::Requestor<int, int> next{this, "next"};
    tw::Query<int, int> hops{this, "hops", [this](int left) { return left == 0 ? 0 : next.ask(left - 1)[0] + 1; }};
};

TEST_F(Misuse, QueriesMayNestButNotWithoutEnd) {
    const auto peers = script.addVector<Asker>("peer", 2);
    Script::connect(peers[0].next, peers[1].hops);
    Script::connect(peers[1].next, peers[0].hops);
    EXPECT_THAT(peers[0].next.ask(1000), ElementsAre(1000));
    EXPECT_THAT(errorInHandler([&] { peers[0].next.ask(-1); }),
                mentions("without end", "Script.peer[0].hops -> ", "Script.peer[1].hops -> "));
}

TEST_F(Misuse, AVectorPastTheLimitIsRefusedBeforeItGrows) {
    tw::OutputVector<int> ports{&script, "ports"};
    EXPECT_THAT(errorOf([&] { ports.resize(200'000'000); }), mentions("'ports'", "200000000", "134217728"));
    EXPECT_THAT(errorOf([&] { script.addVector<tw::Module>("host", 2'000'000'000); }), mentions("'host'", "134217728"));
    EXPECT_TRUE(ports.empty());
}

TEST_F(Misuse, NoCallPassesTheLatestTime) {
    constexpr tw::Duration tick = tw::Duration::fromTicks(1);
    Script& near = addScript("near");
    Script::connect(script.out, near.in, tick);
    Script::connect(near.out, script.in, tick);
    Script::connect(near.out, near.in, tick);
    script.at(tw::Duration::fromTicks((tw::Ticks{1} << 125) - 1), [&] {
        script.note("last");
        EXPECT_THROW(script.timer.scheduleAfter(tick), tw::Error);
        EXPECT_THROW(script.scheduleAfter(tick, script.in, ""), tw::Error);
        EXPECT_THROW(script.out.send(""), tw::Error);
        EXPECT_THROW(near.out.send(""), tw::Error);
    });
    EXPECT_EQ(play().size(), 1U);
}

TEST_F(Misuse, MessagesForDeletedModulesDoNotPileUp) {
    const auto token = std::make_shared<int>();
    long mostHeld = 0;
    for (int call = 1; call <= 5000; ++call) {
        script.at(call * 1us, [&] {
            auto& callee = script.appendToVector<Script>("call", trace);
            for (int timeouts = 0; timeouts < 8; ++timeouts) callee.at(1h, [token] {});
            callee.deleteModule();
            mostHeld = std::max(mostHeld, token.use_count());
        });
    }
    sim.run();
    EXPECT_LT(mostHeld, 15'000);
}

TEST_F(Misuse, InALargeNetworkMessagesForADeletedModuleAreDroppedToo) {
    const auto hosts = script.addVector<support::Keeper<int>>("host", 20'000);
    auto& relay = script.add<tw::Module>("relay");
    tw::Input<int> gate{&relay, "gate"};
    Script::connect(gate, hosts[9].in, 1s);
    script.at(1s, [&] {
        for (const int i : {7, 8}) script.scheduleAfter(2s, hosts[i].in, i);
        script.scheduleAfter(1s, gate, 9);
    });
    script.at(2s, [&] { hosts[7].deleteModule(); });
    script.at(2500ms, [&] { script.scheduleAfter(1s, script.add<support::Keeper<int>>("heir").in, 1); });
    sim.run();
    EXPECT_THAT(hosts[8].got, ElementsAre(8));
    EXPECT_THAT(hosts[9].got, ElementsAre(9));
    EXPECT_THAT(sim.find<support::Keeper<int>>("Script.heir").got, ElementsAre(1));
    EXPECT_EQ(sim.getEventNumber(), 6U);
}

TEST_F(Misuse, InALargeNetworkThatHoldsAlsoOnceANewInputLiesBesideTheOld) {
    struct Host : tw::Module {
        tw::Input<void> in{this, "in", [] {}};
        std::optional<tw::Input<void>> spare;
    };
    const auto hosts = script.addVector<Host>("host", 20'000);
    script.at(1s, [&] {
        for (const int i : {10'000, 10'001}) {
            script.scheduleAfter(2s, hosts[i].in);
            hosts[i].spare.emplace(&hosts[i], "spare", [] {});
        }
    });
    script.at(2s, [&] {
        for (const int i : {10'000, 10'001}) hosts[i].deleteModule();
    });
    sim.run();
    EXPECT_EQ(sim.getEventNumber(), 2U);
}

struct Quitter : tw::Module {
    explicit Quitter(Trace& notes) : trace(notes) {}
    void initialize() override {
        if (getName() == "b") endSimulation();
    }
    void finish() override { trace.push_back(getName()); }

    Trace& trace;
};

TEST_F(Misuse, EndingDuringInitialisationFinishesWhatWasInitialised) {
    for (const char* name : {"a", "b", "c"}) script.add<Quitter>(name, trace);
    script.noteAt(0s, "event");
    EXPECT_EQ(sim.run(), tw::StopReason::Ended);
    sim.finish();
    EXPECT_THAT(trace, ElementsAre("a"));
    EXPECT_FALSE(sim.getResults().isPartial());
}

TEST(MisuseOfKeys, OneThatAnAssignBeatsIsToldSo) {
    struct Rated : tw::Module {
        tw::Param<int> rate{this, "rate"};
    };
    Stage stage{"**.rate = 5"};
    stage.script.add<Rated>("link", tw::Assign{"rate", 10});
    ASSERT_EQ(stage.sim.findUnusedEntries().size(), 1U);
    EXPECT_THAT(stage.sim.findUnusedEntries()[0].message, mentions("**.rate = 5", "Assign", "default"));
    stage.script.add<Rated>("other");
    EXPECT_THAT(stage.sim.findUnusedEntries(), IsEmpty());
}

TEST(WallTimeLimit, MakesResultsPartialOnlyBeforeTheTimeLimit) {
    for (const bool hasTimeLimit : {false, true}) {
        Stage stage{std::string{"real-time-limit = 1ms\n"} + (hasTimeLimit ? "sim-time-limit = 1e12s" : "")};
        stage.script.timer.schedulePeriodic(1s, 1s);
        EXPECT_EQ(stage.sim.run(), tw::StopReason::Limit);
        stage.sim.finish();
        EXPECT_EQ(stage.sim.getResults().getData().partialReason.value_or("").starts_with("wall time limit"),
                  hasTimeLimit);
    }
}

}  // namespace
