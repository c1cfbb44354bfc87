#include <gmock/gmock.h>

#include <optional>
#include <random>

#include "support/kernel_test.h"
#include "support/pooled_network.h"
#include "support/recording_probe.h"

namespace {

using support::Probe;

/// A network with two probes, whose statistics are all pooled.
struct TwoProbes {
    explicit TwoProbes(const std::string& lines = "", const tw::StatisticOptions& ofA = {},
                       const tw::StatisticOptions& ofB = {})
        : sim(ini(lines + "\n**.statistic-pooling = true")), a(net.add<Probe>("a", ofA)), b(net.add<Probe>("b", ofB)) {
        sim.initialize();
    }
    const tw::Results& finish() {
        sim.finish();
        return sim.getResults();
    }
    double pooled(std::string_view name) { return finish().getScalar("Module", name); }

    tw::Simulation sim;
    tw::Module& net = sim.build<tw::Module>();
    Probe& a;
    Probe& b;
};

TEST(Pool, EqualsOneStatisticThatGotAllTheSamples) {
    const tw::StatisticOptions options{.histogram = true, .percentiles = true};
    std::mt19937_64 random{4};
    for (const int count : {0, 1, 100, 6000}) {
        TwoProbes run{"", options, options};
        support::ProbeRun alone{"**.length.statistic-recording = false", options};
        for (int i = 0; i < count; ++i) {
            const double value = static_cast<double>(random() >> 11) * (i % 3 == 0 ? 1e-9 : -1e-13);
            (i % 3 == 0 ? run.a : run.b).delay.record(value);
            alone.probe.delay.record(value);
        }
        for (const tw::ScalarResult& scalar : alone.finish().getData().modules.at("Probe").scalars) {
            EXPECT_THAT(run.pooled(scalar.name), testing::NanSensitiveDoubleNear(scalar.value, 0)) << scalar.name;
        }
        if (count < 2) continue;
        EXPECT_EQ(run.finish().getHistogram("Module", "delay:histogram"),
                  alone.finish().getHistogram("Probe", "delay:histogram"));
        EXPECT_EQ(run.finish().getScalar("Module.b", "delay:count"), count * 2 / 3);
    }
}

TEST(Pool, WeighsLevelsByTheirTimeAndAddsUpCounters) {
    TwoProbes run{"warmup-period = 2s"};
    std::optional<tw::Counter> early{std::in_place, &run.b, "jobs"};
    tw::Counter jobs{&run.a, "jobs"};
    run.a.length.set(1);
    run.b.length.set(6);
    run.sim.runUntil(tw::SimTime{4s});
    early->add(3);
    early.reset();
    jobs.add(5);
    run.b.deleteModule();
    run.sim.runUntil(tw::SimTime{10s});
    EXPECT_THAT(jobs.getPooledFigures(),
                ElementsAre(tw::ScalarResult{"count", "", 8}, tw::ScalarResult{"rate", "1/s", 1}));
    EXPECT_EQ(run.pooled("length:timeavg"), 2);  // 1 for 8 s and 6 for 2 s
    EXPECT_EQ(run.pooled("length:total"), 2.5);
    EXPECT_EQ(run.pooled("length:max"), 6);
    EXPECT_EQ(run.pooled("jobs:count"), 8);
    EXPECT_EQ(run.pooled("jobs:rate"), 1);
}

TEST(Pool, TakesOnlyThoseThatArePooledAndRecorded) {
    for (const char* line : {"*.b.delay.statistic-pooling = false", "*.b.delay.statistic-recording = false"}) {
        TwoProbes run{line, {}, {.pooled = true}};
        run.a.delay.record(1);
        run.b.delay.record(2);
        EXPECT_EQ(run.pooled("delay:sum"), 1) << line;
    }
}

TEST(Pool, HasNoPercentilesThatWouldLeaveSamplesOut) {
    TwoProbes run{"", {.percentiles = true}};
    EXPECT_FALSE(run.finish().hasScalar("Module", "delay:p50"));
    EXPECT_TRUE(run.finish().hasScalar("Module.a", "delay:p50"));
}

TEST(Pool, IsReadFromItsStatisticUntilTheResultsAreComplete) {
    TwoProbes run{""};
    run.a.delay.record(1);
    const auto errorFor = [&run](const char* path) {
        return errorOf([&] { run.sim.getResults().getScalar(path, "delay:sum"); });
    };
    EXPECT_THAT(errorFor("Module"), mentions("'delay:sum' yet", "getPooledFigures()"));
    run.a.recordScalar("other", 2);
    EXPECT_THAT(errorFor("Module.a"), mentions("'delay:sum' yet", "getFigures()"));
    EXPECT_EQ(run.pooled("delay:sum"), 1);
    EXPECT_THAT(errorFor("Modul"), testing::AllOf(mentions("has no results"), testing::Not(mentions("yet"))));
}

TEST(Pool, RefusesMembersThatDoNotFit) {
    EXPECT_THAT(errorOf([] { TwoProbes("", {.unit = "ms"}, {.unit = "s"}); }), mentions("'delay'", "'ms'", "'s'"));
    EXPECT_THAT(errorOf([] { TwoProbes("", {}, {.unit = "B"}); }), mentions("no unit", "'B'"));
    EXPECT_THAT(errorOf([] { TwoProbes("", {.bins = {0, 1, 2}}, {.bins = {0, 1, 3}}); }), mentions("different bins"));
    TwoProbes run;
    EXPECT_THAT(errorOf([&] { tw::Counter(&run.net, "delay"); }), mentions("a Statistic and another a Counter"));
}

TEST(Pool, LearnsItsUnitFromDurationsAndRefusesBareNumbersBesideThem) {
    TwoProbes silent;
    silent.a.delay.record(2s);
    EXPECT_EQ(silent.finish().getData().modules.at("Module").scalars.at(1), (tw::ScalarResult{"delay:sum", "s", 2}));

    TwoProbes mixed;
    mixed.a.delay.record(2s);
    mixed.b.delay.record(2000);
    EXPECT_THAT(errorOf([&] { mixed.finish(); }), mentions("'delay'", "no unit", "'s'"));
    EXPECT_FALSE(mixed.finish().hasScalar("Module", "delay:sum"));
    EXPECT_EQ(mixed.finish().getScalar("Module.b", "delay:sum"), 2000);
}

TEST(Pool, IncludesTheNetworksOwnStatisticOrRefusesIt) {
    support::ProbeRun run{"", {.pooled = true}};
    run.probe.delay.record(1);
    run.probe.add<Probe>("inner", tw::StatisticOptions{.pooled = true}).delay.record(2);
    EXPECT_EQ(run.scalar("delay:sum"), 3);
    EXPECT_THAT(run.finish().getData().modules.at("Probe").scalars, testing::SizeIs(10));

    support::ProbeRun clash;
    EXPECT_THAT(errorOf([&] { clash.probe.add<Probe>("inner", tw::StatisticOptions{.pooled = true}); }),
                mentions("Probe.delay", "pool it too"));
}

TEST(Pool, IsRecordedWhenTheRunFails) {
    TwoProbes run;
    run.a.delay.record(7);
    tw::Timer failure{&run.net, [] { throw std::runtime_error{"broken"}; }};
    failure.scheduleAfter(1s);
    EXPECT_THAT(errorOf([&] { run.sim.run(); }), mentions("broken"));
    EXPECT_EQ(run.pooled("delay:sum"), 7);
}

TEST(PoolOnThreads, HasTheBitsOfASequentialRun) {
    const auto resultsUnder = [](const std::string& lines) {
        tw::Simulation sim{ini("sim-time-limit = 30s\n*.inn[*].**.scalar-recording = false\n" + lines)};
        sim.build<support::Inns>();
        sim.run();
        sim.finish();
        EXPECT_GT(sim.getResults().getScalar("Inns", "jobs:count"), 2048);
        return sim.getResults().getData();
    };
    const tw::ResultData sequential = resultsUnder("");
    for (const int count : {2, 3, 6}) {
        EXPECT_TRUE(resultsUnder(fmt::format("scheduler-class = ParallelScheduler\nparsim-num-partitions = {}",
                                             count)) == sequential);
    }
}

}  // namespace
