#include "support/kernel_test.h"

#include <cmath>

namespace {

using tw::Duration;
using tw::SimTime;

constexpr Duration tick = Duration::fromTicks(1);
constexpr Duration millennium = 24h * 365'250;

static_assert(std::is_convertible_v<std::chrono::nanoseconds, Duration>);
static_assert(!std::is_constructible_v<Duration, SimTime> && !std::is_convertible_v<Duration, SimTime>);
static_assert(!std::is_constructible_v<Duration, int> && !std::is_constructible_v<SimTime, double>);
static_assert(!std::is_invocable_v<std::plus<>, SimTime, SimTime>);

TEST(Time, IsExactOverMillennia) {
    const SimTime late = SimTime{millennium} + tick;
    EXPECT_EQ(late - SimTime{millennium}, tick);
    EXPECT_EQ(late.str(), "31557600000.000000000001s");
    EXPECT_EQ((millennium + tick) * 3 / 3, millennium + tick);
    EXPECT_EQ(Duration{std::chrono::years{1000}}, 31'556'952'000s);
}

TEST(Time, HasTheUsualArithmetic) {
    Duration d = 1s;
    d += 500ms;
    d *= 2;
    d -= 1s;
    d /= 4.0;
    EXPECT_EQ(d, 500ms);
    EXPECT_EQ(1s - d * 0.5, 750ms);
    EXPECT_EQ(std::size_t{3} * d, 1500ms);
    EXPECT_EQ(-d / 3, Duration::fromTicks(-166'666'666'666));
    EXPECT_EQ(d / 200ms, 2.5);
    EXPECT_EQ(d % 200ms, 100ms);
    EXPECT_LT(499ms, d);
    EXPECT_EQ((1s + SimTime{d} - 2s).sinceEpoch(), -500ms);
}

TEST(Time, ConvertsToChronoByTruncating) {
    const Duration d = 1999ns + tick;
    EXPECT_EQ(d.to<std::chrono::nanoseconds>(), 1999ns);
    EXPECT_EQ((-d).to<std::chrono::microseconds>(), -1us);
    EXPECT_EQ(millennium.to<std::chrono::hours>(), 8'766'000h);
    EXPECT_EQ(Duration{1500ms}.to<std::chrono::duration<double>>().count(), 1.5);
}

TEST(Time, ComesFromSecondsToTheNearestPicosecond) {
    EXPECT_EQ(Duration::fromSeconds(0.1), 100ms);
    EXPECT_EQ(Duration::fromSeconds(-0.3), -300ms);
    EXPECT_EQ(Duration::fromSeconds(1.4e-12), tick);
    EXPECT_EQ(Duration::fromSeconds(-1.6e-12), -2 * tick);
    EXPECT_EQ(Duration::fromSeconds(123'456'789.25), 123'456'789'250ms);
    EXPECT_EQ(Duration::fromSeconds(-123'456'789.25), -123'456'789'250ms);
    EXPECT_EQ(Duration::fromSeconds(1e20), Duration{10'000'000'000s} * 10'000'000'000);
    EXPECT_EQ(Duration{2.5ms}, 2500us);
}

TEST(Time, GivesWholeSecondsExactly) {
    for (std::int64_t seconds = 1; seconds < 1'000'000'000'000'000; seconds += seconds / 16 + 1) {
        ASSERT_EQ((Duration{1s} * seconds).toSeconds(), static_cast<double>(seconds));
        ASSERT_EQ((Duration{-1s} * seconds).toSeconds(), static_cast<double>(-seconds));
    }
}

TEST(Time, TakesWhatIsPlainToAReader) {
    const Duration share = 0.25 * 1min;
    EXPECT_EQ(share, 15s);
    EXPECT_EQ(SimTime{} + 1.5h, SimTime{90min});
    EXPECT_EQ(std::max(share, 0.5min), 30s);
    EXPECT_EQ(std::min(1s, share), 1s);
    EXPECT_EQ(std::clamp(share, 1s, 0.1min), 6s);
    const SimTime now{std::chrono::days{1} + 90min};
    EXPECT_EQ(now / 1h, 25.5);
    EXPECT_EQ(now % 24h, 90min);
    EXPECT_TRUE(now > 25h && 26h > now && now == 25.5h);
}

TEST(Time, NeverWraps) {
    EXPECT_THAT(errorOf([] { return SimTime::never() + tick; }), mentions("overflow"));
    EXPECT_THAT(errorOf([] { return -Duration::never() - 1s; }), mentions("overflow"));
    EXPECT_THAT(errorOf([] { return millennium * INT64_MAX; }), mentions("overflow"));
    EXPECT_THAT(errorOf([] { return millennium * 1e30; }), mentions("overflow"));
    EXPECT_THAT(errorOf([] { return Duration::fromSeconds(1e300); }), mentions("overflow"));
    EXPECT_THAT(errorOf([] { return Duration::fromSeconds(1e27); }), mentions("overflow"));
    EXPECT_THAT(errorOf([] { return millennium.to<std::chrono::nanoseconds>(); }), mentions("overflow"));
    EXPECT_THAT(errorOf([] { return tick / 0; }), mentions("divided by zero"));
    EXPECT_THAT(errorOf([] { return tick % 0s; }), mentions("divided by zero"));
    EXPECT_THAT(errorOf([] { return tick * std::nan(""); }), mentions("NaN"));
}

TEST(Time, PrintsExactly) {
    EXPECT_EQ(fmt::format("{} {} {} {}", Duration{}, tick, Duration{-1500us}, Duration{100s}), "0s 1ps -1.5ms 100s");
    EXPECT_EQ(fmt::format("{} {} {}", SimTime{}, SimTime{-1500us}, SimTime::never()), "0s -0.0015s never");
}

}  // namespace
