#include <sched.h>

#include <thread>

#include "support/errors.h"
#include "support/fake_clock.h"
#include "support/script.h"
#include "support/socket_pair.h"

namespace {

using namespace std::chrono_literals;
using namespace tickwork;
using support::errorOf;
using support::mentions;
using support::Trace;
using Walls = std::vector<std::chrono::nanoseconds>;

struct Live : support::Stage {
    explicit Live(const std::string& lines = {}) : Stage("scheduler-class = RealTimeScheduler\n" + lines) {}

    /// Events that note the wall time, and then take that long.
    void work(std::initializer_list<Duration> times, std::chrono::nanoseconds each = {}) {
        for (const Duration time : times) {
            script.at(time, [this, each] {
                walls.push_back(clock.elapsed());
                clock.advance(each);
            });
        }
    }
    double scalar(std::string_view name) { return sim.getResults().getScalar("Script", name); }

    support::FakeClock& clock = support::FakeClock::install(sim);
    RealTimeScheduler& scheduler = dynamic_cast<RealTimeScheduler&>(*sim.getScheduler());
    SchedulerHandle handle = sim.getHandle();
    Walls walls;
};

TEST(RealTime, ScalesWithoutDrift) {
    Live live{"realtimescheduler-scaling = 3\nsim-start-time = -1s\nsim-time-limit = 3000s"};
    live.script.timer.schedulePeriodic(1s, 1s);
    EXPECT_EQ(live.sim.run(), StopReason::Limit);
    EXPECT_EQ(live.clock.elapsed(), 1000s);
    EXPECT_EQ(live.scheduler.getWallTime(SimTime{1s}).time_since_epoch(), 666666667ns);
    EXPECT_EQ(live.scheduler.getLateness().getCount(), 3000U);
    EXPECT_THAT(live.scheduler.str(), mentions("scaling 3"));
}

TEST(RealTime, InitialisationIsNotLagAndSteppingKeepsOneBase) {
    Live live;
    live.work({200ms, 300ms, 400ms}, 50ms);
    live.sim.initialize();
    live.clock.advance(2s);
    while (live.sim.step() == StopReason::Reached) live.clock.advance(10ms);
    EXPECT_EQ(live.walls, (Walls{2200ms, 2300ms, 2400ms}));
    EXPECT_EQ(live.scheduler.getLateness().getMax(), 0s);
}

TEST(RealTime, APauseMovesNoTime) {
    for (const bool steps : {false, true}) {
        Live live;
        live.work({10s});
        live.clock.at(1s, [&] { live.handle.halt(); });
        EXPECT_EQ(live.sim.run(), StopReason::Halted);
        live.clock.advance(3s);
        EXPECT_EQ(live.sim.getNextEventTime(), SimTime{10s});
        EXPECT_EQ(live.handle.time(), SimTime{1s});
        steps ? live.sim.step() : live.sim.run();
        EXPECT_EQ(live.walls, Walls{13s});
    }
}

TEST(RealTime, LookingAtAHaltedRunDoesNotResumeIt) {
    Live live{"realtimescheduler-on-lag = stop"};
    Query<void, int> state{&live.script, "state", [] { return 7; }};
    live.work({2s});
    live.clock.at(1s, [&] { live.handle.halt(); });
    live.sim.run();
    for (int i = 0; i < 2; ++i) {
        live.clock.advance(5s);
        EXPECT_EQ(live.sim.processQuery(state), 7);
        live.sim.processEvent(live.script.in, "poke");
    }
    live.clock.advance(5s);
    live.sim.runUntil(5s);
    EXPECT_EQ(live.walls, Walls{17s});
    EXPECT_EQ(live.scheduler.getLateness().getCount(), 1U);
}

TEST(RealTime, RunsFlatOutUpToItsStartAndCountsOnlyTheRest) {
    Live live{"realtimescheduler-start-at = 100s\nrealtimescheduler-on-lag = stop\nrealtimescheduler-scaling = 2"};
    live.work({0s, 1s, 99s}, 3s);
    live.work({102s, 104s});
    live.clock.at(9500ms, [&] { live.handle.inject(live.script.in, "x"); });
    EXPECT_EQ(live.play(), Trace{"x@101s"});
    EXPECT_EQ(live.walls, (Walls{0s, 3s, 6s, 10s, 11s}));
    EXPECT_EQ(live.scheduler.getLateness().getCount(), 3U);
    EXPECT_THAT(live.scheduler.str(), mentions("from t=100s"));
}

TEST(RealTime, AFastForwardByScalingIsNotLateness) {
    Live live{"realtimescheduler-on-lag = stop"};
    live.work({1s, 2s, 3s}, 1s);
    live.work({6s});
    live.scheduler.setScaling(1e9);
    live.sim.runUntil(5s);
    live.scheduler.setScaling(1);
    live.sim.run();
    EXPECT_EQ(live.walls.back(), 4s + 1ns);
    EXPECT_EQ(live.scheduler.getLateness().getCount(), 1U);
}

TEST(RealTime, AClockMayHaveAnyEpochAndRate) {
    struct Station : WallClock {
        TimePoint now() const override {
            ++readings;
            return TimePoint{epoch + (std::chrono::steady_clock::now() - start) * rate};
        }
        TimePoint start = std::chrono::steady_clock::now();
        std::chrono::nanoseconds epoch{};
        int rate = 1;
        mutable int readings = 0;
    };
    for (const auto& [hours, rate] : {std::pair{1'000'000, 1}, std::pair{-1'500'000, 1}, std::pair{0, 100'000}}) {
        support::Stage stage{"scheduler-class = RealTimeScheduler\nrealtimescheduler-wait = sleep"};
        const auto station = std::make_shared<Station>();
        station->epoch = std::chrono::hours{hours};
        station->rate = rate;
        dynamic_cast<RealTimeScheduler&>(*stage.sim.getScheduler()).setClock(station);
        stage.sim.runUntil(30ms * rate);
        EXPECT_LT(station->readings, 100);
        EXPECT_GE(station->now().time_since_epoch() - station->epoch, 30ms * rate);
    }
}

TEST(RealTime, CatchesUpOrSlipsAndReportsIt) {
    for (const auto& [policy, last] : {std::pair{"catch-up", 400ms}, std::pair{"slip", 440ms}}) {
        Live live{fmt::format("realtimescheduler-on-lag = {}", policy)};
        live.work({100ms, 110ms, 400ms}, 50ms);
        live.sim.run();
        live.sim.finish();
        EXPECT_EQ(live.walls, (Walls{100ms, 150ms, last}));
        EXPECT_EQ(live.scalar("lateness:late"), 1);
        EXPECT_EQ(live.scalar("lateness:median"), 0);
        EXPECT_EQ(live.scalar("lateness:p99"), 0.04);
        EXPECT_THAT(live.scheduler.getSummary(), mentions("maximum 40ms", "1 of 3"));
    }
}

TEST(RealTime, StopsPastTheTolerance) {
    Live strict{"realtimescheduler-on-lag = stop\nrealtimescheduler-lag-tolerance = 0s"};
    strict.work({100ms, 250ms, 400ms, 450ms, 650ms}, 100ms);
    EXPECT_THAT(errorOf([&] { strict.sim.run(); }), mentions("t=0.45s", "50ms behind"));
    Live lenient{"realtimescheduler-on-lag = stop\nrealtimescheduler-lag-tolerance = 100ms"};
    lenient.work({100ms, 350ms, 500ms, 800ms, 850ms, 1250ms}, 200ms);
    EXPECT_THAT(errorOf([&] { lenient.sim.run(); }), mentions("t=0.85s", "150ms behind", "tolerance is 100ms"));
    EXPECT_EQ(lenient.scalar("lateness:max"), 0.15);
}

TEST(RealTime, InputEndsTheWaitAndIsStampedWithTheWallClock) {
    Live live;
    live.clock.at(100ms, [&] { live.handle.inject(live.script.in, "a"); });
    live.clock.at(150ms, [&] { live.handle.scheduleEvent(SimTime{250ms}, live.script.in, "b"); });
    live.clock.at(300ms, [&] { live.handle.scheduleEvent(50ms, live.script.in, "c"); });
    live.clock.at(450ms, [&] { live.handle.halt(); });
    EXPECT_EQ(live.sim.runUntil(1s), StopReason::Halted);
    EXPECT_EQ(live.trace, (Trace{"a@100ms", "b@250ms", "c@350ms"}));
    EXPECT_EQ(live.sim.getTime(), SimTime{450ms});
    EXPECT_EQ(live.scheduler.getLateness().getCount(), 3U);
}

TEST(RealTime, WaitsWhenIdleOrForCenturies) {
    for (const bool isIdle : {true, false}) {
        Live live{fmt::format("realtimescheduler-wait-when-idle = {}", isIdle)};
        if (!isIdle) live.script.noteAt(std::chrono::years{1000}, "far");
        live.clock.at(200ms, [&] { live.handle.inject(live.script.in, "x"); });
        live.clock.at(400ms, [&] { live.handle.halt(); });
        EXPECT_EQ(live.play(), Trace{"x@200ms"});
        EXPECT_EQ(live.sim.getTime(), SimTime{400ms});
    }
}

TEST(RealTime, ADescriptorNeitherDelaysATimerNorWaitsForOne) {
    const support::SocketPair sockets;
    Live live{"sim-time-limit = 61s"};
    live.script.add<support::Bridge>("bridge", sockets.getModelEnd(), live.script.in);
    live.work({3ms, 60s});
    live.clock.at(50ms, [&] { sockets.send("x"); });
    EXPECT_EQ(live.play(), Trace{"x@50ms"});
    EXPECT_EQ(live.walls, (Walls{3ms, 60s}));
    EXPECT_LE(live.clock.sleeps, 8);
}

TEST(RealTime, ServesInputWhileItLags) {
    const support::SocketPair sockets{SOCK_DGRAM};
    Live live{"sim-time-limit = 120ms"};
    live.script.add<support::Bridge>("bridge", sockets.getModelEnd(), live.script.in);
    for (int i = 1; i <= 100; ++i) live.work({1ms * i}, 5ms);
    for (int i = 1; i <= 4; ++i) live.clock.at(10ms * i, [&] { sockets.send("x"); });
    live.sim.runUntil(99ms);
    EXPECT_EQ(live.trace.size(), 4U);
    EXPECT_GT(live.scheduler.getLateness().getCountPastTolerance(), 90U);
}

TEST(RealTime, ScalingChangesFromAHandlerAndDuringAWait) {
    Live live;
    live.script.at(1s, [&] { live.scheduler.setScaling(2); });
    live.clock.at(3s, [&] { live.scheduler.setScaling(0.5); });
    live.work({3s, 6s});
    live.sim.run();
    EXPECT_EQ(live.walls, (Walls{2s, 5s}));
}

TEST(RealTime, TheSpinMarginFollowsTheWakeUps) {
    Live live{"sim-time-limit = 3s"};
    live.clock.oversleep = 40us;
    live.script.timer.schedulePeriodic(1ms, 1ms);
    live.sim.runUntil(2s);
    live.clock.spun = {};
    live.sim.run();
    EXPECT_EQ(live.scheduler.getLateness().getMax(), 0s);
    EXPECT_LT(live.clock.spun, 1000 * 15us);
}

TEST(RealTime, AnEventThatIsPutBackCountsOnce) {
    Live live;
    live.work({1s});
    live.sim.runUntil(1ms);
    live.scheduler.putBackEvent(live.scheduler.takeNextEvent());
    live.sim.run();
    EXPECT_EQ(live.scheduler.getLateness().getCount(), 1U);
}

TEST(RealTime, RefusesBadOptions) {
    for (const char* line :
         {"scaling = -1", "on-lag = skip", "wait = nap", "lag-tolerance = -1s", "cpu = 99999", "priority = 100"}) {
        EXPECT_THAT(errorOf([&] { Live{fmt::format("realtimescheduler-{}", line)}.sim.run(); }), mentions(line));
    }
}

TEST(RealTime, PinsItsThreadForTheRunOnly) {
    const auto countCpus = [] {
        cpu_set_t cpus{};
        sched_getaffinity(0, sizeof cpus, &cpus);
        return CPU_COUNT(&cpus);
    };
    const int before = countCpus();
    Live live{fmt::format("realtimescheduler-cpu = {}", sched_getcpu())};
    live.script.at(1s, [&] { EXPECT_EQ(countCpus(), 1); });
    live.sim.run();
    live.sim.finish();
    EXPECT_EQ(countCpus(), before);
}

TEST(Lateness, PercentilesAreWithinTwoPercent) {
    Lateness lateness;
    for (int i = 1; i <= 10000; ++i) lateness.add(1us * i, false);
    EXPECT_NEAR(Duration{lateness.getPercentile(50)} / 5ms, 1, 0.02);
    EXPECT_NEAR(Duration{lateness.getPercentile(99)} / 9900us, 1, 0.02);
}

TEST(RealTimeThreads, InputAndHaltsEndEveryKindOfWaitOnTheRealClock) {
    for (const char* mode : {"adaptive", "sleep", "spin"}) {
        support::Stage stage{fmt::format("scheduler-class = RealTimeScheduler\nrealtimescheduler-wait = {}", mode)};
        const Collector<std::string> echoes{stage.script.out};
        Input<std::string> echo{&stage.script, "echo",
                                [&stage](const std::string& text) { stage.script.out.send(text); }};
        stage.script.noteAt(1h, "far");
        const SchedulerHandle handle = stage.sim.getHandle();
        const std::jthread other{[&] {
            for (const char* text : {"1", "2"}) handle.inject(echo, text);
            handle.scheduleEvent(2ms, echo, "3");
            for (const char* text : {"1", "2", "3"}) EXPECT_EQ(echoes.read(), text);
            handle.halt();
        }};
        EXPECT_EQ(stage.sim.run(), StopReason::Halted);
        EXPECT_EQ(stage.trace, Trace{});
    }
}

}  // namespace
