#pragma once

#include <tickwork/wireless/mobility.h>

#include <cstdint>
#include <string>

namespace tickwork::wireless {

/// The rectangle from the origin to (width, height). A side may be infinite.
struct Field {
    double width;
    double height;
};

/// A straight line at constant speed, which is reflected at the borders of the field.
Trajectory moveOnLine(SimTime start, Position from, double speed, double headingInDegrees, Field field);

/// Straight lines between the rows of a table. The node stands before the first row's time, and after the last one's.
/// A table without a column `z` lies at `defaultZ`.
Trajectory followWaypoints(const Module& reader, const std::string& path, const std::string& track, double defaultZ);

struct RandomWaypointSettings {
    Field field;
    double z;
    double minSpeed;
    double maxSpeed;
    Duration pause;
};

/// Goes to one uniformly chosen point after another, each at a uniformly chosen speed. At `start` it is in its steady
/// state already, so that neither the density of nodes nor their mean speed drifts.
Trajectory roamRandomly(SimTime start, std::uint64_t seed, const RandomWaypointSettings& settings);

}  // namespace tickwork::wireless
