#include <future>
#include <thread>

#include "support/kernel_test.h"
#include "support/recording_test.h"

namespace {

using Log = std::vector<std::string>;
using tw::SchedulingCode;
using tw::SimTime;
using tw::StopReason;

const std::string lockStep = "scheduler-class = LockStepScheduler\n";

/// Ticks every 10 ms, and notes each tick and message with its time.
class Plant : public tw::Module {
public:
    tw::Input<std::string> in{this, "in", &Plant::note};
    tw::Timer tick{this, "tick", [this] { note("tick"); }};
    Log log;
    std::function<void(const std::string&)> react = [](const std::string& /*text*/) {};

private:
    bool isParallelSafe() const override { return true; }
    void initialize() override { tick.schedulePeriodic(10ms, 10ms); }
    void note(const std::string& text) {
        log.push_back(fmt::format("{} {}", (simTime() - SimTime{}) / 1ms, text));
        react(text);
    }

    TICKWORK_STATE(log)
};

struct Rig {
    explicit Rig(const std::string& lines = lockStep) : sim(ini(lines)) {}

    tw::TimeHold hold(std::string name) { return sim.getHandle().holdTime(std::move(name)); }
    std::future<StopReason> runOnThread() {
        return std::async(std::launch::async, [this] { return sim.run(); });
    }

