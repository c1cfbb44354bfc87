// Parameters that change: by a call, by the ini file, and at a restore.
#include "checkpoint_test.h"

namespace {

using Changes = support::CheckpointTest;

struct Dial : tw::Module {
    void initialize() override { tick.schedulePeriodic(1s, 1s); }
    void parameterChanged(std::string_view name) override {
        heard.push_back(fmt::format("{}@{}", name, simTime()));
        tick.schedulePeriodic(250ms, 1s);
    }

    tw::Param<int> fixed{this, "fixed", {.defaultValue = 1}};
    tw::Param<int> gain{this, "gain", {.defaultValue = 1, .isMutable = true}};
    tw::VolatileParam<tw::Duration> gap{this, "gap", {.defaultValue = tw::Expr{"exponential(1s)"}}};
    tw::Timer tick{this, "tick", [this] { draws.push_back(gain() * gap()); }};
    std::vector<std::string> heard;
    std::vector<tw::Duration> draws;
    TICKWORK_STATE(heard, draws)
};

struct DialRun {
    explicit DialRun(const std::string& lines = {}) : sim(ini(lines + "\nsim-time-limit = 6s")) {}
    tw::Simulation sim;
    Dial& dial = sim.build<Dial>();
};

TEST_F(Changes, ARefusedValueChangesNothing) {
    DialRun plain;
    DialRun run;
    const auto errorFor = [&](const char* path, const char* text) {
        return errorOf([&] { run.sim.setParam(path, text); });
    };
    EXPECT_THAT(errorFor("Dial.fixed", "2"), mentions("Dial.fixed", "isMutable"));
    EXPECT_THAT(errorFor("Dial.gain", "uniform(0, 1)"), mentions("Dial.gain"));
    EXPECT_THAT(errorFor("Dial.gap", "exponential(5)"), mentions("Dial.gap"));
    EXPECT_THAT(errorFor("Dial.gap", "2 * gap"), mentions("itself"));
    EXPECT_THAT(errorFor("Dial.gian", "1"), mentions("gain"));
    plain.sim.run();
    run.sim.run();
    EXPECT_EQ(run.dial.draws, plain.dial.draws);
    EXPECT_THAT(run.dial.heard, IsEmpty());
}

TEST_F(Changes, AreRecordedAndReplayed) {
    const std::string recording = fmt::format("input-recording-file = {}/input.rec\n", folder);
    std::vector<tw::Duration> draws;
    {
        DialRun live{recording + "record-input = true"};
        live.sim.setParam("Dial.gain", "3");
        live.sim.runUntil(2500ms);
        live.sim.setParam("Dial.gap", "uniform(5s, 6s)");
        live.sim.run();
        live.sim.finish();
        draws = live.dial.draws;
        EXPECT_GE(draws.back(), 15s);
    }
    for (const char* mode : {"exact", "stimulus"}) {
        DialRun replay{recording + "scheduler-class = ReplayScheduler\nreplay-mode = " + mode};
        EXPECT_THAT(errorOf([&] { replay.sim.setParam("Dial.gain", "2"); }), mentions("replay"));
        replay.sim.runUntil(2400ms);
        EXPECT_THAT(replay.dial.heard, ElementsAre("gain@0s"));
        replay.sim.run();
        replay.sim.finish();
        EXPECT_THAT(replay.dial.heard, ElementsAre("gain@0s", "gap@2.5s"));
        EXPECT_EQ(replay.dial.draws, draws);
    }
}

TEST_F(Changes, FollowTheIniFile) {
    DialRun run{"*.gap = 1s\n*.gain.change-at = 0s: 2, 2s: max(3, 1)"};
    run.sim.runUntil(3s);
    EXPECT_THAT(run.dial.draws, ElementsAre(2s, 3s));
    EXPECT_THAT(run.dial.heard, ElementsAre("gain@2s"));
    EXPECT_THAT(errorOf([] { DialRun{"*.fixed.change-at = 1s: 2"}; }), mentions("change-at", "isMutable"));
    EXPECT_THAT(errorOf([] { DialRun{"*.gain.change-at = 2s: 2, 1s: 3"}; }), mentions("must rise"));
}

TEST_F(Changes, OutlastARestoreUnlessTheNewRunAsksOtherwise) {
    DialRun saved;
    saved.sim.setParam("Dial.gain", "7");
    saved.sim.runUntil(2s);
    saved.sim.save(file);
    DialRun same;
    same.sim.restore(file);
    EXPECT_EQ(same.dial.gain(), 7);
    EXPECT_THAT(same.dial.heard, ElementsAre("gain@0s"));
    DialRun other{"*.gain = 9"};
    other.sim.restore(file);
    EXPECT_EQ(other.dial.gain(), 9);
    EXPECT_THAT(other.dial.heard, ElementsAre("gain@0s", "gain@2s"));
}

TEST_F(Changes, ANewPlanCountsAlsoWhereItsTimeHasCome) {
    DialRun saved{"*.gain.change-at = 1s: 2"};
    saved.sim.runUntil(2s);
    saved.sim.setParam("Dial.gain", "7");
    saved.sim.runUntil(tw::SimTime{3s});
    saved.sim.save(file);
    for (const auto& [plan, gain] : {std::pair{"3s: 5", 5}, {"0s: 5", 5}, {"1s: 2, 5s: 4", 7}, {"4s: 5", 7}}) {
        DialRun run{fmt::format("*.gain.change-at = {}", plan)};
        run.sim.restore(file);
        EXPECT_EQ(run.dial.gain(), gain) << plan;
        EXPECT_EQ(run.dial.heard.back(), gain == 5 ? "gain@3s" : "gain@2s") << plan;
    }
}

TEST_F(Changes, AnotherSeedSetDrawsAnewFromThere) {
    saveAt<Dial>(3s);
    const auto drawWith = [this](const std::string& lines) {
        DialRun run{lines};
        run.sim.restore(file);
        run.sim.run();
        return run.dial.draws;
    };
    const auto same = drawWith("");
    const auto other = drawWith("seed-set = 1");
    EXPECT_EQ(other, drawWith("seed-set = 1"));
    EXPECT_EQ(std::ranges::mismatch(same, other).in1 - same.begin(), 3);
}

/// Its constructor and its build() keep what they read, so another value there would change its whole past.
struct Walker : tw::Module {
    void build() override { builtSpeed = speed(); }
    void parameterChanged(std::string_view name) override { heard.push_back(fmt::format("{}@{}", name, simTime())); }

