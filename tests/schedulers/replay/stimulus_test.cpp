#include "support/errors.h"
#include "support/recording_test.h"
#include "support/script.h"

namespace {

using namespace std::chrono_literals;
using namespace tickwork;
using support::errorOf;
using support::mentions;
using support::Stage;
using support::Trace;

class Stimulus : public support::RecordingTest {
protected:
    /// Gives the run events that the live one did not have.
    static void addNoise(Stage& stage) {
        for (int i = 1; i <= 20; ++i) stage.script.at(250ms * i, [] {});
    }
};

struct Reading {
    int channel = 0;
    int value = 0;
    TICKWORK_FIELDS(channel, value)
};

TEST_F(Stimulus, FeedsEveryKindOfCallByItsTime) {
    Stage live{settings()};
    const SchedulerHandle handle = live.sim.getHandle();
    handle.scheduleEvent(1500ms, live.script.in, "once");
    const EventKey single = handle.scheduleKeyedEvent(3s, live.script.in, "cancelled");
    live.sim.runUntil(500ms);
    EventKey series;
    // It cancels the series in the very instant in which that is due.
    live.script.at(3s, [&] { series.cancel(); });
    series = handle.scheduleKeyedPeriodicEvent(500ms, 1s, live.script.in, "series");
    live.sim.runUntil(SimTime{2s});
    live.sim.processEvent(live.script.in, "first");
    live.sim.processEvent(live.script.in, "second");
    single.cancel();
    live.sim.runUntil(SimTime{4s});
    live.sim.finish();
    ASSERT_EQ(live.trace, (Trace{"series@1s", "once@1.5s", "series@2s", "first@2s", "second@2s"}));

    Stage changed{stimulating()};
    changed.addScript("extra");
    addNoise(changed);
    EXPECT_EQ(changed.play(), live.trace);
    EXPECT_EQ(changed.sim.getTime(), SimTime{4s});
    changed.sim.finish();
    EXPECT_FALSE(changed.sim.getResults().isPartial());
}

TEST_F(Stimulus, GoesOnToItsOwnTimeLimitAndIsPartialIfInputIsLeft) {
    {
        Stage live{settings()};
        live.sim.runUntil(2s);
        live.sim.processEvent(live.script.in, "a");
    }
    for (const auto& [limit, trace] : {std::pair{1, Trace{}}, std::pair{9, Trace{"a@2s", "own@5s"}}}) {
        Stage changed{stimulating() + fmt::format("sim-time-limit = {}s", limit)};
        changed.script.noteAt(5s, "own");
        EXPECT_EQ(changed.play(), trace);
        changed.sim.finish();
        EXPECT_EQ(changed.sim.getResults().isPartial(), trace.empty());
    }
}

TEST_F(Stimulus, NamesAPortThatIsGoneOrHasAnotherTypeAndTheListingShowsFields) {
    {
        Stage live{settings()};
        Input<Reading> sensor{&live.script, "sensor", [](Reading) {}};
        live.sim.runUntil(1500ms);
        live.sim.processEvent(sensor, {2, 40});
    }
    EXPECT_THAT(list(), testing::ContainsRegex("1.5s +#0 +input +Script.sensor \\{channel: 2, value: 40\\}"));
    EXPECT_THAT(errorOf([&] { Stage{stimulating()}.play(); }), mentions("Script.sensor at t=1.5s", "gone"));
    for (const auto& [mode, words] :
         {std::pair{stimulating(), "now takes int"}, std::pair{replaying(), "is of type int"}}) {
        Stage changed{mode};
        const Input<int> sensor{&changed.script, "sensor", [](int) {}};
        EXPECT_THAT(errorOf([&] { changed.play(); }), mentions("Script.sensor", "Reading", words));
    }
}

TEST_F(Stimulus, FindsAPortOfAModuleThatIsMadeAgain) {
    {
        Stage live{settings()};
        const auto& child = live.addScript("child");
        for (const char* text : {"a", "b"}) {
            live.sim.runUntil(2s);
            live.sim.processEvent(child.in, text);
        }
    }
    Stage changed{stimulating()};
    auto& child = changed.addScript("child");
    changed.script.at(2500ms, [&] { child.deleteModule(); });
    changed.script.at(3s, [&] { changed.addScript("child"); });
    EXPECT_EQ(changed.play(), (Trace{"a@2s", "b@4s"}));
}

/// Fails `heatUp` after it is switched on, if its load is too high and it has not been mended.
struct Oven : Module {
    void initialize() override { clock.schedulePeriodic(1s, 1s); }
    void heat() const {
        if (load() > 5 && !isMended()) throw Error("overheated");
    }

