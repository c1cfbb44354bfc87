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

TEST_F(Stimulus, RefusesAnUnknownMode) {
    EXPECT_THAT(errorOf([&] { Stage{replaying() + "replay-mode = loose"}; }),
                mentions("replay-mode", "exact, stimulus"));
}

}  // namespace
