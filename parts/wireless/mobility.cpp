#include <tickwork/wireless/mobility.h>

#include "wireless/parameter_rules.h"
#include "wireless/trajectories.h"

namespace tickwork {

Position Leg::getPositionAt(SimTime time) const {
    const double share = (time - start) / travel;
    if (share >= 1) return to;
    const auto between = [share = std::max(share, 0.0)](double a, double b) { return a + share * (b - a); };
    return {between(from.x, to.x), between(from.y, to.y), between(from.z, to.z)};
}

Mobility::Mobility() : hasOwnTrajectory_(false), trajectory_(std::make_unique<Trajectory>()) {}

Mobility::Mobility(Trajectory trajectory)
    : hasOwnTrajectory_(true), trajectory_(std::make_unique<Trajectory>(std::move(trajectory))) {
    if (!trajectory_->positionAt || !(trajectory_->topSpeed >= 0)) {
        throw Error("a Trajectory needs a function, and a top speed of zero or more");
    }
}

void Mobility::build() {
    start_ = simTime();
    if (motion_() == "randomWaypoint") seed_ = rng()();
    chooseTrajectory();
}

void Mobility::chooseTrajectory() {
    using wireless::requireRule;
    if (hasOwnTrajectory_) return;
    wireless::requireFinite({&x_, &y_, &z_, &speed_, &heading_, &minSpeed_});
    requireRule(speed_, speed_() >= 0, "a speed is zero or more");
    for (const Param<double>* side : {&width_, &height_}) requireRule(*side, (*side)() > 0, "it must be above zero");
    const wireless::Field field{width_(), height_()};

    if (motion_.getSource() == "default") {
        requireRule(waypoints_, waypoints_().empty(), R"(set `motion` to "waypoints" to follow it, or to "line")");
        const bool seemsToRoam = speed_() > 0 && (pause_() != Duration{} || minSpeed_() != speed_());
        requireRule(pause_() != Duration{} ? static_cast<const Parameter&>(pause_) : minSpeed_, !seemsToRoam,
                    R"(set `motion` to "randomWaypoint" to use it, or to "line")");
    }
    if (motion_() == "line") {
        for (const auto& [coordinate, side] : {std::pair{&x_, width_()}, {&y_, height_()}}) {
            const bool isInside = std::isinf(side) || ((*coordinate)() >= 0 && (*coordinate)() <= side);
            requireRule(*coordinate, isInside || speed_() == 0, "that is outside the field of `width` by `height`");
        }
        *trajectory_ = wireless::moveOnLine(start_, {x_(), y_(), z_()}, speed_(), heading_(), field);
    } else if (motion_() == "waypoints") {
        requireRule(waypoints_, !waypoints_().empty(), "name a table with the columns time, x and y");
        *trajectory_ = wireless::followWaypoints(*this, waypoints_(), track_(), z_());
    } else {
        requireRule(motion_, motion_() == "randomWaypoint", R"(a motion is "line", "waypoints" or "randomWaypoint")");
        wireless::requireFinite({&width_, &height_});
        requireRule(speed_, speed_() > 0, "a random waypoint needs a speed above zero");
        requireRule(minSpeed_, minSpeed_() <= speed_() && minSpeed_() >= speed_() / 10'000,
                    "it lies between `speed` and a 10,000th of that, since from zero all nodes would come to a stop");
        requireRule(pause_, pause_() >= Duration{}, "a pause is zero or more");
        *trajectory_ = wireless::roamRandomly(start_, seed_, {field, z_(), minSpeed_(), speed_(), pause_()});
    }
}

Position Mobility::getPositionAt(SimTime time) const {
    const Position position = trajectory_->positionAt(time);
    if (std::isfinite(position.x + position.y + position.z)) return position;
    throw Error(fmt::format("the position of {} at t={} is {}; a coordinate is a finite number", getFullPath(), time,
                            toText(position)));
}

std::string Mobility::str() const {
    const Position position = getPosition();
    return fmt::format("at {:.1f} m, {:.1f} m", position.x, position.y);
}

}  // namespace tickwork
