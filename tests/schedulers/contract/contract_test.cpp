// What holds under every scheduler.

#include "every_scheduler.h"
#include "package/project/counting.cpp"  // NOLINT(bugprone-suspicious-include): it is written for use outside the tree

#include <climits>

namespace {

using tw::StopReason;

class AnyScheduler : public SchedulerContract {
protected:
    /// The scripts share their trace, so all live in one partition, which is not the first. The others must keep in
    /// step.
    Stage& open(const std::string& iniLines = {}) {
        const int last = GetParam().partitions - 1;
        stage_.emplace(fmt::format("{}{}\nScript.partition-id = {}", chooseScheduler(), iniLines, last));
        skipWaits(stage_->sim);
        return *stage_;
    }

private:
    void endRuns() override { stage_.reset(); }
    void TearDown() override {
        EXPECT_EQ(stage_->sim.getPartitionCount(), GetParam().partitions);
        SchedulerContract::TearDown();
    }

    std::optional<Stage> stage_;
};

TEST_P(AnyScheduler, RunsEventsInOrderAndThenFallsIdle) {
    auto& [trace, sim, script] = open();
    script.noteAt(2s, "c");
    script.noteAt(1s, "b");
    script.noteAt(1s, "a", tw::Priority{-1});
    EXPECT_EQ(sim.run(), StopReason::Idle);
    EXPECT_THAT(trace, ElementsAre("a@1s", "b@1s", "c@2s"));
    EXPECT_EQ(sim.getTime(), tw::SimTime{2s});
}

TEST_P(AnyScheduler, RunsEverythingAtTheTimeLimitAndNothingAfter) {
    auto& [trace, sim, script] = open("sim-time-limit = 10s");
    script.noteAt(10s, "a");
    script.noteAt(10s, "c", tw::Priority{INT_MAX});
    script.noteAt(10s, "b");
    script.noteAt(10s + tw::Duration::fromTicks(1), "late");
    EXPECT_EQ(sim.run(), StopReason::Limit);
    EXPECT_THAT(trace, ElementsAre("a@10s", "b@10s", "c@10s"));
    EXPECT_EQ(sim.getEventNumber(), 3U);
}

TEST_P(AnyScheduler, LeavesTheTimeAtATargetOrLimitThatNoEventIsNear) {
    auto& [trace, sim, script] = open("sim-time-limit = 10s");
    script.noteAt(3s, "due", tw::Priority{INT_MAX});
    EXPECT_EQ(sim.runUntil(tw::SimTime{2s}), StopReason::Reached);
    EXPECT_EQ(sim.getTime(), tw::SimTime{2s});
    EXPECT_EQ(sim.runUntil(tw::SimTime{3s}), StopReason::Reached);
    EXPECT_THAT(trace, ElementsAre("due@3s"));
    EXPECT_EQ(sim.run(), StopReason::Limit);
    EXPECT_EQ(sim.getTime(), tw::SimTime{10s});
    EXPECT_EQ(sim.getEventNumber(), 1U);
}

TEST_P(AnyScheduler, DropsAndFreesTheEventsOfADeletedModule) {
    Stage& stage = open();
    Script& b = stage.addScript("b");
    const auto token = std::make_shared<int>();
    b.at(10s, [token] { ADD_FAILURE(); });
    stage.script.at(7s, [&] { b.deleteModule(); });
    stage.script.noteAt(11s, "after");
    EXPECT_THAT(stage.play(), ElementsAre("after@11s"));
    EXPECT_EQ(stage.sim.getEventNumber(), 2U);
    EXPECT_EQ(token.use_count(), 1);
}

TEST_P(AnyScheduler, NeverSeesACancelledOrMovedEntry) {
    Stage& stage = open();
    stage.addScript("cancelled").timer.scheduleAfter(1s);
    stage.sim.find<Script>("Script.cancelled").timer.cancel();
    stage.script.timer.scheduleAfter(2s);
    stage.script.timer.scheduleAfter(4s);
    stage.sim.initialize();
    EXPECT_EQ(stage.script.getPartition().getScheduler().guessNextEvent()->getArrivalTime(), tw::SimTime{4s});
    EXPECT_THAT(stage.play(), ElementsAre("timer@4s"));
}

TEST_P(AnyScheduler, TakePutBackTakeEqualsOneTake) {
    Stage& stage = open();
    stage.script.at(2s, [&] {
        tw::Scheduler& scheduler = *stage.sim.getScheduler();
        tw::Event* taken = scheduler.takeNextEvent();
        scheduler.putBackEvent(taken);
        EXPECT_EQ(scheduler.takeNextEvent(), taken);
        stage.script.noteAt(2s, "earlier", tw::Priority{-1});
        scheduler.putBackEvent(taken);
    });
    stage.script.noteAt(2s, "a");
    stage.script.noteAt(2s, "b");
    EXPECT_THAT(stage.play(), ElementsAre("earlier@2s", "a@2s", "b@2s"));
}

TEST_P(AnyScheduler, KeepsPeriodicEventsOfOnePhaseInTheirFirstOrder) {
    Stage& stage = open("sim-time-limit = 10s");
    Script& a = stage.addScript("a");
    Script& b = stage.addScript("b");
    Script::connect(a.out, b.in);
    tw::Timer first{&a, [&a] {
                        a.note("A");
                        a.out.send("sent");
                    }};
    first.schedulePeriodic(10ms, 10ms);
    b.timer.schedulePeriodic(10ms, 10ms);
    Trace expected;
    for (int period = 1; period <= 1000; ++period) {
        for (const char* what : {"A", "timer", "sent"}) {
            expected.push_back(fmt::format("{}@{}", what, tw::Duration{10ms} * period));
        }
    }
    EXPECT_EQ(stage.play(), expected);
}

TEST_P(AnyScheduler, HaltsBetweenTwoEventsAndResumes) {
    Stage& stage = open();
    stage.script.at(1s, [&] { stage.sim.halt(); });
    stage.script.noteAt(1s, "pending");
    EXPECT_EQ(stage.sim.run(), StopReason::Halted);
    // Partitions stop where they next meet.
    EXPECT_TRUE(stage.trace.empty() || GetParam().partitions > 1);
    EXPECT_THAT(stage.play(), ElementsAre("pending@1s"));
}

TEST_P(AnyScheduler, ReportsAnErrorWithItsPlace) {
    Stage& stage = open();
    Script& node = stage.addScript("node");
    node.at(2s, [&] { node.noteAt(1s, "past"); });
    EXPECT_THAT(errorOf([&] { stage.sim.run(); }), mentions("into the past", "Script.node", "t=2s, event #1"));
}

INSTANTIATE_TEST_SUITE_P(Every, AnyScheduler, everyScheduler(), testing::PrintToStringParamName());

/// Notes the kernel's calls in a text that outlives it.
class Spy : public tw::SequentialScheduler {
public:
    static void attach(tw::Simulation& sim, std::string& calls) {
        dynamic_cast<Spy&>(*sim.getScheduler()).calls_ = &calls;
    }

private:
    void startRun() override { *calls_ += "start "; }
    void executionResumed() override { *calls_ += "resume "; }
    void endRun() override { *calls_ += "end"; }
    tw::Event* takeNextEvent() override {
        *calls_ += "take ";
        return SequentialScheduler::takeNextEvent();
    }

