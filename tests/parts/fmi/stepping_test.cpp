#include "probe.h"

namespace probe {
namespace {

using FmuStepping = FmuTest;

/// FMUs that can stop at any time: two that lag, and one that leads and so has to be rolled back.
const std::vector<Kind> flexibleKinds{{2, "", variableStep + savesState},
                                      {3, "announces", variableStep + savesState + eventMode},
                                      {3, "early", variableStep + savesState + eventMode + returnsEarly}};

TEST_F(FmuStepping, AFixedStepNeverDriftsAndEndsOnTheStopTime) {
    for (const auto& [version, seconds] : {std::pair{2, 1}, {3, 1}, {3, 10'000}}) {
        Rig rig{pack(Kind{version, "fixed"}), fmt::format("**.step = 10ms\nsim-time-limit = {}s", seconds)};
        rig.sim.runUntil(seconds * 1s - 1ms);
        const tw::Collector<int> steps{rig.fmu.output<int>("steps")};
        const tw::Collector<double> time{rig.fmu.output<double>("time")};
        rig.play();
        EXPECT_THAT(steps.readAll(), ElementsAre(100 * seconds));
        EXPECT_THAT(time.readAll(), ElementsAre(seconds));
    }
}

TEST_F(FmuStepping, OnlyAVariableStepIsCutShortByTheStopTime) {
    const std::string lines = "**.step = 200ms\nsim-time-limit = 300ms";
    EXPECT_THAT(Rig(pack(Kind{}), lines).listen<int>("steps").play(), ElementsAre("0@0s", "1@200ms"));
    for (const Kind& kind : flexibleKinds)
        EXPECT_THAT(Rig(pack(kind), lines).listen<int>("steps").play(), ElementsAre("0@0s", "1@200ms", "2@300ms"));
}

TEST_F(FmuStepping, EachChangeIsHeardAtItsOwnTime) {
    for (const Kind& kind : {Kind{3, "early", returnsEarly}, Kind{3, "early", returnsEarly + eventMode},
                             flexibleKinds[1], flexibleKinds[2]}) {
        EXPECT_THAT(Rig(pack(kind), "**.step = 0.3s\nsim-time-limit = 4.5s").listen<int>("seconds").play(),
                    ElementsAre("0@0s", "1@1s", "2@2s", "3@3s", "4@4s"));
    }
}

TEST_F(FmuStepping, AnInputTakesEffectAtItsOwnTimeWhereTheFmuCanStop) {
    for (const Kind& kind : flexibleKinds) {
        Rig rig{pack(kind), "**.step = 500ms\nsim-time-limit = 1s"};
        rig.listen<double>("x").feed(0s, "u", 4.0).feed(250ms, "u", 8.0).feed(500ms, "u", 2.0);
        EXPECT_THAT(rig.play(), ElementsAre("0@0s", "3@500ms", "4@1s"));
    }
}

TEST_F(FmuStepping, AnInputHasItsStartValueUntilAMessageComes) {
    Rig rig{pack(Kind{2}), "**.step = 1s\nsim-time-limit = 2s\n**.u = 3"};
    EXPECT_THAT(rig.listen<double>("x").feed(1s, "u", 1.0).play(), ElementsAre("0@0s", "3@1s", "4@2s"));
}

TEST_F(FmuStepping, AnInputOtherwiseWaitsForTheNextPoint) {
    for (const auto& [kind, line] : {std::pair{Kind{2}, ""},
                                     {Kind{3, "early", variableStep + returnsEarly}, ""},
                                     {flexibleKinds[2], "**.fixedStep = true"}}) {
        Rig rig{pack(kind), fmt::format("**.step = 500ms\nsim-time-limit = 1s\n{}", line)};
        rig.listen<double>("x").feed(0s, "u", 4.0).feed(250ms, "u", 8.0);
        EXPECT_THAT(rig.play(), ElementsAre("0@0s", "2@500ms", "6@1s"));
    }
}

TEST_F(FmuStepping, AnAnswerToAnOutputCountsFromThatInstant) {
    for (const Kind& kind : {Kind{2}, Kind{3, "early", returnsEarly}, flexibleKinds[2]}) {
        Rig rig{pack(kind), "**.step = 1s\nsim-time-limit = 3s\n**.x = 1m"};
        tw::Module::connect(rig.fmu.output<double>("x"), rig.fmu.input<double>("u"));
        EXPECT_THAT(rig.listen<double>("x").play(), ElementsAre("1@0s", "2@1s", "4@2s", "8@3s"));
    }
}

TEST_F(FmuStepping, ADiscreteInputIsAnEvent) {
    for (const Kind& kind : {flexibleKinds[1], flexibleKinds[2]}) {
        EXPECT_THAT(
            Rig(pack(kind), "**.step = 1s\nsim-time-limit = 2s").listen<int>("twice").feed(123ms, "n", 21).play(),
            ElementsAre("0@0s", "42@123ms"));
    }
}

TEST_F(FmuStepping, ATunableParameterChangesDuringTheRun) {
    for (const Kind& kind : flexibleKinds) {
        Rig rig{pack(kind), "**.step = 1s\nsim-time-limit = 1s\n**.fmu.drive.k = 36kmph\n**.k.change-at = 250ms: 2mps"};
        EXPECT_THAT(rig.listen<double>("x").play(), ElementsAre("0@0s", "4@1s"));
    }
}

TEST_F(FmuStepping, TheFmuStartsWhenTheRunDoes) {
    Rig rig{pack(Kind{}), "**.step = 2s\nsim-start-time = 5s\nsim-time-limit = 2s"};
    EXPECT_THAT(rig.listen<double>("time").play(), ElementsAre("5@5s", "7@7s"));
}

TEST_F(FmuStepping, TheFmuMayEndTheRunAfterItsLastOutputs) {
    for (const Kind& kind : flexibleKinds) {
        Rig rig{pack(kind), "**.step = 1s\n**.endAt = 2s"};
        EXPECT_EQ(rig.listen<double>("time").sim.run(), tw::StopReason::Ended);
        EXPECT_THAT(rig.play(), ElementsAre("0@0s", "1@1s", "2@2s"));
    }
}

TEST_F(FmuStepping, ARestoredRunEqualsTheUnbrokenOne) {
    for (const Kind& kind : flexibleKinds) {
        const std::string file = pack(kind);
        const auto prepare = [](Rig& rig) -> Rig& { return rig.listen<double>("x").listen<int>("seconds"); };
        const std::string lines = "**.step = 0.3s\nsim-time-limit = 3s";
        for (const auto time : {0ms, 600ms, 950ms, 1000ms}) {
            Rig whole{file, lines};
            prepare(whole).feed(100ms, "u", 1.0).feed(970ms, "u", 3.0).sim.runUntil(time);
            const tw::Snapshot snapshot = whole.sim.save();
            whole.trace.clear();
            Rig restored{file, lines};
            prepare(restored).sim.restore(snapshot);
            EXPECT_EQ(restored.play(), whole.play());
            EXPECT_THAT(restored.trace, testing::Contains("3@3s"));
        }
    }
}

TEST_F(FmuStepping, ARestoredRunMayGoOnForLonger) {
    for (const Kind& kind : flexibleKinds) {
        const std::string file = pack(kind);
        const std::string state = folder / "probe.state";
        Rig{file,
            fmt::format("**.step = 0.3s\nsim-time-limit = 0.9s\ncheckpoint-at = 0.9s\ncheckpoint-file = \"{}\"", state)}
            .listen<int>("seconds")
            .play();
        Rig longer{file, "**.step = 0.3s\nsim-time-limit = 2s"};
        longer.listen<int>("seconds").sim.restore(state);
        EXPECT_THAT(longer.play(), testing::ElementsAre(testing::StartsWith("1@1"), "2@2s"));
    }
}

TEST_F(FmuStepping, AnFmuThatCannotSaveItsStateRefusesACheckpoint) {
    Rig rig{pack(Kind{}), "**.step = 1s"};
    EXPECT_THAT(errorOf([&] { rig.sim.save(); }), mentions("Bench.fmu", "cannot serialise its state"));
}

TEST_F(FmuStepping, InstancesAreIndependentUnderEveryScheduler) {
    const std::string file = pack(flexibleKinds[2]);
    for (const char* scheduler :
         {"SequentialScheduler", "LockStepScheduler", "RealTimeScheduler\nrealtimescheduler-scaling = 1e4",
          "ParallelScheduler\n*.other.partition-id = 1\n**.partition-id = 0"}) {
        Rig rig{file, fmt::format("**.step = 1s\nsim-time-limit = 2s\n*.fmu.x = 7m\nscheduler-class = {}", scheduler)};
        auto& other = rig.bench.add<tw::Fmu>("other", tw::Assign{"drive.k", 4});
        tw::Module::connect(other.output<double>("x"), rig.fmu.input<double>("u"), 250ms);
        EXPECT_THAT(rig.listen<double>("x").play(), ElementsAre("7@0s", "7@1s", "10@2s")) << scheduler;
    }
}

}  // namespace
}  // namespace probe
