#include "core/checkpoint/checkpoint_test.h"
#include "field.h"

#include <cmath>

namespace wireless {
namespace {

std::string positionOf(const tw::Mobility& mobility, tw::Duration time) {
    const auto [x, y, z] = mobility.getPositionAt(tw::SimTime{time});
    return fmt::format("{:.1f} {:.1f} {:.1f}", x, y, z);
}

TEST(Mobility, GoesOnALineAndIsReflectedAtTheBorders) {
    Field field{"**.speed = 36kmph\n**.heading = 90deg\n**.height = 100m\n**.z = 2m"};
    const tw::Mobility& mobility = field.addNode(5, 20).mobility;
    EXPECT_EQ(positionOf(mobility, 3s), "5.0 50.0 2.0");
    EXPECT_EQ(positionOf(mobility, 10s), "5.0 80.0 2.0");
    EXPECT_EQ(positionOf(mobility, 19s), "5.0 10.0 2.0");
}

TEST(Mobility, RefusesTheSettingsOfAMotionThatWasNotChosen) {
    const auto errorFor = [](const std::string& lines) { return errorOf([&] { Field{lines}.addMoving(); }); };
    EXPECT_THAT(errorFor("**.waypoints = \"bus.csv\""), mentions("bus.csv", "`motion`"));
    EXPECT_THAT(errorFor("**.speed = 2mps\n**.pause = 3s"), mentions("pause", "randomWaypoint"));
    EXPECT_THAT(errorFor("**.speed = 2mps\n**.minSpeed = 1mps"), mentions("minSpeed", "randomWaypoint"));
    Field field{"**.speed = 2mps\n**.pause = 3s\n**.motion = \"line\""};
    EXPECT_EQ(positionOf(field.addMoving().mobility, 1s), "2.0 0.0 0.0");
}

using MobilityTable = support::CheckpointTest;

TEST_F(MobilityTable, GivesEachTrackItsWaypoints) {
    const std::string path = folder + "/tracks.csv";
    const std::string lines = fmt::format("**.motion = \"waypoints\"\n**.waypoints = \"{}\"\n", path);
    writeFile(path, "track,time [s],x [m],y [km]\nbus,10,0,0\ntram,0,7,0\nbus,20,100,0\nbus,30,100,1\n");
    Field field{lines + "**.track = \"bus\""};
    const tw::Mobility& bus = field.addMoving().mobility;
    EXPECT_EQ(positionOf(bus, 0s), "0.0 0.0 0.0");
    EXPECT_EQ(positionOf(bus, 15s), "50.0 0.0 0.0");
    EXPECT_EQ(positionOf(bus, 1h), "100.0 1000.0 0.0");
    EXPECT_EQ(bus.getTopSpeed(), 100);
    EXPECT_THAT(errorOf([&] { Field{lines + "**.track = \"taxi\""}.addMoving(); }), mentions("taxi", "tracks.csv"));

    writeFile(path, "time [s],x [m],y [m]\n2,0,0\n1,0,0\n");
    EXPECT_THAT(errorOf([&] { Field{lines}.addMoving(); }), mentions("tracks.csv", "3", "later than"));
}

TEST(Mobility, ARandomWaypointStartsInItsSteadyState) {
    constexpr int nodes = 2000;
    Field field{
        "**.motion = \"randomWaypoint\"\n**.width = 1km\n**.height = 1km\n**.minSpeed = 1mps\n"
        "**.speed = 20mps\n**.pause = 30s"};
    const auto all = field.net.addVector<tw::Mobility>("mobility", nodes);
    // The mean way in a square is 0.5214 of its side, and slow trips last longer than fast ones.
    const double meanTravel = 521.4 * std::log(20.0) / 19;
    for (const tw::Duration time : {1000s, 0s}) {
        double speeds = 0;
        int pausing = 0;
        for (const tw::Mobility& each : all) {
            const tw::SimTime now{time};
            const double speed = each.getPositionAt(now).distanceTo(each.getPositionAt(now + 1ms)) / 1e-3;
            speeds += speed;
            pausing += speed == 0 ? 1 : 0;
        }
        EXPECT_NEAR(speeds / nodes, 521.4 / (meanTravel + 30), 0.35);
        EXPECT_NEAR(1.0 * pausing / nodes, 30 / (meanTravel + 30), 0.03);
    }
    const std::string early = positionOf(all[0], 50s);
    positionOf(all[0], 1h);
    EXPECT_EQ(positionOf(all[0], 50s), early);
}

TEST(Mobility, OfTheModelsOwnIsFollowedAndChecked) {
    const auto orbit = [](tw::SimTime time) { return tw::Position{1000 + 950 * std::cos(time.toSeconds()), 0}; };
    for (const tw::Trajectory& trajectory : {tw::Trajectory{orbit}, tw::Trajectory{orbit, 950}}) {
        Field field;
        Node& ground = field.addNode(0);
        const Node& satellite = field.addMoving(trajectory);
        for (int second = 0; second < 10; ++second) ground.sendAt(second * 1s, second);
        field.sim.run();
        EXPECT_THAT(satellite.got, ElementsAre(3));
    }
    const auto errorFor = [](const tw::Trajectory& trajectory) {
        Field field;
        Node& ground = field.addNode(0);
        field.addMoving(trajectory);
        for (int second = 0; second < 10; ++second) ground.sendAt(second * 1s, second);
        return errorOf([&] { field.sim.run(); });
    };
    EXPECT_THAT(errorFor({[](tw::SimTime time) { return tw::Position{2 * time.toSeconds()}; }, 1}),
                mentions("mobility[1]", "top speed of 1 m/s"));
    EXPECT_THAT(errorFor({[](tw::SimTime time) { return tw::Position{std::sqrt(1 - time.toSeconds())}; }}),
                mentions("mobility[1]", "t=2s", "finite"));
}

TEST(Mobility, OneFastNodeMakesNoFrameLookAtTheSlowOnes) {
    int looks = 0;
    Field field;
    Node& ground = field.addNode(0);
    const auto pass = [](tw::SimTime time) { return tw::Position{1e6 * (time.toSeconds() - 3)}; };
    const Node& satellite = field.addMoving(tw::Trajectory{pass});
    for (int i = 1; i <= 50; ++i) {
        const auto stand = [&looks, i](tw::SimTime /*time*/) {
            ++looks;
            return tw::Position{0, 1e6 * i};
        };
        field.addMoving(tw::Trajectory{stand, 1});
    }
    for (int second = 0; second < 10; ++second) ground.sendAt(second * 1s, second);
    field.sim.run();
    EXPECT_THAT(satellite.got, ElementsAre(3));
    EXPECT_EQ(looks, 50);
}

}  // namespace
}  // namespace wireless
