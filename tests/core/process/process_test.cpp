#include "support/process_test.h"

#include <memory>
#include <stdexcept>

namespace {

using support::Farewell;
class Processes : public support::ProcessTest {};

tw::Process nap(Script& script, tw::Duration length, std::string name) {
    const Farewell farewell{script, name + " gone"};
    co_await tw::delay(length);
    script.note(name);
}

tw::Process shrugOff(Script& script, int waits) {
    for (int i = 0; i < waits; ++i) {
        try {
            co_await tw::delay(10s);
            script.note("slept");
        } catch (const tw::Interrupted& interrupt) {
            script.note(fmt::format("{} with {} left", interrupt.cause, interrupt.remaining));
        }
    }
}

tw::Task<std::int64_t> countDown(int depth, tw::Duration atBottom) {
    if (depth > 0) co_return 1 + co_await countDown(depth - 1, atBottom);
    co_await tw::delay(atBottom);
    co_return 0;
}

tw::Process explode(tw::Duration fuse) {
    if (fuse > 0s) co_await tw::delay(fuse);
    throw std::out_of_range("boom");
}

TEST_F(Processes, SpawnRunsUpToTheFirstWaitAndEachWaitIsOneEvent) {
    start([this]() -> Story {
        note("began");
        co_await tw::delay(2s);
        note("delayed");
        co_await tw::until(tw::SimTime{5s});
        co_await tw::delay(0s);
        note("done");
        co_return 0;
    });
    note("spawned");
    EXPECT_THAT(play(), ElementsAre("began@0s", "spawned@0s", "delayed@2s", "done@5s"));
    EXPECT_EQ(sim.getEventNumber(), 3);
}

TEST_F(Processes, ATaskIsACallThatReturnsOrThrows) {
    start([this]() -> Story {
        const auto box = []() -> tw::Task<std::unique_ptr<int>> { co_return std::make_unique<int>(7); };
        const std::unique_ptr<int> seven = co_await box();
        note(std::to_string(*seven));
        try {
            co_await explode(1s);
        } catch (const std::out_of_range& error) {
            note(error.what());
        }
        co_return 0;
    });
    EXPECT_THAT(play(), ElementsAre("7@0s", "boom@1s"));
    EXPECT_EQ(sim.getEventNumber(), 1);
}

TEST_F(Processes, DeepChainsOfTasksRunAndAreDestroyedOnAFlatStack) {
    constexpr int depth = 200'000;
    start([this]() -> Story {
        const std::int64_t counted = co_await countDown(depth, 1s);
        note(std::to_string(counted));
        co_await countDown(depth, tw::Duration::never());
        co_return 0;
    });
    EXPECT_THAT(play(), ElementsAre("200000@1s"));
}

TEST_F(Processes, JoinersGoOnInOrderWhenAProcessEndsOrIsCancelled) {
    const tw::ProcessRef first = script.spawn(nap(script, 2s, "first"));
    const tw::ProcessRef second = script.spawn(nap(script, 9s, "second"));
    for (const std::string name : {"a", "b"}) {
        start([=, this]() -> Story {
            co_await first;
            note(name);
            co_await second;
            co_await first;
            note(name);
            co_return 0;
        });
    }
    script.at(3s, [&] { second.cancel(); });
    EXPECT_THAT(play(), ElementsAre("first@2s", "first gone@2s", "a@2s", "b@2s", "second gone@3s", "a@3s", "b@3s"));
    EXPECT_FALSE(first.isAlive());
}

TEST_F(Processes, InterruptsComeInOrderEachInAnEventOfItsOwn) {
    const tw::ProcessRef sleeper = script.spawn(shrugOff(script, 3));
    script.at(3s, [&] {
        sleeper.interrupt("one");
        sleeper.interrupt("two");
        note("sent");
    });
    EXPECT_THAT(play(), ElementsAre("sent@3s", "one with 7s left@3s", "two with 10s left@3s", "slept@13s"));
    EXPECT_EQ(sim.getEventNumber(), 4);
}

TEST_F(Processes, AnUncaughtInterruptFailsTheRun) {
    const tw::ProcessRef sleeper = script.spawn(nap(script, 5s, "nap"));
    script.at(1s, [&] { sleeper.interrupt(); });
    EXPECT_THAT(errorOfRun(), mentions("interrupted", "process nap", "module Script", "t=1s"));
}

TEST_F(Processes, AReferenceToAnEndedProcessIsHarmless) {
    tw::ProcessRef kept;
    {
        Stage other;
        kept = other.script.spawn(nap(other.script, 1s, "nap"));
        EXPECT_TRUE(kept.isAlive());
    }
    kept.interrupt();
    kept.cancel();
    EXPECT_FALSE(kept.isAlive());
    EXPECT_EQ(kept.getModule(), nullptr);
}

TEST_F(Processes, OneThatCancelsItselfGoesAtItsNextWait) {
    tw::ProcessRef self;
    self = start([&]() -> Story {
        const Farewell farewell{script, "gone"};
        co_await tw::delay(1s);
        self.cancel();
        note(self.isAlive() ? "alive" : "cancelled");
        co_await tw::delay(1s);
        note("not reached");
        co_return 0;
    });
    EXPECT_THAT(play(), ElementsAre("cancelled@1s", "gone@1s"));
}

TEST_F(Processes, AnExceptionFailsTheRunWithTheNameOfItsOwnProcess) {
    start([this]() -> Story {
        co_await tw::delay(2s);
        script.spawn(explode(0s));
        co_return 0;
    });
    try {
        sim.run();
        FAIL();
    } catch (const tw::Error& error) {
        EXPECT_STREQ(error.what(), "boom (in process explode, in module Script, at t=2s, event #1)");
        EXPECT_THROW(std::rethrow_if_nested(error), std::out_of_range);
    }
    EXPECT_TRUE(sim.hasFailed());
}

TEST_F(Processes, OneCanEndTheSimulationFromAnyDepth) {
    script.noteAt(2s, "too late");
    start([this]() -> Story {
        const auto end = [this]() -> Story {
            co_await tw::delay(1s);
            script.endSimulation();
        };
        co_await tw::anyOf(end(), tw::delay(5s));
        co_return 0;
    });
    EXPECT_EQ(sim.run(), tw::StopReason::Ended);
    EXPECT_EQ(sim.getTime(), tw::SimTime{1s});
}

TEST_F(Processes, BadWaitsThrowWhereTheyAreAwaited) {
    tw::ProcessRef self;
    std::vector<std::string> errors;
    const auto attempt = [&errors](auto wait) -> Story {
        try {
            co_await wait;
        } catch (const tw::Error& error) {
            errors.emplace_back(error.what());
        }
        co_return 0;
    };
    self = start([&]() -> Story {
        tw::Process once = nap(script, 1s, "nap");
        co_await once;
        co_await attempt(std::move(once));
        co_await attempt(tw::delay(-1s));
        co_await attempt(tw::until(tw::SimTime{}));
        co_await attempt(tw::anyOf(tw::delay(1s), tw::delay(-1s)));
        co_await attempt(self);
        co_return 0;
    });
    sim.run();
    EXPECT_THAT(errors, ElementsAre(mentions("once"), mentions("negative"), mentions("past"), mentions("negative"),
                                    mentions("its own end")));
    EXPECT_EQ(sim.getTime(), tw::SimTime{1s});
}

TEST_F(Processes, SpawningFromAConstructorIsRefused) {
    struct Hasty : tw::Module {
        Hasty() { spawn(explode(1s)); }
    };
    EXPECT_THAT(errorOf([this] { script.add<Hasty>("hasty"); }), mentions("constructor", "initialize()", "hasty"));
}

TEST_F(Processes, TheyGoBeforeTheMembersOfAnyModuleThatGoesWithThem) {
    struct Host : tw::Module {
        Host(Script& script, const std::string& name) : member(script, name) {}
        Farewell member;
    };
    auto& outer = script.add<Host>("outer", script, "outer member");
    auto& inner = outer.add<Host>("inner", script, "inner member");
    outer.spawn(nap(script, 5s, "outer"));
    inner.spawn(nap(script, 5s, "inner"));
    script.at(1s, [&] { outer.deleteModule(); });
    EXPECT_THAT(play(), ElementsAre("outer gone@1s", "inner gone@1s", "inner member@1s", "outer member@1s"));
}

TEST_F(Processes, HandlersMayBeCoroutines) {
    struct Echo : tw::Module {
        explicit Echo(Script& listener) : script(listener) {}
        tw::Process repeat(std::string words) {
            co_await tw::delay(2s);
            script.note(words);
        }
        Script& script;
        tw::Input<std::string> in{this, "in", &Echo::repeat};
        tw::Timer timer{this, [this] { return repeat("timer"); }};
    };
    auto& echo = script.add<Echo>("echo", script);
    script.scheduleAfter(1s, echo.in, "a text that is too long to be stored in place");
    script.scheduleAfter(2s, echo.in, "second");
    echo.timer.scheduleAfter(3s);
    EXPECT_THAT(play(), ElementsAre("a text that is too long to be stored in place@3s", "second@4s", "timer@5s"));
}

TEST_F(Processes, TheyAreListedWithWhatTheyWaitFor) {
    const tw::ProcessRef sleeper = script.spawn(nap(script, 5s, "nap"));
    script.spawn([](tw::ProcessRef other) -> tw::Process { co_await tw::anyOf(other, tw::delay(9s)); }(sleeper));
    Trace lines;
    for (const tw::ProcessRef& each : tw::listProcesses(script)) {
        lines.push_back(each.getName() + ": " + each.describeWait());
    }
    EXPECT_THAT(lines, ElementsAre("nap: t=5s", "lambda: the end of Script.nap or t=9s"));
    sim.run();
    EXPECT_THAT(tw::listProcesses(script), IsEmpty());
}

TEST_F(Processes, AWakeUpIsAnEventWithTheNameOfItsProcess) {
    struct Names : tw::EventObserver {
        void eventStarting(tw::Event& event, const tw::Partition& /*partition*/) override {
            seen.push_back(event.getModule()->getName() + "." + event.getName());
        }
        Trace seen;
    } names;
    sim.addObserver(&names);
    script.spawn(nap(script, 1s, "nap")).setName("siesta");
    script.spawn(nap(script, 2s, "nap"));
    sim.run();
    sim.removeObserver(&names);
    EXPECT_THAT(names.seen, ElementsAre("Script.siesta", "Script.nap"));
}

}  // namespace
