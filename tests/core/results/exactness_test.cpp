#include <gmock/gmock.h>

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <random>

#include "support/recording_probe.h"

namespace {

using support::ProbeRun;

testing::Matcher<double> isCloseTo(double right) { return testing::DoubleNear(right, std::abs(right) * 1e-14); }

TEST(Exactness, HoldsForADriftUnderALargeOffset) {
    ProbeRun run;
    for (int i = 0; i < 100'000; ++i) run.probe.delay.record(1'700'000'000'000 + i / 1000);
    EXPECT_THAT(run.scalar("delay:stddev"), isCloseTo(std::sqrt(9999.0 / 12 * 100'000 / 99'999)));
    EXPECT_THAT(run.scalar("delay:mean"), isCloseTo(1.7e12 + 49.5));
}

TEST(Exactness, HoldsAtEveryMagnitude) {
    for (const double scale : {0x1p-1074, 1e-300, 1e-200, -1e-7, 1.0, 1e200, -1e300, 0x1p1020}) {
        SCOPED_TRACE(scale);
        ProbeRun run{"**.result-recording-modes = +stddev,+histogram"};
        int second = 0;
        for (const int value : {2, 4, 4, 4, 5, 5, 7, 9}) {
            run.at(second++).length.set(value * scale);
            run.probe.delay.record(value * scale);
        }
        run.at(second);
        EXPECT_THAT(run.scalar("delay:mean"), isCloseTo(5 * scale));
        EXPECT_THAT(run.scalar("delay:stddev"), isCloseTo(std::sqrt(32.0 / 7) * std::abs(scale)));
        EXPECT_THAT(run.scalar("length:timeavg"), isCloseTo(5 * scale));
        EXPECT_THAT(run.scalar("length:stddev"), isCloseTo(2 * std::abs(scale)));
        EXPECT_EQ(run.finish().getHistogram("Probe", "delay:histogram").stddev, run.scalar("delay:stddev"));
        EXPECT_EQ(run.finish().getHistogram("Probe", "length:histogram").mean, run.scalar("length:timeavg"));
    }
}

TEST(Exactness, SurvivesValuesThatCancelInAnyOrder) {
    std::vector<double> values{DBL_MAX, DBL_MAX, -DBL_MAX, -DBL_MAX, 1e100, -1e100, 1, -1, 3e-200, 0};
    std::mt19937_64 random{3};
    for (int round = 0; round < 20; ++round) {
        std::shuffle(values.begin(), values.end(), random);
        ProbeRun run;
        int second = 0;
        for (const double value : values) {
            run.at(second++).length.set(value);
            run.probe.delay.record(value);
        }
        run.at(second);
        EXPECT_EQ(run.scalar("delay:sum"), 3e-200);
        EXPECT_THAT(run.scalar("delay:stddev"), isCloseTo(DBL_MAX / 1.5));
        EXPECT_THAT(run.scalar("length:timeavg"), isCloseTo(3e-201));
    }
}

TEST(Exactness, HoldsForALevelOverAges) {
    ProbeRun run{"**.result-recording-modes = +stddev,+sum"};
    run.at(0).length.set(-1e15 - 1);
    run.at(1e15).length.set(-1e15 - 5);
    run.at(4e15);
    EXPECT_THAT(run.scalar("length:sum"), isCloseTo(-4e30 - 16e15));
    EXPECT_THAT(run.scalar("length:stddev"), isCloseTo(std::sqrt(3.0)));
}

TEST(Exactness, GivesInfinitiesOfBothSignsNoMean) {
    ProbeRun run;
    run.probe.delay.record(-INFINITY);
    EXPECT_EQ(run.probe.delay.getSum(), -INFINITY);
    run.probe.delay.record(INFINITY);
    EXPECT_THAT(run.scalar("delay:mean"), testing::IsNan());
    EXPECT_THAT(run.scalar("delay:stddev"), testing::IsNan());
}

TEST(Exactness, PutsAValueOnAnEdgeInItsBinAtEveryMagnitude) {
    for (int exponent = -305; exponent <= 305; exponent += 5) {
        ProbeRun run{"", {.histogram = true}};
        for (int digits = 1; digits <= 40; ++digits) {
            run.probe.delay.record(std::stod(fmt::format("{}e{}", digits, exponent)));
        }
        EXPECT_EQ(run.finish().getHistogram("Probe", "delay:histogram").bins, std::vector<double>(40, 1)) << exponent;
    }
}

}  // namespace