    tw::VolatileParam<double> speed{this, "speed", {.defaultValue = 1.0}};
    tw::Param<int> stride{this, "stride", {.defaultValue = 1, .isMutable = true}};
    tw::Param<int> pace{this, "pace", {.defaultValue = tw::Expr{"2 * stride"}}};
    tw::Param<int> port{this, "port", {.defaultValue = 1, .isExternal = true}};
    int firstStride = stride();
    double builtSpeed = 0;
    std::vector<std::string> heard;
    TICKWORK_STATE(heard)
};

TEST_F(Changes, AtARestoreLeaveTheBuildAsItWasInEveryLaterRun) {
    saveAt<Walker>(3s);
    const std::string lines = "*.speed = 100\n*.stride = 5\n*.port = 2\nrestore-from = " + file;
    for (const double speed : {100, 7}) {
        tw::Simulation sim{ini(lines)};
        const auto& walker = sim.build<Walker>();
        sim.initialize();
        EXPECT_EQ(std::tuple(walker.builtSpeed, walker.firstStride, walker.pace()), std::tuple(1, 1, 2));
        EXPECT_EQ(std::tuple(walker.speed(), walker.stride(), walker.port()), std::tuple(speed, 5, 2));
        EXPECT_EQ(walker.heard.size(), speed == 100 ? 2 : 3);
        EXPECT_EQ(walker.heard.front(), "speed@3s");
        sim.setParam("Walker.speed", "7");
        sim.save(file);
    }
}

TEST_F(Changes, ThatTheBuildHasReadAlreadyAreRefused) {
    saveAt<Walker>(3s);
    EXPECT_THAT(errorOfRestoring<Walker>("*.speed = 100"), mentions("Walker.speed", "it was 1", "restore-from"));
    EXPECT_THAT(errorOfRestoring<Walker>("*.speed.change-at = 0s: 100"), mentions("Walker.speed", "the past"));
    tw::Simulation sim{ini("*.speed.change-at = 3s: 100")};
    const auto& walker = sim.build<Walker>();
    sim.restore(file);
    EXPECT_EQ(std::pair(walker.builtSpeed, walker.speed()), std::pair(1.0, 100.0));
}

TEST_F(Changes, AVariableOfTheStateIsNoParameterAndSaysSo) {
    DialRun run;
    EXPECT_THAT(errorOf([&] { run.sim.setParam("Dial.draws", "5"); }),
                mentions("Dial.draws is a variable", "isMutable"));
}

struct Brief : tw::Module {
    void initialize() override { once.scheduleAfter(1s); }
    tw::Timer once{this, [] {}};
    TICKWORK_STATE()
};

TEST_F(Changes, ACheckpointDoesNotProlongARun) {
    tw::Simulation sim{ini("checkpoint-at = 5s\ncheckpoint-file = " + file)};
    sim.setLogSink([](const tw::Module&, tw::LogLevel, std::string_view) {});
    sim.build<Brief>();
    EXPECT_EQ(sim.run(), tw::StopReason::Idle);
    EXPECT_EQ(sim.getTime(), tw::SimTime{1s});
}

}  // namespace
