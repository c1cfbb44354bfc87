#include <tickwork/continuous.h>

#include "core/checkpoint/checkpoint_test.h"

#include <cmath>
#include <numbers>

namespace {

using One = std::array<double, 1>;
using Two = std::array<double, 2>;
using testing::DoubleNear;
using testing::Pointwise;
using enum tw::Crossing;

constexpr double microsecond = 1e-6;
constexpr double pi = std::numbers::pi;

template <std::size_t N>
struct Plant : tw::Module {
    Plant(const std::array<double, N>& initial, auto derivative) : x(this, "x", initial, derivative) {}
    void watch(auto function, tw::Crossing direction = Either) {
        x.onCrossing(function, direction, [this] { times.push_back(simTime().toSeconds()); });
    }

    tw::Continuous<N> x;
    std::vector<double> times;
};

struct Bench : Stage {
    using Stage::Stage;
    template <std::size_t N>
    Plant<N>& add(const std::array<double, N>& initial, auto derivative) {
        return script.add<Plant<N>>("plant", initial, derivative);
    }
    Plant<1>& addClock() {
        return add(One{0}, [](const One&) { return One{1}; });
    }
    Plant<2>& addSine() {
        return add(Two{0, 1}, [](const Two& x) { return Two{x[1], -x[0]}; });
    }
    Plant<2>& addBall(double restitution, double floor = 0, tw::Crossing direction = Falling) {
        Plant<2>& ball = add(Two{floor + 1, 0}, [](const Two& x) { return Two{x[1], -9.81}; });
        const auto height = [floor](const Two& x) { return x[0] - floor; };
        ball.watch(height, direction);
        ball.x.onCrossing(height, direction, [=, &ball] { ball.x.set({floor, -restitution * ball.x.get()[1]}); });
        return ball;
    }
    std::string errorOfRun() {
        return errorOf([this] {
            sim.run();
            sim.finish();
        });
    }
};

class ContinuousMethod : public testing::TestWithParam<bool> {
protected:
    static std::string with(const std::string& lines) { return fmt::format("**.stiff = {}\n{}", GetParam(), lines); }
};
INSTANTIATE_TEST_SUITE_P(ExplicitAndStiff, ContinuousMethod, testing::Bool());

TEST_P(ContinuousMethod, BouncesAsTheClosedFormSaysWithOneEventABounce) {
    Bench bench{with("sim-time-limit = 2.5s")};
    const Plant<2>& ball = bench.addBall(0.7);
    bench.sim.run();
    std::vector expected{std::sqrt(2 / 9.81)};
    for (int bounce = 1; bounce < 11; ++bounce)
        expected.push_back(expected.back() + 2 * expected[0] * std::pow(0.7, bounce));
    EXPECT_THAT(ball.times, Pointwise(DoubleNear(1e-9), expected));
    EXPECT_EQ(bench.sim.getEventNumber(), 11);
}

TEST_P(ContinuousMethod, FindsASlowCrossingAndThoseOfASineToAMicrosecond) {
    Bench slow{with("")};
    Plant<1>& room = slow.add(One{80}, [](const One& x) { return One{(20 - x[0]) / 3600}; });
    room.watch([](const One& x) { return x[0] - 30; });
    slow.sim.run();
    EXPECT_THAT(room.times, ElementsAre(DoubleNear(3600 * std::log(6), microsecond)));
    EXPECT_EQ(slow.sim.getEventNumber(), 1);

    Bench fast{with("sim-time-limit = 13s")};
    Plant<2>& sine = fast.addSine();
    sine.watch([](const Two& x) { return x[0]; }, Rising);
    fast.sim.run();
    EXPECT_THAT(sine.times, Pointwise(DoubleNear(microsecond), {2 * pi, 4 * pi}));
}

TEST_P(ContinuousMethod, GivesTheDerivativeTheTime) {
    Bench bench{with("")};
    int calls = 0;
    Plant<1>& plant = bench.add(One{0}, [&calls](const One& x, double t) {
        ++calls;
        return One{std::cos(t) + std::sin(t) - x[0]};
    });
    bench.script.at(1s, [&] { plant.x.prepareChange(); });
    bench.sim.runUntil(3s);
    EXPECT_NEAR(plant.x.get()[0], std::sin(3), 1e-9);
    EXPECT_LT(calls, 30'000);
}

TEST(Continuous, MissesNoCrossingWithinALongStep) {
    Bench dip;
    Plant<1>& clock = dip.addClock();
    clock.watch([](const One& x) { return std::abs(x[0] - 5000) - 0.001; });
    dip.sim.run();
    EXPECT_THAT(clock.times, Pointwise(DoubleNear(microsecond), {4999.999, 5000.001}));

    Bench waves{"sim-time-limit = 1000s"};
    Plant<1>& phase = waves.addClock();
    phase.watch([](const One& x) { return std::sin(x[0]) - 0.9999; });
    waves.sim.run();
    ASSERT_EQ(phase.times.size(), 2 * 159);
    EXPECT_NEAR(phase.times.back(), 158 * 2 * pi + pi - std::asin(0.9999), microsecond);
}

TEST(Continuous, SolvesRobertsonsStiffReactions) {
    using Three = std::array<double, 3>;
    Bench bench{"**.stiff = true\n**.relativeTolerance = 1e-8"};
    int calls = 0;
    Plant<3>& mix = bench.add(Three{1, 0, 0}, [&calls](const Three& x) {
        ++calls;
        const double first = -0.04 * x[0] + 1e4 * x[1] * x[2];
        const double third = 3e7 * x[1] * x[1];
        return Three{first, -first - third, third};
    });
    bench.sim.runUntil(40s);
    EXPECT_THAT(mix.x.get(),
                ElementsAre(DoubleNear(0.7158271, 1e-6), DoubleNear(9.185535e-6, 1e-11), DoubleNear(0.2841637, 1e-6)));
    bench.sim.runUntil(tw::SimTime{400000s});
    EXPECT_NEAR(mix.x.get()[0], 4.9383e-3, 1e-6);
    EXPECT_LT(calls, 50'000);
}

TEST(Continuous, FollowsManyVariables) {
    using Chain = std::array<double, 7>;
    Bench bench;
    Plant<7>& chain = bench.add(Chain{1}, [](const Chain& x) {
        Chain slope{-x[0]};
        for (std::size_t i = 1; i < x.size(); ++i) slope[i] = x[i - 1] - x[i];
        return slope;
    });
    bench.sim.runUntil(2s);
    EXPECT_NEAR(chain.x.get()[6], std::exp(-2) * 64 / 720, 1e-10);
    EXPECT_EQ(bench.sim.getEventNumber(), 0);
}

TEST(Continuous, KeepsThePastWhenItsInputChanges) {
    Bench bench;
    double rate = 1;
    Plant<1>& tank = bench.add(One{0}, [&rate](const One&) { return One{rate}; });
    tank.watch([](const One& x) { return x[0] - 100; });
    bench.script.at(10s, [&] {
        tank.x.prepareChange();
        rate = 2;
    });
    bench.script.at(20s, [&] {
        tank.x.set({tank.x.get()[0] + 20});
        rate = 5;
    });
    bench.sim.run();
    EXPECT_THAT(tank.times, ElementsAre(30));
}

TEST(Continuous, RefusesAChangeThatItWasNotToldOf) {
    Bench bench;
    double rate = 1;
    Plant<1>& tank = bench.add(One{0}, [&rate](const One&) { return One{rate}; });
    bench.script.at(10s, [&] { rate = 2; });
    bench.script.at(20s, [&] { tank.x.get(); });
    EXPECT_THAT(bench.errorOfRun(), mentions("plant.x", "t=20s", "prepareChange"));
}

TEST(Continuous, HandlesACrossingThatSharesItsInstantWithAChange) {
    Bench bench;
    Plant<1>& clock = bench.addClock();
    clock.watch([](const One& x) { return x[0] - 5; });
    bench.script.at(
        5s, [&] { clock.x.set({6}); }, tw::Priority{-1});
    bench.sim.run();
    EXPECT_THAT(clock.times, ElementsAre(5));
}

TEST(Continuous, CostsASampledControllerNoEventsAndFewSteps) {
    Bench bench{"sim-time-limit = 10s"};
    int calls = 0;
    Plant<1>& plant = bench.add(One{1}, [&calls](const One& x) { return ++calls, One{-x[0]}; });
    plant.watch([](const One& x) { return x[0] - 2; });
    for (int tick = 1; tick <= 1000; ++tick) bench.script.at(tick * 10ms, [&] { plant.x.prepareChange(); });
    bench.sim.run();
    EXPECT_NEAR(plant.x.get()[0], std::exp(-10), 1e-10);
    EXPECT_EQ(bench.sim.getEventNumber(), 1000);
    EXPECT_LT(calls, 20'000);
}

TEST(Continuous, NamesCrossingsThatPileUp) {
    for (const auto& [restitution, floor] : {std::pair{0.7, 0.0}, {0.7, 100.0}, {0.05, 0.1}, {0.99, 0.0}}) {
        for (const tw::Crossing direction : {Falling, Either}) {
            Bench bench;
            bench.addBall(restitution, floor, direction);
            EXPECT_THAT(bench.errorOfRun(), mentions("plant.x", "pile up", "t="));
            EXPECT_NEAR(bench.sim.getTime().toSeconds(), std::sqrt(2 / 9.81) * (1 + restitution) / (1 - restitution),
                        1e-3);
        }
    }
    Bench bench;
    double power = 0.01;
    Plant<1>& room = bench.add(One{19}, [&power](const One&) { return One{power}; });
    room.x.onCrossing([](const One& x) { return x[0] - 20; }, Either, [&] { power = -power; });
    EXPECT_THAT(bench.errorOfRun(), mentions("plant.x", "pile up", "t=100."));
}

TEST(Continuous, NamesAStateThatCannotGoOn) {
    const auto errorOfSolving = [](auto derivative, bool isWatched) {
        Bench bench;
        Plant<1>& plant = bench.add(One{1}, derivative);
        if (isWatched) plant.watch([](const One& x) { return x[0] + 7; });
        bench.script.at(5s, [&] { plant.x.get(); });
        return bench.errorOfRun();
    };
    for (const bool isWatched : {false, true}) {
        EXPECT_THAT(errorOfSolving([](const One& x) { return One{-1 + 0 * std::sqrt(x[0])}; }, isWatched),
                    mentions("plant.x", "NaN", "t=1s"));
        EXPECT_THAT(errorOfSolving([](const One& x) { return One{x[0] * x[0] / 1.55}; }, isWatched),
                    mentions("plant.x", "shrink to nothing", "t=1.5"));
        EXPECT_THAT(errorOfSolving([](const One& x) { return One{x[0] > 0 ? -0.8 : 0.8}; }, isWatched),
                    mentions("plant.x", "shrink to nothing", "t=1.25"));
        EXPECT_THAT(
            errorOfSolving([](const One& x) { return x[0] < 3 ? One{1} : throw tw::Error("no row"); }, isWatched),
            mentions("plant.x", "no row", "t=2s"));
    }
}

TEST(Continuous, TakesNoOffenceAtAFailureThatAChangePrevents) {
    Bench bench{"sim-time-limit = 1.4s"};
    Plant<1>& plant = bench.add(One{1}, [](const One& x) { return One{-1 + 0 * std::sqrt(x[0])}; });
    plant.watch([](const One& x) { return x[0] - 7; });
    bench.script.at(500ms, [&] { plant.x.set({1}); });
    bench.sim.run();
    EXPECT_NEAR(plant.x.get()[0], 0.1, 1e-12);
}

TEST(Continuous, RefusesBadInput) {
    EXPECT_THAT(errorOf([] { Bench{"**.relativeTolerance = 0"}.addClock(); }),
                mentions("x.relativeTolerance", "1e-15"));
    EXPECT_THAT(errorOf([] { Bench{"**.sampleInterval = -1s"}.addClock(); }), mentions("x.sampleInterval", "0s or"));
    EXPECT_THAT(errorOf([] { Bench{}.addClock().x.set({NAN}); }), mentions("plant.x", "NaN", "t=0s"));
}

TEST(Continuous, EndsARunWithNoCrossingInSight) {
    Bench bench{"**.lookAhead = 2000"};
    bench.addSine().watch([](const Two& x) { return x[0] - 2; });
    bench.sim.run();
    EXPECT_EQ(bench.sim.getEventNumber(), 0);
}

TEST(Continuous, ReachesAFarCrossingOrSaysThatItHasMissedIt) {
    const auto addDamped = [](Bench& bench) -> Plant<2>& {
        Plant<2>& plant = bench.add(Two{0, 1}, [](const Two& x) { return Two{x[1] - x[0] / 50, -x[0] - x[1] / 50}; });
        plant.watch([](const Two& x) { return std::hypot(x[0], x[1]) - std::exp(-1); });
        return plant;
    };
    Bench limited{"**.lookAhead = 100\nsim-time-limit = 60s"};
    const Plant<2>& plant = addDamped(limited);
    limited.sim.run();
    EXPECT_THAT(plant.times, ElementsAre(DoubleNear(50, microsecond)));

    Bench endless{"**.lookAhead = 100"};
    addDamped(endless);
    endless.script.at(60s, [] {});
    EXPECT_THAT(endless.errorOfRun(), mentions("plant.x", "lookAhead"));
}

TEST(Continuous, LetsAProcessWaitForACrossing) {
    Bench bench;
    Plant<1>& clock = bench.addClock();
    const auto wait = [](Plant<1>& plant, Script& script) -> tw::Task<void> {
        for (const double mark : {3.0, 100.0, 20.0}) {
            const bool hasCome =
                co_await plant.x.nextCrossing([mark](const One& x) { return x[0] - mark; }, Rising, 10s);
            script.note(hasCome ? "crossed" : "late");
        }
    };
    bench.script.at(0s, [&] { clock.spawn(wait(clock, bench.script)); });
    EXPECT_THAT(bench.play(), ElementsAre("crossed@3s", "late@13s", "crossed@20s"));
    EXPECT_EQ(bench.sim.getTime(), 20s);
}

/// A room whose heater is switched at two temperatures, and whose door opens at random.
struct Room : tw::Module {
    void build() override {
        air.onCrossing([](const One& x) { return x[0] - 21; }, Rising, [this] { heat(false); });
    }
    void initialize() override {
        reinitialize();
        door.scheduleAfter(rng().exponential(20s));
    }
    void reinitialize() override {
        air.onCrossing([](const One& x) { return x[0] - 19; }, Falling, [this] { heat(true); });
    }
    void finish() override { recordScalar("last", air.get()[0]); }
    void heat(bool isOn) {
        isHeating = isOn;
        switches.record(simTime().sinceEpoch());
    }
    void openDoor() {
        air.set({std::max(air.get()[0] - 0.3, 19.1)});
        door.scheduleAfter(rng().exponential(20s));
    }

    tw::Param<double> power{this, "power", {.defaultValue = 30.0, .isMutable = true}};
    bool isHeating = true;
    tw::Continuous<1> air{this,
                          "air",
                          One{20},
                          [this](const One& x) { return One{((isHeating ? power() : 0) - x[0]) / 100}; },
                          {.names = {"degrees"}}};
    tw::Timer door{this, "door", &Room::openDoor};
    tw::Statistic switches{this, "switches", {.vector = true}};
    TICKWORK_STATE(isHeating)
};

/// Adds a room at 50 s, and deletes it at 150 s.
struct Wing : tw::Module {
    void build() override { add<Room>("room"); }
    void initialize() override { works.schedulePeriodic(50s, 100s); }
    void rebuild() {
        if (Module* annex = findChild("annex")) return annex->deleteModule();
        add<Room>("annex");
    }

    tw::Timer works{this, "works", &Wing::rebuild};
    TICKWORK_STATE()
};

struct House : tw::Module {
    bool isParallelSafe() const override { return true; }
    void build() override { addVector<Wing>("wing", 4); }
};

const std::string usual = "sim-time-limit = 300s\nrecord-fingerprint = true\n**.power.change-at = 200s: 40\n";

support::Answer runHouse(const std::string& lines) {
    tw::Simulation sim{ini(lines)};
    sim.build<House>();
    return support::Answer::of(sim, false);
}

TEST(Continuous, KeepsThePastWhenAParameterChanges) {
    struct Inner : tw::Module {
        explicit Inner(const tw::Param<double>& rate)
            : x(this, "x", One{0}, [&rate](const One&) { return One{rate()}; }) {}
        tw::Continuous<1> x;
    };
    struct Outer : tw::Module {
        tw::Param<double> rate{this, "rate", {.defaultValue = 1.0, .isMutable = true}};
    };
    tw::Simulation sim{ini("*.rate.change-at = 10s: 2")};
    auto& outer = sim.build<Outer>();
    const Inner& inner = outer.add<Inner>("inner", outer.rate);
    sim.runUntil(20s);
    sim.setParam(outer.rate.getFullPath(), "5");
    sim.runUntil(10s);
    EXPECT_NEAR(inner.x.get()[0], 10 + 20 + 50, 1e-9);
}

TEST(Continuous, HasTheSameAnswerWhenItIsReadAndRecorded) {
    const auto runRoom = [](const std::string& lines, tw::Duration stride) {
        tw::Simulation sim{ini(usual + lines)};
        const Room& room = sim.build<Room>();
        for (tw::SimTime time{stride}; time < 300s; time += stride) {
            sim.runUntil(time);
            EXPECT_THAT(room.air.getVariables(), ElementsAre(std::pair{std::string{"air.degrees"}, room.air.get()[0]}));
        }
        sim.run();
        const auto* samples = room.findMember<tw::Statistic>("air.degrees");
        EXPECT_EQ(samples != nullptr ? samples->getCount() : 0, lines.empty() ? 0 : 43);
        return std::tuple{room.air.get()[0], room.switches.getSum(), room.switches.getCount()};
    };
    const auto unseen = runRoom("", 1h);
    EXPECT_GT(std::get<2>(unseen), 10);
    EXPECT_EQ(runRoom("", 330ms), unseen);
    EXPECT_EQ(runRoom("**.sampleInterval = 7s", 1h), unseen);
}

TEST(ContinuousThreads, HasTheSameAnswerUnderEveryScheduler) {
    const std::string lines = usual + "**.sampleInterval = 7s\n";
    const support::Answer expected = runHouse(lines);
    for (const char* scheduler : {"ParallelScheduler\nparsim-num-partitions = 2", "LockStepScheduler"})
        expectSame(runHouse(lines + "scheduler-class = " + scheduler), expected);
}

using ContinuousCheckpoint = support::CheckpointTest;

TEST_F(ContinuousCheckpoint, GoesOnToTheSameAnswer) {
    for (const std::string extra : {"", "**.stiff = true\n**.relativeTolerance = 1e-6\n**.sampleInterval = 7s"}) {
        const support::Answer expected = runHouse(usual + extra);
        for (const tw::Duration time : {0s, 77s, 200s}) {
            saveAt<House>(time, usual + extra);
            tw::Simulation sim{ini(usual + extra)};
            sim.build<House>();
            sim.restore(file);
            expectSame(support::Answer::of(sim, false), expected);
        }
    }
}

TEST_F(ContinuousCheckpoint, GoesOnWithAnotherParameterAndALaterLimit) {
    saveAt<Room>(77s, "sim-time-limit = 78s");
    const auto finalState = [&](const std::string& lines, bool isRestored) {
        tw::Simulation sim{ini("sim-time-limit = 300s\n" + lines)};
        const Room& room = sim.build<Room>();
        if (isRestored) sim.restore(file);
        sim.run();
        return room.air.get()[0];
    };
    EXPECT_EQ(finalState("", true), finalState("", false));
    EXPECT_EQ(finalState("*.power = 50", true), finalState("*.power.change-at = 77s: 50", false));
}

TEST_F(ContinuousCheckpoint, NamesCrossingsThatWereNotMadeAgain) {
    struct Forgetful : Room {
        void reinitialize() override {}
        void initialize() override { Room::reinitialize(); }  // NOLINT(bugprone-parent-virtual-call)
    };
    saveAt<Forgetful>(5s);
    EXPECT_THAT(errorOfRestoring<Forgetful>(), mentions("air had 2 crossings", "reinitialize()"));
}

}  // namespace
