// Stepping, the limits, and the ways in which a run ends.

#include "support/kernel_test.h"

#include <climits>

namespace {

using Stepping = support::StageTest;
using tw::StopReason;

TEST_F(Stepping, StepRunsOneEventAndStepTimeOneInstant) {
    script.noteAt(1s, "a");
    script.at(1s, [&] { script.noteAt(1s, "b", tw::Priority{INT_MAX}); });
    script.noteAt(2s, "c");
    EXPECT_EQ(sim.step(), StopReason::Reached);
    EXPECT_THAT(trace, ElementsAre("a@1s"));
    EXPECT_EQ(sim.stepTime(), StopReason::Reached);
    EXPECT_THAT(trace, ElementsAre("a@1s", "b@1s"));
    EXPECT_EQ(sim.getNextEventTime(), tw::SimTime{2s});
    EXPECT_EQ(sim.stepTime(), StopReason::Reached);
    EXPECT_EQ(sim.step(), StopReason::Idle);
    EXPECT_EQ(sim.stepTime(), StopReason::Idle);
    EXPECT_EQ(sim.getTime(), tw::SimTime{2s});
    EXPECT_EQ(sim.getEventNumber(), 4U);
}

TEST_F(Stepping, RunUntilTakesATimeOrADelayButNotThePast) {
    EXPECT_EQ(sim.runUntil(tw::SimTime{2s}), StopReason::Reached);
    EXPECT_EQ(sim.runUntil(3s), StopReason::Reached);
    EXPECT_EQ(sim.getTime(), tw::SimTime{5s});
    EXPECT_THAT(errorOf([&] { sim.runUntil(tw::SimTime{4s}); }), mentions("t=4s", "t=5s"));
    EXPECT_EQ(sim.runUntil(tw::SimTime::never()), StopReason::Idle);
}

TEST_F(Stepping, GoesOnAfterAnIdleReturn) {
    EXPECT_EQ(sim.run(), StopReason::Idle);
    script.noteAt(1s, "more");
    EXPECT_THAT(play(), ElementsAre("more@1s"));
}

TEST_F(Stepping, ATargetThatAHaltCutShortIsForgotten) {
    script.at(1s, [&] { sim.halt(); });
    script.noteAt(9s, "later");
    EXPECT_EQ(sim.runUntil(5s), StopReason::Halted);
    EXPECT_EQ(sim.getTime(), tw::SimTime{1s});
    EXPECT_THAT(play(), ElementsAre("later@9s"));
}

TEST_F(Stepping, AHandlerCannotStep) {
    EXPECT_THAT(errorInHandler([&] { sim.step(); }), mentions("running already"));
}

TEST_F(Stepping, NothingRunsAfterFinish) {
    sim.run();
    sim.finish();
    EXPECT_THAT(errorOf([&] { sim.run(); }), mentions("has finished"));
    EXPECT_THAT(errorOf([&] { sim.build<Script>(trace); }), mentions("one network"));
}

TEST_F(Stepping, EndSimulationSkipsTheRestOfTheHandlerAndOfTheRun) {
    script.at(1s, [&] {
        try {
            script.endSimulation();
        } catch (const std::exception&) {
            script.note("caught");
        }
    });
    script.noteAt(1s, "next");
    EXPECT_EQ(sim.run(), StopReason::Ended);
    EXPECT_EQ(sim.step(), StopReason::Ended);
    sim.finish();
    EXPECT_THAT(trace, IsEmpty());
    EXPECT_FALSE(sim.getResults().isPartial());
}

TEST_F(Stepping, AnErrorAmongManyPendingMessagesIsReportedOnceAndKeepsTheResults) {
    for (int i = 0; i < 10'000; ++i) script.noteAt(2s, std::string(40, 'x'));
    script.recordScalar("early", 7);
    EXPECT_EQ(errorInHandler([] { throw std::logic_error("broken"); }), "broken (in module Script, at t=1s, event #1)");
    EXPECT_TRUE(sim.hasFailed());
    EXPECT_THAT(errorOf([&] { sim.step(); }), mentions("has failed", "broken"));
    sim.finish();
    EXPECT_TRUE(sim.getResults().isPartial());
    EXPECT_EQ(sim.getResults().getScalar("Script", "early"), 7);
}

TEST_F(Stepping, AnExceptionOfAnyTypeIsNestedInAnError) {
    script.at(1s, [] { throw 42; });
    try {
        sim.run();
        FAIL();
    } catch (const tw::Error& error) {
        EXPECT_THAT(error.what(), mentions("type int", "in module Script"));
        EXPECT_THROW(std::rethrow_if_nested(error), int);
    }
}

TEST(TimeLimit, CountsFromTheStartTimeAsDoesTheWarmUp) {
    Stage stage{"sim-start-time = -5s\nsim-time-limit = 3s\nwarmup-period = 1s"};
    EXPECT_EQ(stage.script.simTime(), tw::SimTime{-5s});
    EXPECT_EQ(stage.sim.getWarmupEnd(), tw::SimTime{-4s});
    stage.script.timer.schedulePeriodic(0s, 1500ms);
    EXPECT_THAT(stage.play(), ElementsAre("timer@-5s", "timer@-3.5s", "timer@-2s"));
}

TEST(TimeLimit, OfZeroRunsTheFirstInstant) {
    Stage stage{"sim-time-limit = 0s"};
    stage.script.timer.schedulePeriodic(0s, 1s);
    EXPECT_THAT(stage.play(), ElementsAre("timer@0s"));
}

TEST(TimeLimit, HoldsAgainstEverySteppingCall) {
    Stage stage{"sim-time-limit = 2s"};
    stage.script.noteAt(3s, "late");
    EXPECT_EQ(stage.sim.runUntil(5s), StopReason::Limit);
    EXPECT_EQ(stage.sim.step(), StopReason::Limit);
    EXPECT_EQ(stage.sim.stepTime(), StopReason::Limit);
    EXPECT_EQ(stage.sim.getNextEventTime(), std::nullopt);
    EXPECT_THAT(stage.play(), IsEmpty());
    EXPECT_EQ(stage.sim.getTime(), tw::SimTime{2s});
}

TEST(TimeLimit, WithABadValueNamesTheLine) {
    for (const char* line : {"sim-time-limit = 10", "sim-time-limit = 10m", "warmup-period = -1s",
                             "sim-start-time = 1e25s", "cpu-time-limit = soon"}) {
        EXPECT_THAT(errorOf([&] { Stage{line}; }), mentions(":2", line));
    }
}

TEST(LimitThreads, StopAnEndlessRunEvenAtOneInstant) {
    for (const auto& [option, description] : {std::pair{"cpu-time-limit", "CPU"}, {"real-time-limit", "wall"}}) {
        Stage stage{fmt::format("{} = 20ms", option)};
        std::function<void()> again = [&] { stage.script.at(1s, again); };
        again();
        EXPECT_EQ(stage.sim.run(), StopReason::Limit);
        EXPECT_THAT(std::string{stage.sim.describeStop()}, mentions(description));
        EXPECT_EQ(stage.sim.getTime(), tw::SimTime{1s});
        stage.sim.finish();
        EXPECT_FALSE(stage.sim.hasFailed());
    }
}

}  // namespace
