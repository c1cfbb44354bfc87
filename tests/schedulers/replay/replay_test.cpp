#include <csignal>
#include <filesystem>
#include <thread>

#include "support/errors.h"
#include "support/fake_clock.h"
#include "support/recording_test.h"
#include "support/script.h"
#include "support/socket_pair.h"

namespace {

using namespace std::chrono_literals;
using namespace tickwork;
using support::errorOf;
using support::mentions;
using support::Stage;
using support::Trace;

class Replay : public support::RecordingTest {
protected:
    Trace recordThree() const {
        Stage live{settings()};
        for (const char* text : {"a", "b", "c"}) {
            live.sim.runUntil(1s);
            live.sim.processEvent(live.script.in, text);
        }
        return live.trace;
    }
    static void expectSame(Stage& live, Stage& replay) {
        live.sim.finish();
        replay.sim.run();
        replay.sim.finish();
        EXPECT_EQ(replay.trace, live.trace);
        EXPECT_EQ(replay.sim.getTime(), live.sim.getTime());
        EXPECT_EQ(replay.sim.getFingerprint(), live.sim.getFingerprint());
    }
};
using ReplayThreads = Replay;

TEST_F(Replay, RepeatsALiveRunUpToItsHaltAndLeavesDevicesAndTheFileAlone) {
    const support::SocketPair sockets;
    const auto equip = [&](Stage& stage) {
        auto& bridge = stage.script.add<support::Bridge>("bridge", sockets.getModelEnd(), stage.script.in);
        stage.script.at(1s, [&bridge] { bridge.watch.write("out"); });
        stage.script.timer.schedulePeriodic(1s, 1s);
    };
    Stage live{settings("RealTimeScheduler")};
    equip(live);
    const Collector<std::string> onlooker{live.script.out};
    auto& clock = support::FakeClock::install(live.sim);
    const SchedulerHandle handle = live.sim.getHandle();
    const EventKey series = handle.scheduleKeyedPeriodicEvent(1s, 1s, live.script.in, "series");
    clock.at(1500ms, [&] { sockets.send("read"); });
    clock.at(2500ms, [&] { series.cancel(); });
    clock.at(4200ms, [&] { handle.halt(); });
    live.sim.run();
    live.sim.finish();
    EXPECT_EQ(live.trace.size(), 7U);
    EXPECT_EQ(sockets.receive(), "out");

    const std::string recording = load();
    Stage replay{replaying()};
    equip(replay);
    sockets.send("ignored");
    EXPECT_EQ(replay.sim.getHandle().tryInject(replay.script.in, "x"), SchedulingCode::Unsupported);
    expectSame(live, replay);
    EXPECT_EQ(sockets.receive(), "");
    EXPECT_EQ(load(), recording);
}

TEST_F(ReplayThreads, KeepsThePlaceOfInputThatCameInTheMiddleOfAHandler) {
    EventKey outsideKey;
    const auto equip = [&outsideKey](Stage& stage) {
        stage.script.at(1s, [&] {
            const SchedulerHandle handle = stage.sim.getHandle();
            const auto meanwhile = [&](const auto& action) {
                if (!stage.script.isReplaying()) std::thread{action}.join();
            };
            const EventKey own = handle.scheduleKeyedEvent(1s, stage.script.in, "cancelled from outside");
            handle.scheduleEvent(1s, stage.script.in, "1");
            meanwhile([&] { handle.scheduleEvent(1s, stage.script.in, "2"); });
            handle.scheduleEvent(1s, stage.script.in, "3");
            meanwhile([&] { own.cancel(); });
            stage.script.noteAt(2s, own.isPending() ? "pending" : "4");
            std::exchange(outsideKey, {}).cancel();
        });
    };
    Stage live{settings() + "tie-order = scheduled"};
    equip(live);
    outsideKey = live.sim.getHandle().scheduleKeyedEvent(1s, live.script.in, "cancelled by the handler");
    live.sim.run();
    live.sim.finish();
    EXPECT_EQ(live.trace, (Trace{"1@2s", "2@2s", "3@2s", "4@2s"}));
    Stage replay{replaying()};
    equip(replay);
    expectSame(live, replay);
}

TEST_F(ReplayThreads, RepeatsARace) {
    Stage live{settings("RealTimeScheduler")};
    live.script.timer.schedulePeriodic(100us, 100us);
    const SchedulerHandle handle = live.sim.getHandle();
    std::thread other{[&] {
        for (int i = 0; i < 2000; ++i) {
            const EventKey key = handle.scheduleKeyedEvent(1us * (1 + i % 50), live.script.in, std::to_string(i));
            handle.inject(live.script.in, "now");
            if (i % 16 == 0) std::this_thread::sleep_for(20us);
            if (i % 2 == 0) key.cancel();
        }
        handle.halt();
    }};
    live.sim.run();
    other.join();
    live.sim.finish();
    for (const std::string& mode : {replaying(), stimulating()}) {
        Stage replay{mode};
        replay.script.timer.schedulePeriodic(100us, 100us);
        replay.sim.run();
        // A halt may have come in the middle of the last instant, which a stimulus plays to its end.
        if (mode == stimulating()) replay.trace.resize(live.trace.size());
        if (mode == replaying()) expectSame(live, replay);
        EXPECT_EQ(replay.trace, live.trace);
    }
}

TEST_F(Replay, ReachesTheEventThatCrashed) {
    const auto crash = [&] {
        Stage live{settings()};
        live.script.at(5s, [] { raise(SIGKILL); });
        live.script.noteAt(6s, "after");
        live.sim.processEvent(live.script.in, "a");
        live.sim.run();
    };
    EXPECT_EXIT(crash(), testing::KilledBySignal(SIGKILL), "");
    Stage replay{replaying()};
    replay.script.at(5s, [&] { replay.script.note("crash"); });
    replay.script.noteAt(6s, "after");
    EXPECT_EQ(replay.play(), (Trace{"a@0s", "crash@5s"}));
    EXPECT_THAT(replay.sim.getScheduler()->getSummary(), mentions("cut short"));
    EXPECT_TRUE(replay.sim.getResults().isPartial());
}

TEST_F(Replay, NoCutOrChangedByteGivesAWrongRun) {
    const Trace whole = recordThree();
    const std::string bytes = load();
    const auto replayOf = [&](const std::string& file) -> std::optional<Trace> {
        save(file);
        try {
            return Stage{replaying()}.play();
        } catch (const Error& error) {
            EXPECT_THAT(error.what(), mentions("cannot replay", path));
            return std::nullopt;
        }
    };
    std::size_t reached = 0;
    for (std::size_t i = 0; i < bytes.size(); ++i) {
        std::string damaged = bytes;
        damaged[i] ^= 0x10;
        EXPECT_EQ(replayOf(damaged).value_or(whole), whole) << i;
        const Trace part = replayOf(bytes.substr(0, i)).value_or(Trace{});
        ASSERT_GE(part.size(), reached);
        reached = part.size();
        EXPECT_EQ(part, Trace(whole.begin(), whole.begin() + std::ssize(part)));
    }
    EXPECT_EQ(reached, 3U);
}

TEST_F(Replay, RefusesAMissingFileAnotherModelAndAnotherCourse) {
    EXPECT_THAT(errorOf([&] { Stage{replaying()}.play(); }), mentions(path, "record-input"));
    recordThree();
    Stage larger{replaying()};
    larger.addScript("extra");
    EXPECT_THAT(errorOf([&] { larger.play(); }), mentions("another model", "module Script.extra is new", "stimulus"));
    Stage busier{replaying()};
    busier.script.noteAt(1500ms, "extra");
    EXPECT_THAT(errorOf([&] { busier.play(); }),
                mentions("diverged", "since event #1", "event #2 is Script.in at t=1.5s", "had Script.in at t=2s"));
}

TEST_F(Replay, AFailedStartKeepsTheEarlierRecording) {
    recordThree();
    const std::string recording = load();
    EXPECT_THROW(Stage{settings("RealTimeScheduler") + "realtimescheduler-priority = 0"}.play(), Error);
    EXPECT_EQ(load(), recording);
    EXPECT_FALSE(std::filesystem::exists(path + ".tmp"));
}

TEST_F(Replay, ASecondRunCannotTakeTheFileOfOneThatIsGoing) {
    Stage first{settings()};
    first.sim.runUntil(1s);
    EXPECT_THAT(errorOf([&] { Stage{settings()}.play(); }), mentions(path, "another run is writing it"));
}

TEST_F(Replay, NamesATypeThatCannotBeEncodedOnlyWhenItComesFromOutside) {
    struct Opaque {};
    Stage live{settings()};
    Input<Opaque> in{&live.script, "opaque", [](Opaque) {}};
    live.script.at(1s, [&] { live.sim.getHandle().inject(in, {}); });
    live.sim.run();
    EXPECT_THAT(errorOf([&] { live.sim.processEvent(in, {}); }), mentions("Opaque", "Script.opaque", "serialize"));
}

}  // namespace
