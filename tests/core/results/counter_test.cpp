#include <gmock/gmock.h>

#include <deque>

#include "support/kernel_test.h"
#include "support/recording_probe.h"

namespace {

using support::ProbeRun;

TEST(Counter, CountsAfterTheWarmUp) {
    ProbeRun run{"warmup-period = 2s"};
    tw::Counter bytes{&run.probe, "bytes", {.unit = "B", .vector = true}};
    bytes.add(1000);
    EXPECT_THAT(bytes.getRate(), testing::IsNan());
    run.at(2);
    bytes.add();
    run.at(6);
    bytes.add(std::size_t{9});
    EXPECT_EQ(bytes.getCount(), 10);
    EXPECT_EQ(bytes.getRate(), 2.5);
    const tw::ModuleResults& results = run.finish().getData().modules.at("Probe");
    EXPECT_THAT(results.scalars, testing::IsSupersetOf({tw::ScalarResult{"bytes:count", "B", 10},
                                                        tw::ScalarResult{"bytes:rate", "B/s", 2.5}}));
    EXPECT_EQ(results.vectors.at(0).samples.at(1).value, 10);
}

TEST(Counter, HasARateFromItsCreationAndIgnoresModesThatItLacks) {
    ProbeRun run{"**.late.result-recording-modes = all,+mean"};
    tw::Counter late{&run.at(8), "late"};
    late.add(3);
    run.at(10);
    EXPECT_EQ(run.scalar("late:rate"), 1.5);
    EXPECT_FALSE(run.finish().hasScalar("Probe", "late:mean"));
    EXPECT_FALSE(run.finish().hasScalar("Probe", "late:p50"));
}

TEST(Counter, RefusesToFallOrOverflow) {
    ProbeRun run;
    tw::Counter losses{&run.probe, "losses"};
    losses.add(INT64_MAX - 1);
    EXPECT_THAT(errorOf([&] { losses.add(-1); }), mentions("losses", "-1", "only rises"));
    EXPECT_THAT(errorOf([&] { losses.add(2); }), mentions("losses", "2^63"));
    EXPECT_EQ(losses.getCount(), INT64_MAX - 1);
}

TEST(Figures, CanBeReadByNameDuringTheRun) {
    ProbeRun run{"", {.unit = "ms", .percentiles = true}};
    for (int i = 1; i <= 100; ++i) run.probe.delay.record(i);
    run.at(1).length.set(4);
    run.at(4);
    const auto& delay = run.sim.find<tw::Recorder>("Probe.delay");
    EXPECT_THAT(delay.getFigures(), testing::Contains(tw::ScalarResult{"p99", "ms", 99}));
    EXPECT_EQ(delay.getFigure("p25"), 25);
    EXPECT_EQ(delay.getFigure("rate"), 25);
    EXPECT_EQ(run.sim.find<tw::Recorder>("Probe.length").getFigure("timeavg"), 3);
    EXPECT_EQ(run.probe.length.getFigure("p50"), 4);
    EXPECT_THAT(errorOf([&] { delay.getFigure("maen"); }), mentions("Probe.delay", "did you mean", "'mean'"));
    EXPECT_THAT(errorOf([] { ProbeRun{}.probe.delay.getFigure("p50"); }), mentions("no percentiles"));
    EXPECT_EQ(run.scalar("length:timeavg"), 3);
}

TEST(Figures, AreKeptWithRecordingOffUnlessTheDeclarationGivesThemUp) {
    ProbeRun kept{"**.statistic-recording = false"};
    kept.probe.delay.record(3);
    EXPECT_FALSE(kept.probe.delay.isRecording());
    EXPECT_EQ(kept.probe.delay.getMean(), 3);

    ProbeRun skipped{"**.length.statistic-recording = false", {.onlyIfRecorded = true}};
    skipped.probe.delay.record(3);
    skipped.probe.length.set(2);
    EXPECT_EQ(skipped.probe.delay.getMean(), 3);
    EXPECT_EQ(skipped.probe.length.get(), 2);
    EXPECT_THAT(errorOf([&] { skipped.probe.length.getMax(); }), mentions("Probe.length", "onlyIfRecorded"));
    EXPECT_EQ(skipped.scalar("delay:count"), 1);
}

TEST(Figures, OfManyStatisticsInOneModuleAreAllFound) {
    ProbeRun run{"**.vector-buffer = 0B"};
    std::deque<tw::Statistic> flows;
    for (int i = 99; i >= 0; --i) {
        flows.emplace_back(&run.probe, fmt::format("flow{}", i), tw::StatisticOptions{.vector = true});
        for (int sample = 0; sample < 20; ++sample) flows.back().record(i);
    }
    EXPECT_EQ(run.sim.getResults().getVector("Probe", "flow7:vector").count, 16);
    const tw::Results& results = run.finish();
    for (std::size_t i = 0; i < 100; ++i) {
        const tw::VectorResult& vector = results.getVector("Probe", fmt::format("flow{}:vector", i));
        EXPECT_EQ(&vector, &results.getData().modules.at("Probe").vectors.at(i));
        EXPECT_EQ(vector.count, 20);
        EXPECT_EQ(run.scalar(fmt::format("flow{}:mean", i)), i);
    }
}

}  // namespace
