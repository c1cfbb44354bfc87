#include "hosts.h"

#include <array>
#include <map>

namespace networks {
namespace {

TEST(KeyedEvents, KeepTheirPlaceAmongOthersAndCanBeCancelledOnce) {
    Stage stage;
    Script& script = stage.script;
    const tw::ScheduleKey kept = script.scheduleKeyedAt(tw::SimTime{1s}, script.in, "kept");
    script.noteAt(1s, "plain");
    script.scheduleKeyedAfter(1s, script.in, "urgent", tw::Priority{-1});
    const tw::ScheduleKey dropped = script.scheduleKeyedAfter(9s, script.in, "dropped");
    EXPECT_TRUE(script.isEventPending(dropped));
    EXPECT_TRUE(script.cancelEvent(dropped));
    EXPECT_FALSE(script.cancelEvent(dropped));
    EXPECT_THAT(stage.play(), ElementsAre("urgent@1s", "kept@1s", "plain@1s"));
    EXPECT_EQ(stage.sim.getTime(), tw::SimTime{1s});
    EXPECT_FALSE(script.isEventPending(kept));
    EXPECT_FALSE(script.cancelEvent({}));
    EXPECT_FALSE(script.scheduleKeyedAfter(tw::Duration::never(), script.in, "never"));
}

TEST(KeyedEvents, AnEventIsOverInsideItsOwnHandler) {
    struct Sleeper : tw::Module {
        tw::Input<void> wake{this, "wake", [this] { wasPending.push_back(cancelEvent(small)); }};
        tw::Input<std::array<int, 64>> load{this, "load",
                                            [this](const auto&) { wasPending.push_back(cancelEvent(large)); }};
        tw::ScheduleKey small, large;
        std::vector<bool> wasPending;
    };
    tw::Simulation sim;
    auto& sleeper = sim.build<Sleeper>();
    sleeper.small = sleeper.scheduleKeyedAfter(1s, sleeper.wake);
    sleeper.large = sleeper.scheduleKeyedAfter(1s, sleeper.load, {});
    sim.run();
    EXPECT_THAT(sleeper.wasPending, ElementsAre(false, false));
}

TEST(KeyedEvents, AKeyNeverCancelsAnotherEvent) {
    TwoHosts two;
    Host& a = two.a;
    tw::Rng rng{1};
    std::vector<std::pair<tw::ScheduleKey, tw::SimTime>> timeouts;
    std::size_t cancelled = 0;
    for (int round = 0; round < 3000; ++round) {
        const tw::SimTime due = a.simTime() + rng.intuniform(1, 40) * 1ms;
        timeouts.emplace_back(a.scheduleKeyedAt(due, a.in, {round}), due);
        auto& [key, time] = timeouts[rng.intuniform(std::max(0, round - 60), round)];
        const bool isAhead = time > a.simTime();
        ASSERT_EQ(a.cancelEvent(key), isAhead) << round;
        cancelled += isAhead ? 1 : 0;
        time = {};
        two.sim.runUntil(rng.intuniform(0, 1) * 1ms);
    }
    two.sim.run();
    EXPECT_GT(cancelled, 500U);
    EXPECT_EQ(a.got.size(), timeouts.size() - cancelled);
}

TEST(KeyedEvents, AnEventStaysOverWhenASendOfItsInstantBorrowsItsMemory) {
    TwoHosts two;
    const tw::Collector<Packet> collector{two.a.out};
    const tw::ScheduleKey key = two.a.scheduleKeyedAfter(1s, two.a.in, {});
    two.a.at(1s, [&] {
        two.a.out.send({});
        EXPECT_FALSE(two.a.isEventPending(key));
    });
    two.sim.run();
}

TEST(KeyedEvents, EitherModuleMayBeDeleted) {
    TwoHosts two;
    auto& doomed = two.net.add<Host>("doomed");
    const tw::ScheduleKey key = two.a.scheduleKeyedAfter(2s, doomed.in, {1});
    doomed.scheduleKeyedAfter(2s, two.b.in, {2});
    doomed.deleteModule();
    two.sim.runUntil(1s);
    EXPECT_FALSE(two.a.cancelEvent(key));
    two.sim.run();
    EXPECT_THAT(two.b.got, ElementsAre("2@2s"));
}

TEST(KeyedEvents, MisuseIsAnError) {
    TwoHosts two;
    auto& box = two.net.add<Box>("box");
    const tw::ScheduleKey key = two.a.scheduleKeyedAfter(1s, two.a.in, {});
    two.b.scheduleKeyedAfter(1s, two.b.in, {});
    EXPECT_THAT(errorOf([&] { two.b.cancelEvent(key); }), mentions("another module's event"));
    EXPECT_THAT(errorOf([&] { two.a.scheduleKeyedAfter(-1s, two.a.in, {}); }), mentions("past"));
    EXPECT_THAT(errorOf([&] { two.a.scheduleKeyedAfter(1s, box.in, {}); }), mentions("box.in", "handler"));
}

TEST(KeyedEventsOnThreads, OnlyThoseInTheSendersPartitionCanBeCancelled) {
    TwoHosts two{std::string{aAndBApart} + "parsim-lookahead = 1s"};
    const tw::ScheduleKey own = two.b.scheduleKeyedAfter(5s, two.b.in, {1});
    const tw::ScheduleKey early = two.a.scheduleKeyedAfter(5s, two.b.in, {2});
    two.b.at(1s, [&] { EXPECT_TRUE(two.b.cancelEvent(own)); });
    two.a.at(1s, [&] {
        const tw::ScheduleKey late = two.a.scheduleKeyedAfter(5s, two.b.in, {3});
        for (const tw::ScheduleKey key : {early, late}) {
            EXPECT_THAT(errorOf([&] { two.a.cancelEvent(key); }), mentions("another partition"));
        }
    });
    two.sim.run();
    EXPECT_THAT(two.b.got, ElementsAre("2@5s", "3@6s"));
}

}  // namespace
}  // namespace networks
