#include "support/kernel_test.h"

namespace {

struct Shop : tw::Module {
    tw::Param<tw::Duration> opening{this, "opening", {.defaultValue = 0s}};
    tw::Param<int> price{this, "price", {.defaultValue = 1, .isMutable = true}};
};

const std::string monday = "start-date = 2027-03-01 06:00\n";

TEST(StartDate, GivesEachInstantItsDate) {
    Stage stage{monday};
    stage.sim.runUntil(24h * 365 + 19h + 1500ms);
    const tw::DateTime now = tw::dateTimeOf(stage.script);
    EXPECT_EQ(now.date(), 2028y / 3 / 1);  // 2028 is a leap year.
    EXPECT_EQ(now.weekday(), std::chrono::Wednesday);
    EXPECT_EQ(now.timeOfDay(), 1h + 1500ms);
    EXPECT_EQ(fmt::format("{}", now), "2028-03-01 01:00:01.5");
    EXPECT_EQ(tw::simTimeOf(stage.script, now), stage.sim.getTime());
    EXPECT_EQ(stage.sim.getConfig().formatTime(tw::Duration{3600500ms}.ticks()), "3600.5s (2027-03-01 07:00)");
    EXPECT_EQ(tw::DateTime(1969y / 12 / 31, 23h).str(), "1969-12-31 23:00");
    EXPECT_THAT(errorOf([] { tw::dateTimeOf(Stage{}.script); }), mentions("start-date"));
}

TEST(StartDate, LetsTheIniFileGiveTimesAsDates) {
    tw::Simulation sim{ini(monday + "sim-start-time = 2027-03-01 07:00\nwarmup-period = 2027-03-02\n"
                                    "sim-time-limit = 2027-03-08T06:00:00\n*.opening = 2027-03-01 9:00 - 15min\n"
                                    "*.price.change-at = 2027-03-02: 2, 2027-03-02 08:00: 3, 2027-03-02 09:00:30:4")};
    const Shop& shop = sim.build<Shop>();
    EXPECT_EQ(sim.getStartTime(), tw::SimTime{1h});
    EXPECT_EQ(sim.getWarmupEnd(), tw::SimTime{18h});
    EXPECT_EQ(sim.getTimeLimit(), tw::SimTime{168h});
    EXPECT_EQ(shop.opening(), 165min);
    for (const auto& [time, price] : {std::pair<tw::Duration, int>{18h, 2}, {26h, 3}, {27h + 30s, 4}}) {
        sim.runUntil(tw::SimTime{time - 1s});
        EXPECT_EQ(shop.price(), price - 1);
        sim.runUntil(tw::SimTime{time});
        EXPECT_EQ(shop.price(), price);
    }
}

TEST(StartDate, RefusesWhatIsNoDate) {
    const auto errorWith = [](const std::string& lines) {
        return errorOf([&] { tw::Simulation{ini(lines)}.build<Shop>(); });
    };
    for (const std::string date :
         {"01/03/2027", "2027-02-29", "2027-03-01 25:00", "2027-03-01 06:00+01:00", "2027-03-01 6"}) {
        EXPECT_THAT(errorWith("start-date = " + date), mentions("start-date")) << date;
    }
    EXPECT_THAT(errorWith("sim-time-limit = 2027-03-08"), mentions("sim-time-limit", "start-date"));
    EXPECT_THAT(errorWith(monday + "sim-time-limit = 2027-02-01"), mentions("before the start"));
    EXPECT_THAT(errorWith(monday + "cpu-time-limit = 2027-04-01"), mentions("a date is not available"));
}

}  // namespace
