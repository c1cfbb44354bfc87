#include <map>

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

class Divergence : public support::RecordingTest {
protected:
    using Setup = std::function<void(Stage&)>;

    /// Empty if the run succeeds.
    static std::string errorOfRun(const std::string& lines, const Setup& setup) {
        try {
            Stage stage{lines};
            setup(stage);
            stage.sim.run();
            stage.sim.finish();
            return stage.sim.getResults().getData().partialReason.value_or("");
        } catch (const Error& error) {
            return error.what();
        }
    }
    std::string errorOfChange(const Setup& live, const Setup& changed, const std::string& lines = {}) const {
        EXPECT_EQ(errorOfRun(settings() + lines, live), "");
        EXPECT_EQ(errorOfRun(replaying() + lines, live), "");
        return errorOfRun(replaying() + lines, changed);
    }
    static Setup ticking(Duration period) {
        return [period](Stage& stage) { stage.script.timer.schedulePeriodic(period, period); };
    }
    static Setup noting(const std::vector<std::pair<Duration, std::string>>& notes) {
        return [notes](Stage& stage) {
            for (const auto& [time, text] : notes) stage.script.noteAt(time, text);
        };
    }
    static Setup doing(const std::function<void(support::Script&)>& action) {
        return [action](Stage& stage) { stage.script.at(1s, [action, &stage] { action(stage.script); }); };
    }
};

TEST_F(Divergence, FewerEventsFailWithAndWithoutNotes) {
    const std::string limit = "sim-time-limit = 100ms\n";
    EXPECT_THAT(errorOfChange(ticking(10ms), ticking(20ms), limit),
                mentions("event #1 is Script.timer[0] at t=0.02s", "had Script.timer[0] at t=0.01s"));
    EXPECT_THAT(errorOfChange(ticking(10ms), ticking(20ms), limit + "input-recording-events = 0"),
                mentions("diverged", "5 events more"));
    EXPECT_THAT(errorOfChange(noting({{1s, "a"}, {2s, "b"}}), noting({{1s, "a"}})),
                mentions("no event is left", "Script.in at t=2s"));
}

TEST_F(Divergence, NamesAnotherStart) {
    const std::string limit = "sim-time-limit = 100ms\n";
    ASSERT_EQ(errorOfRun(settings() + limit, ticking(10ms)), "");
    EXPECT_THAT(errorOfRun(replaying() + limit + "sim-start-time = 5ms", ticking(10ms)),
                mentions("restore-from", "was 0s and is 0.005s"));
}

TEST_F(Divergence, AnEventMoreFailsEvenAtOrAfterTheEnd) {
    for (const char* limit : {"", "sim-time-limit = 2s"}) {
        EXPECT_THAT(errorOfChange(noting({{1s, "a"}}), noting({{1s, "a"}, {2s, "b"}}), limit),
                    mentions("Script.in is due at t=2s"));
        EXPECT_THAT(errorOfChange(noting({{2s, "a"}}), noting({{2s, "a"}, {2s, "b"}}), limit), mentions("is due"));
    }
}

TEST_F(Divergence, NamesTheFirstEventOfManyAndItsMessage) {
    const auto sending = [](const char* text) {
        return [text](Stage& stage) {
            ticking(1ms)(stage);
            stage.script.noteAt(700500us, text);
        };
    };
    EXPECT_THAT(errorOfChange(sending("a"), sending("b"), "sim-time-limit = 1s"),
                mentions("since event #700", "event #701, Script.in at t=0.7005s", "another message, \"b\""));
}

TEST_F(Divergence, CoversWhatAFingerprintDoesNot) {
    struct Pair : Module {
        Pair(int which, int key) : chosen(which == 0 ? first : second), entry(key) {}
        void initialize() override {
            chosen.scheduleAfter(1s);
            scheduleAfter(2s, table, {{entry, 0}});
        }
        Timer first{this, "first", [] {}}, second{this, "second", [] {}};
        Input<std::map<int, int>> table{this, "table", [](const std::map<int, int>&) {}};
        Timer& chosen;
        int entry;
    };
    const auto with = [](int which, int key) {
        return [=](Stage& stage) { stage.script.add<Pair>("pair", which, key); };
    };
    EXPECT_THAT(errorOfChange(with(0, 0), with(1, 0)), mentions("is Script.pair.second", "had Script.pair.first"));
    EXPECT_THAT(errorOfChange(with(0, 0), with(0, 1)), mentions("Script.pair.table", "another message"));
}