    std::string* calls_ = nullptr;
};
TICKWORK_REGISTER_CLASS(Spy);

std::string spyOn(void (*drive)(Stage&)) {
    std::string calls;
    {
        Stage stage{"scheduler-class = Spy"};
        Spy::attach(stage.sim, calls);
        drive(stage);
    }
    return calls;
}

TEST(SchedulerCalls, ResumeComesFirstAtEveryRunAndAfterAHalt) {
    const std::string calls = spyOn([](Stage& stage) {
        stage.script.timer.schedulePeriodic(1s, 1s);
        stage.sim.step();
        stage.sim.runUntil(1s);
        stage.sim.halt();
        stage.sim.step();
        stage.sim.step();
        stage.script.timer.cancel();
        stage.sim.run();
        stage.sim.finish();
    });
    EXPECT_EQ(calls, "start resume take take take resume take resume take end");
}

TEST(SchedulerCalls, StartAndEndAlwaysPair) {
    EXPECT_EQ(spyOn([](Stage& /*stage*/) {}), "");
    EXPECT_EQ(spyOn([](Stage& stage) { stage.sim.finish(); }), "");
    EXPECT_EQ(spyOn([](Stage& stage) { stage.sim.initialize(); }), "start end");
    const auto fail = [](Stage& stage) {
        stage.script.at(1s, [] { throw std::runtime_error("failed"); });
        EXPECT_THROW(stage.sim.run(), tw::Error);
        stage.sim.finish();
    };
    EXPECT_EQ(spyOn(fail), "start resume take end");
}

/// Gives the second event before the first.
class Hasty : public tw::SequentialScheduler {
    tw::Event* takeNextEvent() override {
        tw::Event* first = SequentialScheduler::takeNextEvent();
        tw::Event* second = SequentialScheduler::takeNextEvent();
        if (second == nullptr) return first;
        putBackEvent(first);
        return second;
    }
};
TICKWORK_REGISTER_CLASS(Hasty);

TEST(SchedulerCalls, AnEventThatWouldTakeTimeBackwardsIsRefused) {
    Stage stage{"scheduler-class = Hasty"};
    stage.script.noteAt(1s, "first");
    stage.script.noteAt(2s, "second");
    EXPECT_THAT(errorOf([&] { stage.sim.run(); }), mentions("Hasty", "t=1s", "backwards"));
    EXPECT_THAT(stage.trace, ElementsAre("second@2s"));
}

}  // namespace
