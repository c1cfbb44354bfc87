#include "support/kernel_test.h"

#include <limits>

namespace {

using Timers = support::StageTest;

TEST_F(Timers, TellWhetherAndWhenTheyFire) {
    EXPECT_FALSE(script.timer.isScheduled());
    EXPECT_EQ(script.timer.getArrivalTime(), tw::SimTime::never());
    script.timer.cancel();
    script.timer.scheduleAt(tw::SimTime{2s});
    EXPECT_TRUE(script.timer.isScheduled());
    EXPECT_EQ(script.timer.getArrivalTime(), tw::SimTime{2s});
    EXPECT_THAT(play(), ElementsAre("timer@2s"));
    EXPECT_FALSE(script.timer.isScheduled());
}

TEST_F(Timers, FireOnceHoweverOftenTheyAreMoved) {
    for (const int seconds : {5, 9, 7, 3, 4}) script.timer.scheduleAfter(1s * seconds);
    EXPECT_THAT(play(), ElementsAre("timer@4s"));
    EXPECT_EQ(sim.getEventNumber(), 1U);
}

TEST_F(Timers, TakeANewPriorityWhenMoved) {
    script.noteAt(1s, "peer");
    script.timer.scheduleAfter(1s);
    script.timer.scheduleAfter(1s, tw::Priority{-1});
    EXPECT_THAT(play(), ElementsAre("timer@1s", "peer@1s"));
}

TEST_F(Timers, CanBeCancelledAtTheInstantAtWhichTheyAreDue) {
    script.at(1s, [&] { script.timer.cancel(); });
    script.timer.schedulePeriodic(1s, 1s);
    EXPECT_THAT(play(), IsEmpty());
}

TEST_F(Timers, LeaveTheTimeAloneOnceCancelled) {
    script.timer.scheduleAfter(9s);
    script.at(1s, [&] { script.timer.scheduleAt(tw::SimTime::never()); });
    EXPECT_THAT(play(), IsEmpty());
    EXPECT_EQ(sim.getTime(), tw::SimTime{1s});
}

TEST_F(Timers, AreIdleInTheirOwnHandlerUnlessPeriodic) {
    struct Watcher : tw::Module {
        void look() { seen.push_back(timer.getArrivalTime()); }
        tw::Timer timer{this, &Watcher::look};
        std::vector<tw::SimTime> seen;
    };
    auto& watcher = script.add<Watcher>("watcher");
    watcher.timer.scheduleAfter(1s);
    sim.step();
    watcher.timer.schedulePeriodic(tw::SimTime{2s}, 3s);
    sim.step();
    EXPECT_THAT(watcher.seen, ElementsAre(tw::SimTime::never(), tw::SimTime{5s}));
}

TEST_F(Timers, RepeatUntilScheduledAnew) {
    script.timer.schedulePeriodic(500ms, 1s);
    script.at(2s, [&] { script.timer.scheduleAfter(5s); });
    EXPECT_THAT(play(), ElementsAre("timer@500ms", "timer@1.5s", "timer@7s"));
}

TEST_F(Timers, TakeTheirNextPlaceBeforeTheirHandlerRuns) {
    tw::Timer ticker{&script, [this] {
                         script.note("tick");
                         script.scheduleAfter(1s, script.in, "echo");
                     }};
    ticker.schedulePeriodic(1s, 1s);
    sim.runUntil(2s);
    EXPECT_THAT(trace, ElementsAre("tick@1s", "tick@2s", "echo@2s"));
}

TEST_F(Timers, MayBeDestroyedWhileArmedOrInTheirOwnHandler) {
    std::unique_ptr<tw::Timer> timer;
    timer = std::make_unique<tw::Timer>(&script, [this] { script.note("never"); });
    timer->scheduleAfter(1s);
    timer = std::make_unique<tw::Timer>(&script, [this, &timer] {
        script.note("once");
        timer.reset();
    });
    timer->schedulePeriodic(2s, 1s);
    EXPECT_THAT(play(), ElementsAre("once@2s"));
}

TEST_F(Timers, StayAsTheyWereWhenACallIsRefused) {
    script.timer.scheduleAfter(5s);
    sim.runUntil(2s);
    EXPECT_THAT(errorOf([&] { script.timer.scheduleAt(tw::SimTime{1s}); }), mentions("into the past", "t=1s"));
    EXPECT_THAT(errorOf([&] { script.timer.scheduleAfter(-1ms); }), mentions("into the past", "-1ms"));
    EXPECT_THAT(errorOf([&] { script.timer.schedulePeriodic(1s, 0s); }), mentions("period", "above zero"));
    EXPECT_THAT(errorOf([&] { script.timer.schedulePeriodic(-1s, 1s); }), mentions("into the past"));
    EXPECT_THAT(play(), ElementsAre("timer@5s"));
}

TEST(BadDelays, AreRefusedWithTheirCauseAndTheModule) {
    const auto refusal = [](tw::Duration (*delay)()) {
        Stage stage;
        Script& node = stage.addScript("node");
        node.at(1s, [&] { node.timer.scheduleAfter(delay()); });
        return errorOf([&] { stage.sim.run(); });
    };
    using Limits = std::numeric_limits<double>;
    EXPECT_THAT(refusal([] { return tw::Duration::fromSeconds(Limits::infinity()); }),
                mentions("infinity", "never()", "Script.node"));
    EXPECT_THAT(refusal([] { return tw::Duration::fromSeconds(-Limits::infinity()); }),
                mentions("negative infinity", "Script.node"));
    EXPECT_THAT(refusal([] { return tw::Duration::fromSeconds(Limits::quiet_NaN()); }), mentions("NaN", "Script.node"));
    EXPECT_THAT(refusal([] { return tw::Duration::never() - 1s; }), mentions("overflow", "Script.node"));
}

}  // namespace