    Param<Duration> heatUp{this, "heatUp", {.defaultValue = 20s}};
    Param<int> load{this, "load", {.defaultValue = 1}};
    Param<bool> isMended{this, "isMended", {.defaultValue = false}};
    Input<bool> on{this, "on", [this](bool) { fire.scheduleAfter(heatUp()); }};
    Timer fire{this, "fire", &Oven::heat};
    Timer clock{this, "clock", [] {}};
};

class FailureAsTest : public Stimulus {
protected:
    void SetUp() override {
        Simulation live{support::ini(settings() + "seed-set = 4\n*.heatUp = 10s\n*.load = 9\n**.load = 2")};
        live.processEvent(live.build<Oven>().on, true);
        ASSERT_THAT(errorOf([&] { live.run(); }), mentions("overheated"));
    }
    Simulation& replay(const std::string& lines) {
        sim.emplace(support::ini(stimulating() + lines + "\n**.load = 2")).build<Oven>();
        sim->run();
        sim->finish();
        return *sim;
    }

    std::optional<Simulation> sim;
};

TEST_F(FailureAsTest, FailsWithTheLiveRunsSettingsThoughTheyAreNotGiven) {
    EXPECT_THAT(errorOf([&] { replay(""); }), mentions("overheated", "t=10s"));
    EXPECT_EQ(sim->getConfig().variable("seedset"), "4");
}

TEST_F(FailureAsTest, FailsThoughTheFailureIsPutOff) {
    EXPECT_THAT(errorOf([&] { replay("*.heatUp = 10.001s"); }), mentions("overheated", "t=10.001s"));
    EXPECT_THAT(errorOf([&] { replay("*.heatUp = 1h"); }), mentions("overheated", "t=3600s"));
}

TEST_F(FailureAsTest, PassesOnceTheModelIsMended) {
    EXPECT_FALSE(replay("*.isMended = true").getResults().isPartial());
    EXPECT_EQ(sim->describeStop(), "end of the recording");
    EXPECT_EQ(sim->getTime(), SimTime{10'010s});
    EXPECT_THAT(sim->getScheduler()->getSummary(), mentions("live run: *.load = 9", "isMended was false and is true"));
    EXPECT_FALSE(replay("*.load = 3").getResults().isPartial());
}

TEST_F(FailureAsTest, IsPartialIfItsLimitComesBeforeTheFailure) {
    EXPECT_THAT(replay("sim-time-limit = 9s").getResults().getData().partialReason.value_or(""),
                mentions("before the live run's failure at t=10s"));
}

TEST_F(Stimulus, NamesThePlaceThatALaterRunHasMovedTheRecordingTo) {
    const std::filesystem::path folder = path + ".results";
    for (const char* time : {"20270101-100000", "20270102-100000"}) {
        create_directories(folder / "earlier" / time);
        std::ofstream{folder / "earlier" / time / "a.rec"} << "";
    }
    const std::string lines =
        fmt::format("scheduler-class = ReplayScheduler\ninput-recording-file = \"{}/a.rec\"", folder.native());
    EXPECT_THAT(errorOf([&] { Stage{lines}; }), mentions("moved", "earlier/20270102-100000/a.rec"));
    remove_all(folder);
}

TEST_F(Stimulus, RefusesAnUnknownMode) {
    EXPECT_THAT(errorOf([&] { Stage{replaying() + "replay-mode = loose"}; }),
                mentions("replay-mode", "exact, stimulus"));
}

}  // namespace