TEST_F(Divergence, NamesAScalarAndTheParameterThatDiffers) {
    struct Amplifier : Module {
        void finish() override { recordScalar("out", 2 * gain()); }
        Param<int> gain{this, "gain"};
    };
    const Setup setup = [](Stage& stage) { stage.script.add<Amplifier>("amplifier"); };
    EXPECT_EQ(errorOfRun(settings() + "**.gain = 1", setup), "");
    EXPECT_THAT(errorOfRun(replaying() + "**.gain = 2", setup),
                mentions("scalar out of Script.amplifier is 4, and was 2", "Script.amplifier.gain was 1 and is 2"));
    EXPECT_EQ(errorOfRun(replaying() + "**.gain = 2\nreplay-compare-results = false", setup), "");
}

TEST_F(Divergence, TheNoteShowsWhereALongValueDiffersAndBlamesNoExternalParameter) {
    struct Sign : Module {
        void finish() override { recordScalar("length", text().size()); }
        Param<std::string> portFile{this, "portFile", {.defaultValue = "", .isExternal = true}};
        Param<std::string> text{this, "text"};
    };
    const Setup setup = [](Stage& stage) { stage.script.add<Sign>("sign"); };
    const auto text = [](const char* middle) {
        return fmt::format("**.text = \"{0:a<200}{1}{0:z<200}\"\n", "", middle);
    };
    EXPECT_EQ(errorOfRun(settings() + text("1") + "**.portFile = \"live\"", setup), "");
    const std::string error = errorOfRun(replaying() + text("22"), setup);
    EXPECT_THAT(error, testing::ContainsRegex(R"(text was "a+\.\.\.a+1z+\.\.\." and is "a+\.\.\.a+22z+\.\.\.")"));
    EXPECT_THAT(error, testing::Not(mentions("portFile")));
}

TEST_F(Divergence, AnotherEndingFails) {
    const Setup ends = doing([](Module& script) { script.endSimulation(); });
    const Setup goesOn = doing([](Module&) {});
    EXPECT_THAT(errorOfChange(ends, goesOn), mentions("the model goes on"));
    EXPECT_THAT(errorOfChange(goesOn, ends), mentions("the model ends the run"));
    EXPECT_EQ(errorOfRun(settings() + "sim-time-limit = 1s", ticking(100ms)), "");
    EXPECT_THAT(errorOfRun(replaying() + "sim-time-limit = 500ms", ticking(100ms)),
                mentions("sim-time-limit comes next"));

    Stage early{replaying()};
    ticking(100ms)(early);
    early.sim.runUntil(500ms);
    early.sim.finish();
    EXPECT_THAT(early.sim.getResults().getData().partialReason.value_or(""), mentions("after 5 of 10 events"));
}

TEST_F(Divergence, ALiveRunThatTheOutsideFailedFailsItsReplay) {
    const Setup slow = [](Stage& stage) {
        auto* clock = stage.script.isReplaying() ? nullptr : &support::FakeClock::install(stage.sim);
        stage.script.at(1s, [clock] { clock != nullptr ? clock->advance(5s) : void(); });
        stage.script.noteAt(2s, "late");
    };
    EXPECT_THAT(errorOfRun(settings("RealTimeScheduler") + "realtimescheduler-on-lag = stop", slow),
                mentions("4s behind"));
    EXPECT_THAT(errorOfRun(replaying(), slow), mentions("the live run failed here", "4s behind"));
    EXPECT_EQ(errorOfRun(stimulating(), slow), "");
}

/// Calls an action in its watch's handler, and writes in an event.
struct Meddler : Module {
    using Action = std::function<void(Meddler&)>;

    Meddler(const support::SocketPair& sockets, Action action, std::vector<std::string> words = {})
        : descriptor(sockets.getModelEnd()), meddle(std::move(action)), toWrite(std::move(words)) {}
    void build() override {
        connect(ask, answer);
        spare = add<Module>("spare");
        subscribe<int>("signal", [](Module&, const int&) {});
    }
    void initialize() override {
        watch.start(descriptor);
        timer.scheduleAfter(1s);
        rng().uniform01();
    }
    void onReadable() {
        support::SocketPair::readSome(descriptor);
        meddle(*this);
    }
    void writeWords() {
        for (const std::string& word : toWrite) watch.write(word);
    }

    int descriptor;
    Action meddle;
    std::vector<std::string> toWrite;
    Ref<Module> spare;
    Watch watch{this, &Meddler::onReadable};
    Timer timer{this, &Meddler::writeWords};
    Input<int> in{this, "in", [](int) {}};
    Output<int> out{this, "out"};
    Query<void, int> answer{this, "answer", [] { return 1; }};
    Requestor<void, int> ask{this, "ask"};
    Signal<int> signal{this, "signal"};
    Statistic statistic{this, "statistic"};
    Level level{this, "level"};
    Counter counter{this, "counter"};
};

