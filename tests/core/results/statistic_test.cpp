#include <gmock/gmock.h>

#include <cmath>
#include <optional>

#include "support/errors.h"
#include "support/recording_probe.h"

namespace {

namespace tw = tickwork;
using namespace std::chrono_literals;
using support::errorOf;
using support::mentions;
using support::ProbeRun;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::IsNan;
using testing::Pair;

std::vector<std::string> scalarNames(ProbeRun& run, std::string_view prefix = "") {
    std::vector<std::string> names;
    for (const auto& module : run.finish().getData().modules) {
        for (const tw::ScalarResult& scalar : module.second.scalars) {
            if (scalar.name.starts_with(prefix)) names.push_back(scalar.name.substr(prefix.size()));
        }
    }
    return names;
}

std::vector<std::pair<double, double>> timesAndValues(ProbeRun& run, std::string_view name) {
    std::vector<std::pair<double, double>> samples;
    for (const tw::VectorSample& sample : run.finish().getVector("Probe", name).samples) {
        samples.emplace_back(sample.time.toSeconds(), sample.value);
    }
    return samples;
}

TEST(Statistic, SummarisesItsSamples) {
    ProbeRun run;
    for (const int value : {2, 4, 4, 4, 5, 5, 7, 9}) run.probe.delay.record(value);
    EXPECT_EQ(run.probe.delay.getCount(), 8);
    EXPECT_EQ(run.probe.delay.getMean(), 5);

    EXPECT_THAT(scalarNames(run), ElementsAre("delay:count", "delay:sum", "delay:mean", "delay:stddev", "delay:min",
                                              "delay:max", "length:timeavg", "length:min", "length:max"));
    EXPECT_EQ(run.scalar("delay:count"), 8);
    EXPECT_EQ(run.scalar("delay:sum"), 40);
    EXPECT_EQ(run.scalar("delay:mean"), 5);
    EXPECT_DOUBLE_EQ(run.scalar("delay:stddev"), std::sqrt(32.0 / 7));
    EXPECT_EQ(run.scalar("delay:min"), 2);
    EXPECT_EQ(run.scalar("delay:max"), 9);
}

TEST(Statistic, LeavesUndefinedFiguresNan) {
    ProbeRun run;
    EXPECT_EQ(run.scalar("delay:count"), 0);
    EXPECT_EQ(run.scalar("delay:sum"), 0);
    for (const char* name : {"delay:mean", "delay:stddev", "delay:min", "delay:max", "length:timeavg"}) {
        EXPECT_THAT(run.scalar(name), IsNan()) << name;
    }
}

TEST(Statistic, IsStableUnderALargeOffsetAndManySamples) {
    ProbeRun offset;
    for (const double value : {4, 7, 13, 16}) offset.probe.delay.record(1e12 + value);
    EXPECT_DOUBLE_EQ(offset.scalar("delay:stddev"), std::sqrt(30.0));

    ProbeRun many;
    for (int i = 0; i < 1'000'000; ++i) many.probe.delay.record(0.1);
    EXPECT_EQ(many.scalar("delay:sum"), 100'000);
    EXPECT_EQ(many.scalar("delay:mean"), 0.1);
    EXPECT_EQ(many.scalar("delay:stddev"), 0);
}

TEST(Statistic, TakesNanAsMissingAndInfinityAsAValue) {
    ProbeRun run{"", {.vector = true}};
    run.probe.delay.record(1);
    run.probe.delay.record(NAN);
    EXPECT_EQ(run.probe.delay.getMean(), 1);
    run.probe.delay.record(INFINITY);
    EXPECT_EQ(run.scalar("delay:count"), 2);
    EXPECT_EQ(run.scalar("delay:mean"), INFINITY);
    EXPECT_THAT(timesAndValues(run, "delay:vector"), ElementsAre(Pair(0, 1), Pair(0, IsNan()), Pair(0, INFINITY)));
}

TEST(Statistic, RecordsADurationInItsUnit) {
    ProbeRun plain;
    plain.probe.delay.record(1500ms);
    EXPECT_EQ(plain.finish().getData().modules.at("Probe").scalars[2], (tw::ScalarResult{"delay:mean", "s", 1.5}));

    ProbeRun milliseconds{"", {.unit = "ms"}};
    milliseconds.probe.delay.record(1500ms);
    EXPECT_EQ(milliseconds.scalar("delay:mean"), 1500);

    ProbeRun bytes{"", {.unit = "B"}};
    for (int i = 0; i < 2; ++i)
        EXPECT_THAT(errorOf([&] { bytes.probe.delay.record(1s); }), mentions("delay", "'B'", "1s"));
}

TEST(Statistic, KeepsASampleExactlyAtTheEndOfTheWarmUp) {
    ProbeRun run{"warmup-period = 2s", {.vector = true, .histogram = true, .percentiles = true}};
    run.at(1.999999999999).delay.record(100);
    run.at(2).delay.record(1);
    run.at(3).delay.record(3);
    EXPECT_EQ(run.scalar("delay:mean"), 2);
    EXPECT_EQ(run.scalar("delay:p99"), 3);
    EXPECT_EQ(run.finish().getHistogram("Probe", "delay:histogram").count, 2);
    EXPECT_THAT(timesAndValues(run, "delay:vector"), ElementsAre(Pair(2, 1), Pair(3, 3)));
}

TEST(Statistic, RefusesASampleFromTheConstructorWhereALevelTakesItsFirstValue) {
    struct Early : support::Probe {
        explicit Early(bool records) { records ? delay.record(1) : length.set(4); }
    };
    EXPECT_THAT(errorOf([] { tw::Simulation{}.build<Early>(true); }), mentions("delay", "initialize()"));

    tw::Simulation sim;
    const Early& early = sim.build<Early>(false);
    sim.runUntil(tw::SimTime{1s});
    EXPECT_EQ(early.length.getTimeAverage(), 4);
    EXPECT_EQ(early.length.getMin(), 4);
}

TEST(Statistic, KeepsItsResultsIfItGoesBeforeItsModule) {
    ProbeRun run;
    std::optional<tw::Statistic> flow{std::in_place, &run.probe, "flow", tw::StatisticOptions{.vector = true}};
    flow->record(7);
    flow.reset();
    EXPECT_EQ(run.scalar("flow:mean"), 7);
    EXPECT_THAT(timesAndValues(run, "flow:vector"), ElementsAre(Pair(0, 7)));
}

TEST(Level, WeighsEachValueByItsTime) {
    ProbeRun run{"**.length.result-recording-modes = +count,+sum,+stddev,+last,+p50,+histogram"};
    run.at(1).length.set(2);
    run.at(4).length.set(6);
    run.at(5).length.set(1);
    EXPECT_EQ(run.probe.length.getTimeAverage(), 12.0 / 5);
    run.at(10);
    EXPECT_EQ(run.scalar("length:timeavg"), 1.7);  // 0 for 1 s, 2 for 3 s, 6 for 1 s and 1 for 5 s
    EXPECT_EQ(run.scalar("length:min"), 0);
    EXPECT_EQ(run.scalar("length:max"), 6);
    EXPECT_EQ(run.scalar("length:count"), 3);
    EXPECT_EQ(run.scalar("length:sum"), 17);
    EXPECT_DOUBLE_EQ(run.scalar("length:stddev"), std::sqrt(5.3 - 1.7 * 1.7));
    EXPECT_EQ(run.scalar("length:last"), 1);
    EXPECT_EQ(run.scalar("length:p50"), 1);
    EXPECT_THAT(run.finish().getHistogram("Probe", "length:histogram").bins, ElementsAre(1, 5, 3, 0, 0, 0, 1));
}

TEST(Level, CarriesItsValueAcrossTheWarmUp) {
    ProbeRun run{"warmup-period = 4s", {.vector = true}};
    run.at(1).length.set(100);
    run.at(2).length.set(3);
    EXPECT_THAT(run.probe.length.getMax(), IsNan());
    run.at(6).length.set(5);
    run.at(12);
    EXPECT_EQ(run.scalar("length:timeavg"), 4.5);  // 3 for 2 s and 5 for 6 s
    EXPECT_EQ(run.scalar("length:min"), 3);
    EXPECT_EQ(run.scalar("length:max"), 5);
    EXPECT_THAT(timesAndValues(run, "length:vector"), ElementsAre(Pair(4, 3), Pair(6, 5)));
}

TEST(Level, CountsTheCarriedValueOnlyIfItIsHeld) {
    ProbeRun replaced{"warmup-period = 4s"};
    replaced.at(2).length.set(9);
    replaced.at(4).length.set(1);
    replaced.at(5);
    EXPECT_EQ(replaced.scalar("length:max"), 1);

    ProbeRun untouched{"warmup-period = 4s", {.vector = true}};
    untouched.at(2).length.set(9);
    untouched.at(5);
    EXPECT_EQ(untouched.scalar("length:timeavg"), 9);
    EXPECT_THAT(timesAndValues(untouched, "length:vector"), ElementsAre(Pair(4, 9)));

    ProbeRun tooShort{"warmup-period = 4s"};
    tooShort.at(2).length.set(9);
    EXPECT_THAT(tooShort.scalar("length:timeavg"), IsNan());
    EXPECT_THAT(tooShort.scalar("length:max"), IsNan());
}

TEST(Level, IsAveragedFromItsCreationToItsDeletion) {
    ProbeRun run{"warmup-period = 1s"};
    auto& late = run.at(6).add<support::Probe>("late");
    run.at(7);
    late.length.set(8);
    run.at(10);
    late.deleteModule();
    run.at(100);
    EXPECT_EQ(run.finish().getScalar("Probe.late", "length:timeavg"), 6);  // 0 for 1 s and 8 for 3 s
}

TEST(RecordingModes, ChooseTheResults) {
    const auto recorded = [](const std::string& ini, const tw::StatisticOptions& options = {}) {
        ProbeRun run{ini, options};
        return scalarNames(run, "delay:");
    };
    const std::string key = "**.delay.result-recording-modes = ";
    EXPECT_THAT(recorded(key + "max, mean"), ElementsAre("mean", "max"));
    EXPECT_THAT(recorded(key + "-sum,-stddev, +p99.9,+last"),
                ElementsAre("count", "mean", "min", "max", "last", "p99.9"));
    EXPECT_THAT(recorded(key + "\"count,percentiles,-p95\""), ElementsAre("count", "p50", "p90", "p99"));
    EXPECT_THAT(recorded(key + "-stats", {.percentiles = true}), ElementsAre("p50", "p90", "p95", "p99"));
    EXPECT_THAT(recorded(key + "-"), IsEmpty());
    EXPECT_THAT(recorded("**.delay.statistic-recording = false", {.percentiles = true}), IsEmpty());
    EXPECT_THAT(recorded("**.delay:m*.scalar-recording = true\n**.scalar-recording = false"),
                ElementsAre("mean", "min", "max"));
    EXPECT_THAT(errorOf([&] { recorded(key + "+vectr"); }), mentions(":2", "'vectr'", "did you mean 'vector'"));
    EXPECT_THAT(errorOf([&] { recorded(key + "p101"); }), mentions("'p101'", "p0 to p100"));
}

TEST(RecordingModes, GiveAStatisticATimeAverage) {
    ProbeRun run{"**.result-recording-modes = timeavg"};
    run.at(2).delay.record(10);
    run.at(3).delay.record(2);
    run.at(6);
    EXPECT_EQ(run.scalar("delay:timeavg"), 4);
}

TEST(Vector, IsRecordedInItsIntervalsWithoutTouchingTheSummary) {
    ProbeRun run{
        "**.result-recording-modes = +vector\n**.delay:vector.vector-recording-intervals = ..1, 3s..4000ms, 7.5s.."};
    for (int second = 0; second < 10; ++second) run.at(second).delay.record(second);
    EXPECT_THAT(timesAndValues(run, "delay:vector"),
                ElementsAre(Pair(0, 0), Pair(1, 1), Pair(3, 3), Pair(4, 4), Pair(8, 8), Pair(9, 9)));
    EXPECT_EQ(run.scalar("delay:count"), 10);

    for (const std::string bad : {"5s", "2s..1s", "1m..2m"}) {
        EXPECT_THAT(errorOf([&] { ProbeRun("**.vector-recording-intervals = " + bad, {.vector = true}); }),
                    mentions(":2", "interval '" + bad));
    }
}

TEST(Vector, CanBeSwitchedOff) {
    ProbeRun run{"**.length:vector.vector-recording = false\n**.vector-record-empty = false", {.vector = true}};
    run.at(1).length.set(1);
    EXPECT_THAT(run.finish().getData().modules.at("Probe").vectors, IsEmpty());
}

}  // namespace
