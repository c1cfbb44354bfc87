#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "support/errors.h"
#include "support/recording_probe.h"

namespace {

using support::ProbeRun;
using testing::ElementsAre;

tickwork::HistogramResult histogramOf(const std::vector<double>& values, tickwork::Bins bins = {},
                                      const std::string& ini = "") {
    ProbeRun run{ini, {.histogram = true, .bins = bins}};
    for (const double value : values) run.probe.delay.record(value);
    return run.finish().getHistogram("Probe", "delay:histogram");
}

TEST(Histogram, WithGivenBinsIncludesEachLowerEdge) {
    const auto histogram = histogramOf({-0.1, 0, 0.3, 0.3, 0.39, 0.49, 0.5, 7}, {0, 0.5, 5});
    EXPECT_THAT(histogram.edges, ElementsAre(0, 0.1, 0.2, 0.3, 0.4, 0.5));
    EXPECT_THAT(histogram.bins, ElementsAre(1, 0, 0, 3, 1));
    EXPECT_EQ(histogram.underflow, 1);
    EXPECT_EQ(histogram.overflow, 2);
    EXPECT_THAT(support::errorOf([] { histogramOf({}, {1, 1, 4}); }), support::mentions("delay", "rising"));
    EXPECT_THAT(support::errorOf([] { histogramOf({}, {0, 1}); }), support::mentions("delay", "0 bins"));
}

TEST(Histogram, GivesWholeNumbersABinEach) {
    const auto histogram = histogramOf({3, -1, 3, 0, INFINITY});
    EXPECT_THAT(histogram.edges, ElementsAre(-1, 0, 1, 2, 3, 4));
    EXPECT_THAT(histogram.bins, ElementsAre(1, 1, 0, 0, 2));
    EXPECT_EQ(histogram.overflow, 1);
}

TEST(Histogram, OfOneValueOrNone) {
    for (const double value : {0.0, 5.0, 0.25, -1e-200, 1e200}) {
        const auto histogram = histogramOf({value, value});
        ASSERT_THAT(histogram.bins, ElementsAre(2)) << value;
        EXPECT_LE(histogram.edges[0], value);
        EXPECT_GT(histogram.edges[1], value);
    }
    EXPECT_THAT(histogramOf({}).edges, ElementsAre());
    EXPECT_THAT(histogramOf({1}, {}, "**.bin-recording = false").edges, ElementsAre());
}

TEST(Histogram, FindsItsRangeWithExactCountsInAnyOrder) {
    std::mt19937_64 random{1};
    for (int round = 0; round < 300; ++round) {
        // Decimal fractions, so that many values lie exactly on edges.
        const double scale = std::pow(10, static_cast<int>(random() % 9));
        const auto spread = 2 + random() % (std::uint64_t{1} << (random() % 24));
        const auto offset = static_cast<double>(random() % 2000) - 1000;
        std::vector<double> values(200);
        for (double& value : values) value = (offset + static_cast<double>(random() % spread)) / scale;

        const auto histogram = histogramOf(values);
        ASSERT_LE(histogram.bins.size(), 50U);
        std::vector<double> expected(histogram.bins.size());
        for (const double value : values) {
            const auto above = std::upper_bound(histogram.edges.begin(), histogram.edges.end(), value);
            ++expected.at(static_cast<std::size_t>(above - histogram.edges.begin() - 1));
        }
        ASSERT_EQ(histogram.bins, expected) << "round " << round;
        std::sort(values.begin(), values.end());
        ASSERT_EQ(histogramOf(values).edges, histogram.edges) << "round " << round;
    }
}

TEST(Percentiles, AreExactForFewDistinctValues) {
    ProbeRun run{"**.delay.result-recording-modes = percentiles,p0,p99.9,p100"};
    for (int i = 1000; i >= 1; --i) run.probe.delay.record(i - 100);
    EXPECT_EQ(run.scalar("delay:p0"), -99);
    EXPECT_EQ(run.scalar("delay:p50"), 400);
    EXPECT_EQ(run.scalar("delay:p95"), 850);
    EXPECT_EQ(run.scalar("delay:p99.9"), 899);
    EXPECT_EQ(run.scalar("delay:p100"), 900);
}

TEST(Percentiles, StayCloseForManyValuesAlsoInTheTailAndUnderAnOffset) {
    for (const double offset : {0.0, 1e9}) {
        ProbeRun run{"**.delay.result-recording-modes = p50,p99,p99.9"};
        std::mt19937_64 random{2};
        std::vector<double> values(100'000);
        for (double& value : values) {
            value = -std::log(static_cast<double>((random() >> 11) + 1) * 0x1p-53);
            run.probe.delay.record(offset + value);
        }
        std::sort(values.begin(), values.end());
        for (const auto& [name, rank] :
             {std::pair{"delay:p50", 50'000U}, {"delay:p99", 99'000U}, {"delay:p99.9", 99'900U}}) {
            EXPECT_NEAR(run.scalar(name) - offset, values[rank - 1], values[rank - 1] * 0.005) << name;
        }
    }
}

}  // namespace
