// What every event set must do. A new one joins by its name in the list at the end.

#include "ordered_set.h"
#include "shuffler.h"
#include "support/script.h"

#include <gmock/gmock.h>

#include <climits>

TICKWORK_REGISTER_CLASS(OrderedSet);

namespace event_sets {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;

constexpr tw::Ticks century = tw::Duration{24h * 36525}.ticks();

constexpr DelayShape crowded = [](std::mt19937_64& random) -> tw::Ticks { return random() % 4; };
constexpr DelayShape clocked = [](std::mt19937_64& random) -> tw::Ticks { return random() % 40 * 1'000'000; };
constexpr DelayShape even = [](std::mt19937_64& random) -> tw::Ticks { return random() % 1'000'000'000; };
constexpr DelayShape anyMagnitude = [](std::mt19937_64& random) -> tw::Ticks {
    const tw::Ticks digits = random() % 1024;
    return digits << random() % 70 >> 8;
};
constexpr DelayShape nearAndFar = [](std::mt19937_64& random) -> tw::Ticks {
    const tw::Ticks near = random() % 1000;
    return random() % 8 == 0 ? century * (random() % 4) + near : near;
};

class EventSet : public testing::TestWithParam<std::string> {
protected:
    static std::string choice() { return "futureeventset-class = " + GetParam() + "\n"; }

    /// Looks at the set and meddles with it between two events, as a scheduler or an embedding program may.
    static void meddle(tw::Simulation& sim, Shuffler& model) {
        tw::FutureEventSet& events = *sim.getFES();
        ASSERT_EQ(sim.getNextEventTime(), model.getFirstTime());
        if (model.below(2) == 0) return model.sendAhead();
        tw::Event* taken = events.removeFirst();
        ASSERT_EQ(taken->getArrivalTime(), model.getFirstTime());
        if (model.below(2) == 0) model.sendAhead();
        events.putBackFirst(taken);
    }

    static void shuffle(std::uint64_t seed, std::size_t population, int steps, DelayShape shape, const char* start) {
        SCOPED_TRACE(fmt::format("seed {}, {} pending, from {}", seed, population, start));
        tw::Simulation sim{support::ini(choice() + "sim-start-time = " + start)};
        auto& model = sim.build<Shuffler>(seed, population, shape);
        for (int step = 0; step < steps; ++step) {
            ASSERT_EQ(sim.step(), tw::StopReason::Reached);
            if (model.below(8) == 0) meddle(sim, model);
            if (step == steps / 2) {
                model.cancelAllTimers();
                model.sendAhead();
            }
            if (step == steps / 4 * 3) {
                ASSERT_EQ(sim.getFES()->getLength(), model.countPending());
            }
        }
        model.setPopulation(0);
        ASSERT_EQ(sim.run(), tw::StopReason::Idle);
        EXPECT_EQ(model.countPending(), 0U);
    }

    static void shuffleAtEverySize(DelayShape shape) {
        std::uint64_t seed = 0;
        // The third start is just short of 2^64 picoseconds.
        for (const char* start : {"0s", "-1us", "18446744.073709s", "-9000000000s"}) {
            for (const std::size_t population : {2, 7, 40, 300}) shuffle(++seed, population, 1000, shape, start);
        }
        shuffle(++seed, 20'000, 10'000, shape, "0s");
    }

    support::Stage stage_{choice()};
    support::Script& script_ = stage_.script;
    tw::FutureEventSet& events_ = *stage_.sim.getFES();
};

TEST_P(EventSet, AgreesWithASortedListWhenMostTimesTie) { shuffleAtEverySize(crowded); }
TEST_P(EventSet, AgreesWithASortedListOnAClockGrid) { shuffleAtEverySize(clocked); }
TEST_P(EventSet, AgreesWithASortedListOnEvenlySpreadTimes) { shuffleAtEverySize(even); }
TEST_P(EventSet, AgreesWithASortedListOnDelaysOfAnyMagnitude) { shuffleAtEverySize(anyMagnitude); }
TEST_P(EventSet, AgreesWithASortedListOnTimesCenturiesApart) { shuffleAtEverySize(nearAndFar); }

TEST_P(EventSet, AgreesWithASortedListOnLongTimesThatDifferInTheirLastDigits) {
    const DelayShape nearlyTied = [](std::mt19937_64& random) -> tw::Ticks {
        const tw::Ticks hours = random() % 100 * tw::Duration{1h}.ticks();
        return hours + random() % 50;
    };
    for (const std::size_t population : {40, 300}) shuffle(population, population, 3000, nearlyTied, "0s");
}

TEST_P(EventSet, AgreesWithASortedListWhileTheEventsGrowManyAndFewAgain) {
    tw::Simulation sim{support::ini(choice())};
    auto& model = sim.build<Shuffler>(1, 4, even);
    for (const std::size_t population : {100, 4, 2500, 500, 4, 100}) {
        model.setPopulation(population);
        ASSERT_EQ(sim.runUntil(population == 500 ? 12ms : 2ms), tw::StopReason::Reached);
        ASSERT_EQ(sim.getNextEventTime(), model.getFirstTime());
    }
    EXPECT_EQ(sim.getFES()->getLength(), model.countPending());
}

TEST_P(EventSet, AgreesWithASortedListAtTheEdgesOfSixtyFourBits) {
    const DelayShape wholeEras = [](std::mt19937_64& random) -> tw::Ticks {
        const tw::Ticks eras = random() % 16 == 0 ? 1 : 0;
        return (eras << 64) + random() % 3 - eras;
    };
    std::uint64_t seed = 0;
    for (const DelayShape shape : {crowded, wholeEras}) {
        for (const std::size_t population : {2, 33, 300}) shuffle(++seed, population, 1000, shape, "-3ps");
    }
}

TEST_P(EventSet, GivesNullWhenEmpty) {
    EXPECT_TRUE(events_.isEmpty());
    EXPECT_EQ(events_.peekFirst(), nullptr);
    EXPECT_EQ(events_.removeFirst(), nullptr);
    EXPECT_EQ(events_.getLength(), 0U);
}

TEST_P(EventSet, OrdersByTimeThenPriorityThenScheduling) {
    script_.noteAt(2s, "late", tw::Priority{INT_MIN});
    script_.noteAt(1s, "last", tw::Priority{INT_MAX});
    script_.noteAt(1s, "a");
    script_.noteAt(1s, "b");
    script_.noteAt(1s, "first", tw::Priority{INT_MIN});
    EXPECT_THAT(stage_.play(), ElementsAre("first@1s", "a@1s", "b@1s", "last@1s", "late@2s"));
}

TEST_P(EventSet, HonoursPriorityAmongEventsScheduledForNow) {
    script_.at(1s, [&] {
        script_.noteAt(1s, "X");
        script_.noteAt(1s, "Y", tw::Priority{-1});
    });
    EXPECT_THAT(stage_.play(), ElementsAre("Y@1s", "X@1s"));
}

TEST_P(EventSet, PutsATimerThatMovesToTheSameTimeBehindItsPeers) {
    script_.timer.scheduleAfter(1s);
    script_.noteAt(1s, "before");
    script_.timer.scheduleAfter(1s);
    script_.noteAt(1s, "after");
    EXPECT_THAT(stage_.play(), ElementsAre("before@1s", "timer@1s", "after@1s"));
}

TEST_P(EventSet, ShowsAMovedTimerOnlyAtItsNewTime) {
    script_.timer.scheduleAfter(1s);
    script_.timer.scheduleAfter(5s);
    EXPECT_EQ(events_.peekFirst()->getArrivalTime(), tw::SimTime{5s});
    script_.timer.scheduleAfter(2s);
    EXPECT_EQ(events_.peekFirst()->getArrivalTime(), tw::SimTime{2s});
    EXPECT_EQ(events_.getLength(), 1U);
    script_.timer.cancel();
    EXPECT_TRUE(events_.isEmpty());
}

TEST_P(EventSet, TakesEarlierEventsAfterAPeekFarAhead) {
    script_.noteAt(1'000'000h, "far");
    ASSERT_NE(events_.peekFirst(), nullptr);
    support::Trace expected;
    for (int i = 500; i > 0; --i) script_.noteAt(1s * i, "near");
    for (int i = 1; i <= 500; ++i) expected.push_back(fmt::format("near@{}s", i));
    expected.emplace_back("far@3600000000s");
    EXPECT_EQ(stage_.play(), expected);
}

TEST_P(EventSet, RestoresTheOrderOfEventsThatArePutBack) {
    for (const char* name : {"a", "b", "c"}) script_.noteAt(2s, name);
    tw::Event* a = events_.removeFirst();
    tw::Event* b = events_.removeFirst();
    script_.noteAt(1s, "earlier");
    script_.noteAt(2s, "d");
    events_.putBackFirst(b);
    events_.putBackFirst(a);
    EXPECT_THAT(stage_.play(), ElementsAre("earlier@1s", "a@2s", "b@2s", "c@2s", "d@2s"));
}

TEST_P(EventSet, SurvivesTheCancellationOfNearlyEverything) {
    std::deque<tw::Timer> timers;
    for (int i = 0; i < 20'000; ++i) {
        timers.emplace_back(&script_, [this] { script_.note("kept"); }).scheduleAfter(2s + 1ms * i);
    }
    script_.at(1s, [&] {
        for (std::size_t i = 0; i < timers.size(); ++i) {
            if (i % 10'000 != 0) timers[i].cancel();
        }
    });
    EXPECT_THAT(stage_.play(), ElementsAre("kept@2s", "kept@12s"));
}

INSTANTIATE_TEST_SUITE_P(Every, EventSet, testing::Values("EventLadder", "EventHeap", "OrderedSet"),
                         [](const auto& named) { return named.param; });

}  // namespace
}  // namespace event_sets
