#include <thread>

#include "support/errors.h"
#include "support/script.h"

namespace {

using namespace std::chrono_literals;
using namespace tickwork;
using support::errorOf;
using support::mentions;
using support::Stage;
using support::Trace;

class Cell : public Module {
public:
    Input<int> set{this, "set", [this](int value) { value_ = value; }};
    Input<std::shared_ptr<int>> drop{this, "drop", [](const std::shared_ptr<int>&) {}};
    Query<void, int> get{this, "get", [this] { return value_; }};

private:
    int value_ = 0;
};

struct HandleTest : testing::Test, Stage {
    Trace stepTime() {
        sim.stepTime();
        return std::exchange(trace, {});
    }

    SchedulerHandle handle = sim.getHandle();
    Cell& cell = script.add<Cell>("cell");
};

TEST_F(HandleTest, ResolvesDelaysAtTheCall) {
    handle.scheduleEvent(3s, script.in, "a");
    handle.scheduleEvent(SimTime{2s}, script.in, "b");
    EXPECT_EQ(stepTime(), Trace{"b@2s"});
    handle.scheduleEvent(4s, script.in.id(), "c");
    EXPECT_EQ(play(), (Trace{"a@3s", "c@6s"}));
    EXPECT_EQ(fmt::format("{}", handle), "SchedulerHandle(t=6s)");
}

TEST_F(HandleTest, CancelSaysWhetherItPreventedAnEvent) {
    const EventKey fired = handle.scheduleKeyedEvent(1s, script.in, "1");
    EXPECT_EQ(stepTime(), Trace{"1@1s"});
    EXPECT_FALSE(fired.cancel());
    const EventKey key = handle.scheduleKeyedEvent(1s, script.in, "21");
    handle.scheduleEvent(1s, script.in, "22");
    EXPECT_TRUE(key.cancel());
    EXPECT_FALSE(key.cancel());
    { const ScopedEventKey scoped = handle.scheduleKeyedEvent(5s, script.in, "scoped"); }
    EXPECT_EQ(play(), Trace{"22@2s"});
    EXPECT_EQ(handle.time(), SimTime{2s});
}

TEST_F(HandleTest, SeriesKeepTheirOrderUntilCancelled) {
    handle.schedulePeriodicEvent(3s, 2s, script.in, "1");
    const EventKey key = handle.scheduleKeyedPeriodicEvent(3s, 2s, script.in, "2");
    for (int t = 3; t <= 21; t += 2) EXPECT_EQ(stepTime(), (Trace{fmt::format("1@{}s", t), fmt::format("2@{}s", t)}));
    EXPECT_TRUE(key.cancel());
    EXPECT_EQ(stepTime(), Trace{"1@23s"});
}

TEST_F(HandleTest, AHandlerCancelsWhatIsDueAtTheSameInstant) {
    std::vector<EventKey> keys;
    script.at(2s, [&] {
        for (const EventKey& key : keys) EXPECT_TRUE(key.isPending() && key.cancel());
    });
    script.at(1s, [&] {
        keys.push_back(handle.scheduleKeyedEvent(1s, script.in, "own"));
        keys.push_back(handle.scheduleKeyedPeriodicEvent(1s, 1s, script.in, "own series"));
        keys.push_back(handle.scheduleKeyedEvent(5s, script.in, "later"));
    });
    keys.push_back(handle.scheduleKeyedEvent(2s, script.in, "outside"));
    keys.push_back(handle.scheduleKeyedPeriodicEvent(2s, 1s, script.in, "outside series"));
    EXPECT_EQ(play(), Trace{});
    EXPECT_EQ(sim.getTime(), SimTime{2s});
}

TEST_F(HandleTest, ASeriesCancelsItself) {
    EventKey key;
    Input<void> once{&script, "once", [&key] { EXPECT_TRUE(key.cancel()); }};
    key = handle.scheduleKeyedPeriodicEvent(2s, 3s, once);
    EXPECT_EQ(sim.run(), StopReason::Idle);
    EXPECT_EQ(sim.getTime(), SimTime{2s});
}

TEST_F(HandleTest, ProcessingDeliversNowAndSettlesTheInstant) {
    Input<void> arm{&script, "arm", [this] { script.timer.schedulePeriodic(2s, 3s); }};
    sim.processEvent(arm);
    sim.processEvent(cell.set, 5);
    EXPECT_EQ(sim.processQuery(cell.get), 5);
    sim.runUntil(SimTime{8s});
    EXPECT_EQ(trace, (Trace{"timer@2s", "timer@5s", "timer@8s"}));
    handle.halt();
    EXPECT_EQ(sim.processEvent(cell.set, 6), StopReason::Halted);
    EXPECT_EQ(sim.processQuery(cell.get), 5);
}

TEST_F(HandleTest, RefusesBadCalls) {
    EXPECT_EQ(handle.tryScheduleEvent(0s, cell.set, 1), SchedulingCode::InvalidTime);
    EXPECT_EQ(handle.tryScheduleEvent(SimTime{}, cell.set, 1), SchedulingCode::InvalidTime);
    EXPECT_EQ(handle.trySchedulePeriodicEvent(-1s, 0s, cell.set, 1), SchedulingCode::InvalidPeriod);
    const Stage other;
    EXPECT_EQ(handle.tryInject(other.script.in, ""), SchedulingCode::ForeignPort);
    EXPECT_THAT(errorOf([&] { handle.scheduleEvent(0s, cell.set, 1); }), mentions("not above zero", "inject"));
    EXPECT_EQ(sim.getNextEventTime(), std::nullopt);
}

TEST_F(HandleTest, HaltsCollapseAndRunUntilIsInclusive) {
    for (const auto time : {1s, 2s, 3s}) handle.scheduleEvent(time, script.in, "x");
    handle.halt();
    handle.halt();
    EXPECT_EQ(sim.step(), StopReason::Halted);
    EXPECT_EQ(sim.runUntil(SimTime{2s}), StopReason::Reached);
    sim.runUntil(SimTime{2500ms});
    EXPECT_EQ(trace, (Trace{"x@1s", "x@2s"}));
    EXPECT_EQ(handle.time(), SimTime{2500ms});
    EXPECT_THROW(sim.runUntil(SimTime{1s}), SchedulingError);
    EXPECT_EQ(play().size(), 3U);
}

TEST_F(HandleTest, AQuerySeesWhatWasScheduledBeforeIt) {
    handle.scheduleEvent(1s, cell.set, 7);
    const auto reply = handle.scheduleQuery(1s, cell.get);
    handle.scheduleEvent(1s, cell.set, 9);
    EXPECT_EQ(reply.readFor(1ms), std::nullopt);
    sim.run();
    EXPECT_EQ(reply.tryRead(), 7);
    EXPECT_EQ(reply.read(), std::nullopt);
}

TEST_F(HandleTest, CancellingAndDeletingFreeMessagesAndWakeReaders) {
    const auto token = std::make_shared<int>();
    const EventKey key = handle.scheduleKeyedEvent(1h, cell.drop, token);
    const auto reply = handle.scheduleQuery(1h, cell.get);
    sim.runUntil(1s);
    key.cancel();
    sim.runUntil(1s);
    EXPECT_EQ(token.use_count(), 1);
    script.at(3s, [&] { cell.deleteModule(); });
    sim.runUntil(SimTime{4s});
    EXPECT_EQ(reply.read(), std::nullopt);
}

TEST(Handle, OutlivesItsSimulation) {
    std::optional<Stage> stage{std::in_place};
    const SchedulerHandle handle = stage->sim.getHandle();
    const Collector<std::string> collector{stage->script.out};
    const InputId<std::string> id = stage->script.in;
    const EventKey key = handle.scheduleKeyedEvent(9s, id, "x");
    const auto reply = handle.scheduleQuery(9s, stage->script.add<Cell>("cell").get);
    stage->script.at(1s, [&] { stage->script.out.send("sent"); });
    stage->sim.runUntil(5s);
    stage.reset();
    EXPECT_EQ(handle.time(), SimTime{5s});
    EXPECT_THAT(errorOf([&] { handle.scheduleEvent(1s, id, "x"); }), mentions("destroyed"));
    handle.halt();
    EXPECT_FALSE(key.cancel());
    EXPECT_EQ(reply.read(), std::nullopt);
    EXPECT_EQ(collector.read(), "sent");
    EXPECT_EQ(collector.read(), std::nullopt);
}

TEST(Handle, IsFullAtItsBoundWhileNobodyRunsTheLoop) {
    Stage stage{"outside-input-limit = 2"};
    const SchedulerHandle handle = stage.sim.getHandle();
    handle.inject(stage.script.in, "a");
    handle.inject(stage.script.in, "b");
    EXPECT_THAT(errorOf([&] { handle.inject(stage.script.in, "c"); }), mentions("outside-input-limit"));
    EXPECT_EQ(stage.play().size(), 2U);
    EXPECT_EQ(handle.tryInject(stage.script.in, "c"), SchedulingCode::Ok);
}

TEST(HandleOnThreads, TheFirstOneCanBeTakenWhileTheLoopRuns) {
    for (const char* ini : {"", "scheduler-class = RealTimeScheduler"}) {
        Stage stage{ini};
        std::atomic<bool> isRunning = false;
        Timer beat{&stage.script, [&isRunning] { isRunning = true; }};
        beat.schedulePeriodic(0s, 1h);
        std::jthread loop{[&] { EXPECT_EQ(stage.sim.run(), StopReason::Halted); }};
        while (!isRunning) std::this_thread::yield();

        const SchedulerHandle handle = stage.sim.getHandle();
        handle.inject(stage.script.in, "late");
        handle.halt();
        loop.join();
        stage.sim.runUntil(0s);
        EXPECT_THAT(stage.trace, testing::ElementsAre(testing::StartsWith("late@")));
    }
}

TEST(HandleOnThreads, EachOfManyModulesSeesItsOwnThreadsInjectionsInOrder) {
    Stage stage{"scheduler-class = RealTimeScheduler\nrealtimescheduler-wait-when-idle = true"};
    std::array<Trace, 16> traces;
    std::vector<InputId<std::string>> inputs;
    inputs.reserve(traces.size());
    for (Trace& trace : traces) inputs.push_back(stage.script.appendToVector<support::Script>("model", trace).in);
    const SchedulerHandle handle = stage.sim.getHandle();
    std::jthread loop{[&] { stage.sim.run(); }};
    {
        std::vector<std::jthread> injectors;
        injectors.reserve(inputs.size());
        for (const InputId<std::string> input : inputs) {
            injectors.emplace_back([&handle, input] {
                for (const char* value : {"1", "2"}) handle.inject(input, value);
            });
        }
    }
    handle.halt();
    loop.join();
    stage.sim.runUntil(0s);
    for (const Trace& trace : traces) {
        EXPECT_THAT(trace, testing::ElementsAre(testing::StartsWith("1@"), testing::StartsWith("2@")));
    }
}

TEST(Collector, GivesEachMessageWithItsTime) {
    Stage stage;
    const TimedCollector<std::string> sent{stage.script.out};
    stage.script.at(1s, [&] {
        stage.script.out.sendAfter(2s, "later");
        stage.script.out.send("now");
    });
    stage.sim.run();
    EXPECT_EQ(sent.readAll(), (std::vector<Timed<std::string>>{{SimTime{1s}, "now"}, {SimTime{3s}, "later"}}));
}

/// The scheduler's name, and the bound on outside input.
class HandleThreads : public testing::TestWithParam<std::pair<const char*, int>> {};

TEST_P(HandleThreads, EveryAcceptedEventRunsOnceAtItsDeadline) {
    constexpr int threadCount = 4;
    constexpr int callsEach = 3000;
    struct Fate {
        std::optional<SimTime> deadline;
        int expected = 0;
        std::vector<SimTime> runs;
    };
    std::vector<Fate> fates(std::size_t{threadCount} * callsEach);
    Stage stage{fmt::format("scheduler-class = {}\noutside-input-limit = {}", GetParam().first, GetParam().second)};
    Input<int> in{&stage.script, "fate", [&](int call) { fates[call].runs.push_back(stage.script.simTime()); }};
    Query<void, SimTime> when{&stage.script, "when", [&stage] { return stage.script.simTime(); }};
    const SchedulerHandle handle = stage.sim.getHandle();
    stage.script.timer.schedulePeriodic(50us, 50us);

    std::atomic<int> working = threadCount;
    const auto work = [&, id = in.id(), question = when.id()](int thread) {
        for (int i = 0; i < callsEach; ++i) {
            const int call = thread * callsEach + i;
            Fate& fate = fates[call];
            const SimTime deadline = handle.time() + 10us * (1 + i % 13);
            if (i % 3 == 0) {
                fate.expected = handle.tryInject(id, call) == SchedulingCode::Ok ? 1 : 0;
            } else if (const auto key = handle.tryScheduleKeyedEvent(deadline, id, call)) {
                fate.deadline = deadline;
                fate.expected = i % 3 == 1 && key.value.cancel() ? 0 : 1;
            }
            if (i % 200 == 0) handle.halt();
            if (i % 500 != 0) continue;
            if (const auto reply = handle.tryScheduleQuery(deadline + 1ms, question)) {
                EXPECT_EQ(reply.value.read(), deadline + 1ms);
            }
        }
        --working;
    };
    {
        std::vector<std::jthread> threads;
        threads.reserve(threadCount);
        for (int thread = 0; thread < threadCount; ++thread) threads.emplace_back(work, thread);
        for (; working > 0; stage.trace.clear()) stage.sim.runUntil(5ms);
    }
    while (stage.sim.runUntil(2ms) == StopReason::Halted) {
    }

    int ran = 0;
    for (const Fate& fate : fates) {
        ASSERT_EQ(std::ssize(fate.runs), fate.expected);
        ASSERT_TRUE(fate.runs.empty() || !fate.deadline || fate.runs[0] == fate.deadline);
        ran += fate.expected;
    }
    EXPECT_GT(ran, 0);
}

INSTANTIATE_TEST_SUITE_P(Schedulers, HandleThreads,
                         testing::Values(std::pair{"SequentialScheduler", 100000}, std::pair{"SequentialScheduler", 64},
                                         std::pair{"RealTimeScheduler", 100000}));

}  // namespace