TEST_F(Divergence, AWatchCannotChangeARecordedModelBehindItsBack) {
    const std::vector<Meddler::Action> actions{
        [](Meddler& self) { self.scheduleAfter(0s, self.in, 1); },
        [](Meddler& self) { self.out.send(1); },
        [](Meddler& self) { self.timer.scheduleAfter(2s); },
        [](Meddler& self) { self.timer.cancel(); },
        [](Meddler& self) { self.add<Module>("child"); },
        [](Meddler& self) { self.spare->deleteModule(); },
        [](Meddler& self) { Module::connect(self.out, self.in); },
        [](Meddler& self) { self.ask.ask(); },
        [](Meddler& self) { self.signal.emit(1); },
        [](Meddler& self) { self.rng().uniform01(); },
        [](Meddler& self) { self.statistic.record(1); },
        [](Meddler& self) { self.level.set(1); },
        [](Meddler& self) { self.counter.add(); },
        [](Meddler& self) { self.recordScalar("read", 1); },
    };
    for (const Meddler::Action& action : actions) {
        const support::SocketPair sockets;
        const Setup setup = [&](Stage& stage) {
            const Collector<int> onlooker{stage.script.add<Meddler>("meddler", sockets, action).out};
            sockets.send("x");
        };
        SCOPED_TRACE(&action - actions.data());
        for (const char* streams : {"", "num-rngs = 1"}) {
            EXPECT_THAT(errorOfRun(settings() + streams, setup), mentions("Script.meddler", "would miss", "inject()"));
        }
        EXPECT_EQ(errorOfRun("", setup), "");
    }
}

TEST_F(Divergence, WhatAWatchMayDoReplays) {
    const std::vector<Meddler::Action> actions{
        [](Meddler& self) { self.inject(self.in, 1); },
        [](Meddler& self) { self.getSimulation()->getHandle().scheduleKeyedEvent(2s, self.in, 1).cancel(); },
        [](Meddler& self) { self.watch.write("ack"); },
        [](Meddler& self) { self.watch.stop(); },
        [](Meddler& self) { self.endSimulation(); },
    };
    for (const Meddler::Action& action : actions) {
        const support::SocketPair sockets;
        const Setup setup = [&](Stage& stage) {
            stage.sim.setLogSink([](const Module&, LogLevel, std::string_view) {});
            stage.script.add<Meddler>("meddler", sockets, action, std::vector<std::string>{"pong"});
            sockets.send("x");
        };
        EXPECT_EQ(errorOfChange(setup, setup), "") << &action - actions.data();
    }
}

TEST_F(Divergence, AModuleThatComesAndGoesMayWriteBetweenEvents) {
    struct Greeter : Module {
        explicit Greeter(int socket) : descriptor(socket) {}
        void initialize() override {
            watch.start(descriptor);
            watch.write("hello");
            leave.scheduleAfter(1s);
        }
        void finish() override { watch.write("bye"); }
        int descriptor;
        Watch watch{this, [] {}};
        Timer leave{this, [this] { deleteModule(); }};
    };
    const support::SocketPair sockets;
    const Setup setup = [&](Stage& stage) {
        stage.script.at(1s, [&] { stage.script.add<Greeter>("greeter", sockets.getModelEnd()); });
        stage.script.noteAt(3s, "last");
    };
    EXPECT_EQ(errorOfChange(setup, setup, "replay-compare-output = true"), "");
    EXPECT_EQ(sockets.receive(), "hellobye");
}

TEST_F(Divergence, ComparesWhatIsWritten) {
    const support::SocketPair sockets;
    const auto writing = [&](const std::vector<std::string>& words) -> Setup {
        return [&sockets, words](Stage& stage) {
            stage.script.add<Meddler>(
                "meddler", sockets, [](Meddler&) {}, words);
        };
    };
    EXPECT_THAT(errorOfChange(writing({"a", "bc"}), writing({"a", "bx"})),
                mentions("Script.meddler writes \"bx\" at t=1s", "wrote \"bc\"", "byte 1"));
    EXPECT_THAT(list(), mentions("output Script.meddler \"bc\""));
    const std::string comparing = "replay-compare-output = true";
    for (const std::string& mode : {replaying(), stimulating() + comparing}) {
        EXPECT_EQ(errorOfRun(mode, writing({"a", "bc"})), "");
        EXPECT_THAT(errorOfRun(mode, writing({"a"})), mentions("has not written \"bc\""));
        EXPECT_THAT(errorOfRun(mode, writing({"a", "bc", "d"})), mentions("\"d\"", "which the live run did not"));
    }
    // As a module does that leaves its device alone if isReplaying().
    EXPECT_EQ(errorOfRun(replaying(), writing({})), "");
    EXPECT_THAT(errorOfRun(replaying() + comparing, writing({})), mentions("has not written \"a\""));
    EXPECT_EQ(errorOfRun(stimulating(), writing({"other"})), "");
}

}  // namespace