    tw::Simulation sim;
    Plant& plant = sim.build<Plant>();
};

TEST(LockStepThreads, TimeStopsAtTheEarliestHold) {
    Rig rig{lockStep + "sim-time-limit = 40ms"};
    tw::TimeHold slow = rig.hold("slow");
    tw::TimeHold fast = rig.hold("fast");
    auto run = rig.runOnThread();
    fast.advanceTo(SimTime{35ms});
    slow.advanceTo(SimTime{20ms});
    EXPECT_TRUE(slow.wait());
    EXPECT_EQ(rig.plant.log, (Log{"10 tick", "20 tick"}));
    EXPECT_FALSE(fast.isReached());

    slow.release();
    EXPECT_TRUE(fast.wait());
    EXPECT_EQ(rig.sim.getHandle().time(), 35ms);
    fast.advanceTo(SimTime{1s});
    EXPECT_FALSE(fast.wait());
    EXPECT_EQ(run.get(), StopReason::Limit);
}

TEST(LockStep, CallsForOneInstantRunInTheOrderOfThePartiesNames) {
    Rig rig;
    tw::TimeHold b = rig.hold("b");
    tw::TimeHold a = rig.hold("a");
    b.getHandle().schedulePeriodicEvent(10ms, 10ms, rig.plant.in, "b series");
    b.getHandle().scheduleEvent(20ms, rig.plant.in, "b once");
    b.advanceTo(SimTime{20ms});
    b.getHandle().inject(rig.plant.in, "b injected");
    b.release();
    a.advanceTo(SimTime{15ms});
    rig.sim.runUntil(SimTime{15ms});
    EXPECT_TRUE(a.wait());
    a.getHandle().scheduleEvent(5ms, rig.plant.in, "a once");
    a.advanceTo(SimTime{20ms});
    a.getHandle().inject(rig.plant.in, "a injected");
    a.release();
    rig.sim.runUntil(SimTime{25ms});
    EXPECT_EQ(rig.plant.log, (Log{"10 tick", "10 b series", "20 tick", "20 a once", "20 b series", "20 b once",
                                  "20 a injected", "20 b injected"}));
}

TEST(LockStepThreads, WaitingRunsAPartysInjectionsWithoutMovingTime) {
    Rig rig{lockStep + "sim-time-limit = 15ms"};
    tw::TimeHold hold = rig.hold("solver");
    auto run = rig.runOnThread();
    hold.advanceTo(SimTime{12ms});
    for (const std::string round : {"one", "two"}) {
        hold.getHandle().inject(rig.plant.in, round);
        EXPECT_TRUE(hold.wait());
        EXPECT_EQ(rig.plant.log.back(), "12 " + round);
    }
    hold.release();
}

TEST(LockStep, APartyCannotReachBackBeforeWhatItHasGranted) {
    Rig rig;
    tw::TimeHold hold = rig.hold("solver");
    const tw::SchedulerHandle own = hold.getHandle();
    hold.advanceTo(SimTime{10ms});
    EXPECT_THAT(errorOf([&] { own.scheduleEvent(SimTime{10ms}, rig.plant.in, ""); }), mentions("party's time t=0.01s"));
    EXPECT_THAT(errorOf([&] { hold.advanceTo(SimTime{9ms}); }), mentions("solver", "t=0.01s"));
    EXPECT_THAT(errorOf([&] { rig.hold("solver"); }), mentions("solver", "already"));
    hold.release();
    EXPECT_EQ(own.tryInject(rig.plant.in, ""), SchedulingCode::Closed);
}

TEST(LockStep, APartysKeysCancel) {
    Rig rig;
    tw::TimeHold hold = rig.hold("solver");
    const tw::EventKey dropped = hold.getHandle().scheduleKeyedEvent(1ms, rig.plant.in, "dropped");
    const tw::EventKey kept = hold.getHandle().scheduleKeyedEvent(2ms, rig.plant.in, "kept");
    const tw::EventKey series = hold.getHandle().scheduleKeyedPeriodicEvent(3ms, 1ms, rig.plant.in, "series");
    EXPECT_TRUE(dropped.cancel());
    hold.release();
    rig.sim.runUntil(4ms);
    EXPECT_FALSE(kept.isPending());
    EXPECT_TRUE(series.cancel());
    rig.sim.runUntil(4ms);
    EXPECT_EQ(rig.plant.log, (Log{"2 kept", "3 series", "4 series"}));
}

TEST(LockStep, APartysCallsCountAgainstTheLimitOfOutsideInput) {
    Rig rig{lockStep + "outside-input-limit = 1"};
    const tw::TimeHold hold = rig.hold("solver");
    hold.getHandle().inject(rig.plant.in, "");
    EXPECT_EQ(hold.getHandle().tryInject(rig.plant.in, ""), SchedulingCode::Full);
}

TEST(LockStep, ARunWithNoEventsEndsAtTheLastGrant) {
    Rig rig;
    rig.sim.initialize();
    rig.plant.tick.cancel();
    rig.hold("solver").advanceTo(SimTime{7s});
    EXPECT_EQ(rig.sim.run(), StopReason::Idle);
    EXPECT_EQ(rig.sim.getTime(), 7s);
}

TEST(LockStep, ASilentPartyFailsTheRunByName) {
    Rig rig{lockStep + "lockstep-timeout = 20ms"};
    tw::TimeHold ahead = rig.hold("ahead");
    tw::TimeHold silent = rig.hold("silent");
    ahead.advanceTo(SimTime{1s});
    silent.advanceTo(SimTime{15ms});
    EXPECT_THAT(errorOf([&] { rig.sim.run(); }), mentions("t=0.015s by 'silent',", "lockstep-timeout"));
    EXPECT_FALSE(ahead.wait());
}

TEST(LockStepThreads, APartyThatDiesFailsTheRunByName) {
    Rig rig;
    auto party = std::async(std::launch::async, [given = rig.hold("solver")]() mutable {
        tw::TimeHold hold = std::move(given);
        hold.advanceTo(SimTime{10ms});
        hold.wait();
        throw std::runtime_error("diverged");
    });
    EXPECT_THAT(errorOf([&] { rig.sim.run(); }), mentions("'solver'", "exception"));
    EXPECT_EQ(rig.sim.getTime(), 10ms);
}

TEST(LockStepThreads, AHaltEndsTheWaitAndAHoldOutlivesItsSimulation) {
    tw::TimeHold hold;
    {
        Rig rig;
        hold = rig.hold("solver");
        auto run = rig.runOnThread();
        hold.wait();
        hold.getHandle().halt();
        EXPECT_EQ(run.get(), StopReason::Halted);
    }
    hold.advanceTo(SimTime{1s});
    EXPECT_FALSE(hold.wait());
}

TEST(LockStep, OtherSchedulersAndCheckpointsRefuseAHold) {
    for (const std::string scheduler : {"Sequential", "RealTime", "Parallel"}) {
        Rig rig{fmt::format("scheduler-class = {}Scheduler\nparsim-num-partitions = 1", scheduler)};
        EXPECT_THAT(errorOf([&] { rig.hold("solver"); }), mentions("solver", "LockStepScheduler"));
    }
    Rig rig;
    const tw::TimeHold hold = rig.hold("solver");
    EXPECT_THAT(errorOf([&] { rig.sim.save(testing::TempDir() + "held.state"); }), mentions("'solver' holds time"));
}

using LockStepReplayThreads = support::RecordingTest;

TEST_F(LockStepReplayThreads, RacingPartiesGiveOneAnswerThatReplaysWithoutThem) {
    const std::string limit = "sim-time-limit = 100ms\n";
    std::set<std::pair<std::string, Log>> answers;
    const auto finish = [&answers](Rig& rig) {
        rig.sim.run();
        rig.sim.finish();
        answers.emplace(*rig.sim.getFingerprint(), rig.plant.log);
    };
    for (unsigned run = 0; run < 20; ++run) {
        Rig rig{settings("LockStepScheduler") + limit};
        std::vector<std::jthread> parties;
        for (unsigned index = 0; index < 3; ++index) {
            const std::string name = std::to_string(index);
            // Which parties wait, and which run ahead, differs from run to run.
            parties.emplace_back([&rig, name, waits = (run >> index & 1) != 0, step = (index + 1) * 2ms,
                                  hold = rig.hold(name)]() mutable {
                for (SimTime time{step}; time <= 100ms; time += step) {
                    EXPECT_EQ(hold.getHandle().tryInject(rig.plant.in, "injected by " + name), SchedulingCode::Ok);
                    hold.getHandle().scheduleEvent(time, rig.plant.in, "scheduled by " + name);
                    hold.advanceTo(time);
                    if (waits) hold.wait();
                }
                hold.release();
            });
        }
        finish(rig);
    }
    for (const std::string& mode : {replaying(), stimulating()}) {
        Rig rig{mode + limit};
        EXPECT_THAT(errorOf([&] { rig.hold("late"); }), mentions("late", "replay"));
        finish(rig);
    }
    ASSERT_EQ(answers.size(), 1U);
    EXPECT_EQ(answers.begin()->second.size(), 10U + 2 * (50 + 25 + 16));
}

TEST_F(LockStepReplayThreads, AModuleHoldsTimeUntilItsWorkerHasAnswered) {
    for (const std::string& mode : {settings("LockStepScheduler"), replaying()}) {
        Rig rig{mode + "sim-time-limit = 20ms"};
        std::vector<std::jthread> workers;
        rig.plant.react = [&](const std::string& text) {
            if (text != "tick" || rig.sim.getTime() != 10ms) return;
            tw::TimeHold hold = rig.hold("worker");
            if (rig.plant.isReplaying()) return;
            EXPECT_THAT(errorOf([&] { hold.wait(); }), mentions("handler cannot wait"));
            workers.emplace_back([&rig, hold = std::move(hold)]() mutable {
                std::this_thread::sleep_for(5ms);
                hold.getHandle().inject(rig.plant.in, "answer");
                hold.release();
            });
        };
        rig.sim.run();
        EXPECT_EQ(rig.plant.log, (Log{"10 tick", "10 answer", "20 tick"}));
        rig.sim.finish();
    }
}

}  // namespace
