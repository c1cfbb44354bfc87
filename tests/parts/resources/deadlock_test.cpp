#include "support/process_test.h"

namespace {

class Deadlocks : public support::ProcessTest {
protected:
    Deadlocks() { script.noteAt(1h, "other events go on"); }

    static tw::Process eat(tw::Resource& first, tw::Resource& second, tw::Duration patience) {
        const tw::Claim one = co_await first.acquire();
        co_await tw::delay(1s);
        co_await second.use(1s, {.patience = patience});
    }
    void seat(tw::Duration patience = tw::Duration::never()) {
        script.spawn(eat(fork, knife, tw::Duration::never())).setName("left");
        script.spawn(eat(knife, fork, patience)).setName("right");
    }
    std::optional<std::string> deadlockAt(tw::Duration time) {
        sim.runUntil(tw::SimTime{time});
        return tw::findDeadlock(script);
    }

    tw::Resource fork{&script, "fork"};
    tw::Resource knife{&script, "knife"};
};

TEST_F(Deadlocks, ACircleIsNamedWhileOtherEventsGoOn) {
    seat();
    script.at(2s, [this] { script.spawn(eat(fork, knife, 1s)).setName("late"); });
    EXPECT_EQ(deadlockAt(500ms), std::nullopt);
    const std::string expected =
        "deadlock: Script.left waits for Script.knife, held by Script.right; "
        "Script.right waits for Script.fork, held by Script.left; Script.late waits for Script.fork, held by "
        "Script.left";
    EXPECT_EQ(deadlockAt(3s), expected);
    EXPECT_EQ(deadlockAt(2h), expected);
}

TEST_F(Deadlocks, ProcessesThatWaitAlikeAreCounted) {
    seat();
    for (int i = 0; i < 20; ++i) script.spawn(eat(fork, knife, 1s)).setName("late");
    EXPECT_THAT(deadlockAt(3s).value_or(""),
                testing::EndsWith("left; Script.late waits for Script.fork, held by Script.left (20 such processes)"));
}

TEST_F(Deadlocks, ACircleThatPatienceWillBreakIsNone) {
    seat(1min);
    EXPECT_EQ(deadlockAt(3s), std::nullopt);
}

TEST_F(Deadlocks, ACircleThatAnotherHolderWillBreakIsNone) {
    fork.setCapacity(2);
    start([&]() -> Story { co_return co_await fork.use(1min); });
    seat();
    EXPECT_EQ(deadlockAt(3s), std::nullopt);
}

TEST_F(Deadlocks, ACircleMayRunThroughJoinsAndGroups) {
    tw::Duration timeout = 1min;
    start([&]() -> Story {
        const tw::Claim held = co_await fork.acquire();
        const tw::ProcessRef helper = start([&]() -> Story {
            co_await tw::anyOf(fork.acquire(), tw::delay(timeout));
            co_await tw::allOf(fork.acquire(), tw::delay(10min));
            co_return 0;
        });
        co_await helper;
        co_return 0;
    });
    EXPECT_EQ(deadlockAt(3s), std::nullopt);
    EXPECT_THAT(deadlockAt(2min).value_or(""), mentions("waits for Script.fork", "which waits for the end of"));
}

TEST_F(Deadlocks, ALineThatNobodyHoldsUpIsNone) {
    fork.setCapacity(0);
    script.spawn(eat(fork, knife, 1s));
    EXPECT_EQ(deadlockAt(2h), std::nullopt);
}

}  // namespace
