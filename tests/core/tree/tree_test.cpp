// Building a tree of modules, its way through life, and changing it during a run.

#include "support/kernel_test.h"

#include <set>

/// A word of the model's own, which no name inside Module may hide.
enum class Phase { Red };

namespace {

using Tree = support::StageTest;

/// Notes each step of its life.
struct Diarist : Script {
    explicit Diarist(Trace& trace, int count = 1) : Script(trace), stages(count) {}
    int numInitStages() const override { return stages; }
    void initialize(int stage) override {
        note(fmt::format("{}:{}", getName(), stage));
        if (onInitialize) onInitialize(stage);
    }
    void finish() override {
        note(getName() + ":finish");
        recordScalar("end", simTime());
        if (onFinish) onFinish();
    }
    int stages;
    Phase phase = Phase::Red;
    std::function<void(int)> onInitialize;
    std::function<void()> onFinish;
};

struct Bare : tw::Module {};

TEST_F(Tree, ModulesKnowTheirPlace) {
    auto& rack = script.add<Bare>("rack");
    auto hosts = rack.addVector<Bare>("host", 3);
    const std::string name = hosts[2].getName();
    EXPECT_EQ(name, "host");
    EXPECT_EQ(hosts[2].getFullName(), "host[2]");
    EXPECT_EQ(hosts[2].getFullPath(), "Script.rack.host[2]");
    EXPECT_EQ(hosts[2].getClassName(), "Bare");
    EXPECT_EQ(hosts[2].getIndex(), 2);
    EXPECT_EQ(hosts[2].getOwner(), &rack);
    EXPECT_EQ(rack.getIndex(), -1);
    EXPECT_EQ(script.getOwner(), nullptr);
    EXPECT_EQ(&sim.find<Bare>("Script.rack.host[1]"), &hosts[1]);
    const Bare& appended = rack.appendToVector<Bare>("host");
    EXPECT_EQ(&sim.find("Script.rack.host[3]"), &appended);
    Trace children;
    rack.forEachChild([&](tw::Module& child) { children.push_back(child.getFullName()); });
    EXPECT_THAT(children, ElementsAre("host[0]", "host[1]", "host[2]", "host[3]"));
}

TEST_F(Tree, AddPassesArgumentsOnAndBuildsTheChildBeforeItReturns) {
    struct Owner : tw::Module {
        Owner(std::unique_ptr<int> box, int& counter) : gift(std::move(box)) { ++counter; }
        void build() override { addVector<Bare>("part", *gift + extra()); }
        std::unique_ptr<int> gift;
        tw::Param<int> extra{this, "extra"};
        Bare& early = add<Bare>("early");
    };
    int counter = 0;
    auto& owner = script.add<Owner>("owner", std::make_unique<int>(2), tw::Assign{"extra", 1}, counter);
    EXPECT_EQ(counter, 1);
    EXPECT_NE(owner.findChild("part[2]"), nullptr);
    EXPECT_EQ(owner.early.getFullPath(), "Script.owner.early");
}

TEST_F(Tree, ABadAdditionOrSearchIsAnError) {
    script.add<Bare>("one");
    script.addVector<Bare>("many", 2);
    EXPECT_THAT(errorOf([&] { script.add<Bare>("one"); }), mentions("Script already has a child named 'one'"));
    EXPECT_THAT(errorOf([&] { script.add<Bare>("many"); }), mentions("already has"));
    EXPECT_THAT(errorOf([&] { script.appendToVector<Bare>("one"); }), mentions("already has"));
    EXPECT_THAT(errorOf([&] { script.addVector<Bare>("many", 1); }), mentions("appendToVector"));
    EXPECT_THAT(errorOf([&] { script.addVector<Bare>("few", -1); }), mentions("'few' cannot have -1"));
    EXPECT_THAT(errorOf([&] { script.add<Bare>("a.b"); }), mentions("'a.b' cannot name a module"));
    EXPECT_THAT(errorOf([] { const Bare loose; }), mentions("add<T>()"));
    EXPECT_THAT(errorOf([&] { sim.find("Script.onee"); }), mentions("no module 'Script.onee'", "'one'"));
    EXPECT_THAT(errorOf([&] { sim.find("one"); }), mentions("start with 'Script'"));
    EXPECT_THAT(errorOf([&] { sim.find("Script.many[2]"); }), mentions("no module"));
    EXPECT_THAT(errorOf([&] { sim.find<Diarist>("Script.one"); }), mentions("is a Bare, not a Diarist"));
    EXPECT_THAT(errorOf([&] { script.deleteModule(); }), mentions("endSimulation()"));
}

TEST_F(Tree, AModuleThatAddsItselfIsStopped) {
    struct Endless : tw::Module {
        void build() override { add<Endless>("inner"); }
    };
    EXPECT_THAT(errorOf([&] { script.add<Endless>("outer"); }), mentions("max-module-nesting", "Endless add itself"));
}

TEST_F(Tree, AFailedAdditionLeavesNothingAndSaysWhen) {
    struct Faulty : Script {
        using Script::Script;
        void build() override {
            noteAt(5s, "ghost");
            throw std::runtime_error("no parts");
        }
    };
    script.at(1s, [&] {
        EXPECT_THAT(errorOf([&] { script.add<Faulty>("part", trace); }),
                    mentions("no parts", "while building Script.part", "t=1s, event #1"));
        script.add<Diarist>("part", trace);
    });
    EXPECT_THAT(play(), ElementsAre("part:0@1s"));
}

TEST_F(Tree, StagesGoParentsFirstAndFinishingChildrenFirst) {
    auto& a = script.add<Diarist>("A", trace);
    a.add<Diarist>("A1", trace, 2);
    script.add<Diarist>("B", trace, 2).onInitialize = [&](int stage) { script.noteAt(0s, std::to_string(stage)); };
    a.add<Diarist>("A2", trace);
    EXPECT_THAT(play(), ElementsAre("A:0@0s", "A1:0@0s", "A2:0@0s", "B:0@0s", "A1:1@0s", "B:1@0s", "0@0s", "1@0s"));
    sim.finish();
    sim.finish();
    EXPECT_THAT(trace, ElementsAre("A1:finish@0s", "A2:finish@0s", "A:finish@0s", "B:finish@0s"));
}

TEST_F(Tree, AModuleAddedDuringInitialisationGetsEveryStageOnce) {
    auto& parent = script.add<Diarist>("parent", trace, 2);
    parent.onInitialize = [&](int stage) { parent.add<Diarist>(stage == 0 ? "first" : "second", trace, 2); };
    EXPECT_THAT(play(),
                ElementsAre("parent:0@0s", "first:0@0s", "parent:1@0s", "first:1@0s", "second:0@0s", "second:1@0s"));
}

TEST_F(Tree, AModuleThatWasNeverInitialisedIsNotFinished) {
    script.add<Diarist>("unborn", trace).deleteModule();
    sim.run();
    sim.finish();
    EXPECT_THAT(trace, IsEmpty());
}

TEST_F(Tree, AModuleAddedDuringARunIsInitialisedWhenTheHandlerReturns) {
    script.at(1s, [&] {
        auto& late = script.add<Diarist>("late", trace, 2);
        late.add<Diarist>("child", trace);
        late.noteAt(1s, "message", tw::Priority{-9});
        script.note("returning");
    });
    sim.step();
    EXPECT_THAT(trace, ElementsAre("returning@1s", "late:0@1s", "child:0@1s", "late:1@1s"));
    EXPECT_EQ(play().back(), "message@1s");
}

TEST_F(Tree, DeletionWaitsForTheHandlerThenFinishesAndKeepsTheResults) {
    auto& doomed = script.add<Diarist>("doomed", trace);
    const tw::Ref<Diarist> ref = doomed;
    const tw::Ref<tw::Module> child = tw::Ref{doomed.add<Diarist>("child", trace)};
    doomed.at(1s, [&] {
        doomed.deleteModule();
        child->deleteModule();
        doomed.deleteModule();
        ref->note("still here");
    });
    doomed.noteAt(1s, "too late");
    doomed.timer.schedulePeriodic(2s, 1s);
    sim.initialize();
    trace.clear();
    EXPECT_THAT(play(), ElementsAre("still here@1s", "child:finish@1s", "doomed:finish@1s"));
    EXPECT_FALSE(ref);
    EXPECT_TRUE(child == nullptr);
    EXPECT_EQ(script.findChild("doomed"), nullptr);
    EXPECT_THAT(errorOf([&] { ref->note("x"); }), mentions("Ref<Diarist>", "deleted"));
    sim.finish();
    EXPECT_EQ(sim.getResults().getScalar("Script.doomed.child", "end"), 1.0);
}

TEST_F(Tree, AModuleIsFinishedOnceEvenIfThatEndsTheRun) {
    auto& last = script.add<Diarist>("last", trace);
    last.onFinish = [&] { last.endSimulation(); };
    script.at(1s, [&] { last.deleteModule(); });
    EXPECT_EQ(sim.run(), tw::StopReason::Ended);
    sim.finish();
    EXPECT_THAT(trace, ElementsAre("last:0@0s", "last:finish@1s"));
}

TEST_F(Tree, WhatADeletedModuleHadSentStillArrivesAndItsLinksAreGone) {
    Script& doomed = addScript("doomed");
    Script::connect(doomed.out, script.in, 2s);
    Script::connect(script.out, doomed.in);
    Script::connect(script.out, script.in);
    script.at(1s, [&] {
        script.out.sendAfter(1s, "one of two");
        doomed.out.send("farewell");
        doomed.deleteModule();
    });
    script.at(4s, [&] { script.out.send("alone"); });
    EXPECT_THAT(play(), ElementsAre("one of two@2s", "farewell@3s", "alone@4s"));
}

TEST_F(Tree, ASuccessorOfTheSameNameGetsNothingThatWasMeantForItsPredecessor) {
    for (int i = 0; i < 3000; ++i) {
        script.at(1s * i, [&] { addScript("node").noteAt(5000s, "stale"); });
        script.at(1s * i, [&] { script.findChild("node")->deleteModule(); });
    }
    script.at(4000s, [&] { addScript("node").noteAt(5000s, "fresh"); });
    EXPECT_THAT(play(), ElementsAre("fresh@5000s"));
}

TEST_F(Tree, ARefOutlivesItsSimulation) {
    tw::Ref<Script> ref;
    {
        Stage other;
        ref = other.script;
        EXPECT_EQ(ref.get(), &other.script);
    }
    EXPECT_FALSE(ref);
}

/// Adds a module, takes its first draw, and deletes it.
std::uint64_t drawInPassing(Stage& stage, const std::string& name) {
    auto& module = stage.script.add<Bare>(name);
    const std::uint64_t draw = module.add<Bare>("child").rng()();
    module.deleteModule();
    stage.sim.run();
    return draw;
}

TEST(Streams, OfOtherModulesAreNotDisturbedByOneThatComesAndGoes) {
    Stage plain;
    Stage busier;
    const std::uint64_t strangers = drawInPassing(busier, "stranger");
    for (int life = 0; life < 2; ++life) {
        const std::uint64_t draw = drawInPassing(plain, "node");
        EXPECT_EQ(draw, drawInPassing(busier, "node"));
        EXPECT_NE(draw, strangers);
    }
}

TEST(Streams, AreNewForAModuleThatIsCreatedAgain) {
    Stage stage;
    std::set<std::uint64_t> draws;
    // More names than a parent remembers one by one.
    for (int i = 0; i < 15'000; ++i) draws.insert(drawInPassing(stage, fmt::format("n{}", i % 2 == 0 ? 0 : i % 9000)));
    EXPECT_EQ(draws.size(), 15'000U);
}

TEST(Streams, FollowTheSeedSet) {
    EXPECT_EQ(Stage{"seed-set = 1"}.script.rng()(), Stage{"seed-set = 1"}.script.rng()());
    EXPECT_NE(Stage{"seed-set = 1"}.script.rng()(), Stage{"seed-set = 2"}.script.rng()());
}

}  // namespace
