#pragma once

#include <tickwork/extension/partition_guard.h>
#include <tickwork/model/look.h>
#include <tickwork/model/module.h>
#include <tickwork/model/param.h>

#include <cmath>
#include <filesystem>
#include <functional>
#include <limits>
#include <memory>
#include <string>

namespace tickwork {

/// In metres.
struct Position {
    double distanceTo(const Position& other) const {
        return std::sqrt((x - other.x) * (x - other.x) + (y - other.y) * (y - other.y) + (z - other.z) * (z - other.z));
    }
    friend bool operator==(const Position&, const Position&) = default;

    double x = 0;
    double y = 0;
    double z = 0;
    TICKWORK_FIELDS(x, y, z)
};

/// A straight way at constant speed, and then a rest at its end.
struct Leg {
    bool covers(SimTime time) const { return time >= start && time < end; }
    Position getPositionAt(SimTime time) const;

    Position from;
    Position to;
    SimTime start;
    Duration travel;  ///< Above zero.
    SimTime end;      ///< Of the rest.
};

/// Where a node is at any time.
struct Trajectory {
    /// Gives the same answer whenever it is asked about one time. All threads of a parallel run may call it at once.
    std::function<Position(SimTime)> positionAt;
    /// In metres a second. A Medium reports a node that is faster. If this is left open, every frame looks at this
    /// node, and at all nodes if there are more than a few such.
    double topSpeed = std::numeric_limits<double>::infinity();
    /// Optional: the leg that gives `positionAt` at a time. A Medium then asks once a leg, and not once a frame.
    std::function<Leg(SimTime)> legAt{};
};

/// The position of a node. The parameter `motion` chooses how it moves, unless the model gives it a Trajectory.
///
/// A position is a function of time and takes no events, so any partition may ask for any node's. A random trajectory
/// is settled by one draw in build(), so it stays the same after a restore with another `seed-set`.
///
/// For "waypoints", one table can serve many nodes: give it a column `track`, and set the parameter `track` of each
/// node. "randomWaypoint" starts in its steady state.
class Mobility final : public Module {
public:
    Mobility();
    explicit Mobility(Trajectory trajectory);

    Position getPosition() const { return getPositionAt(findCallingPartition(*this).getTime()); }
    /// A coordinate that is not a finite number is an error.
    Position getPositionAt(SimTime time) const;
    double getTopSpeed() const { return trajectory_->topSpeed; }
    /// Gives a leg that covers no time if the Trajectory has none.
    Leg getLegAt(SimTime time) const { return trajectory_->legAt ? trajectory_->legAt(time) : Leg{}; }

    std::string str() const override;

private:
    void build() override;
    void reinitialize() override { chooseTrajectory(); }
    void chooseTrajectory();

    static constexpr double unlimited = std::numeric_limits<double>::infinity();
    Param<std::string> motion_{
        this, "motion", {.defaultValue = "line", .doc = R"("line", "waypoints" or "randomWaypoint")"}};
    Param<double> x_{this, "x", {.defaultValue = 0, .unit = "m", .doc = "Where a line starts"}};
    Param<double> y_{this, "y", {.defaultValue = 0, .unit = "m", .doc = "Where a line starts"}};
    Param<double> z_{this, "z", {.defaultValue = 0, .unit = "m", .doc = "The height above the field"}};
    Param<double> speed_{this, "speed", {.defaultValue = 0, .unit = "mps", .doc = "On a line, or the highest"}};
    Param<double> heading_{this, "heading", {.defaultValue = 0, .unit = "deg", .doc = "0 is along x, and 90 along y"}};
    Param<double> width_{this, "width", {.defaultValue = unlimited, .unit = "m", .doc = "Of the field, from x = 0"}};
    Param<double> height_{this, "height", {.defaultValue = unlimited, .unit = "m", .doc = "Of the field, from y = 0"}};
    Param<double> minSpeed_{
        this, "minSpeed", {.defaultValue = Expr{"speed"}, .unit = "mps", .doc = "The lowest of a random waypoint"}};
    Param<Duration> pause_{this, "pause", {.defaultValue = Duration{}, .doc = "At each random waypoint"}};
    Param<std::filesystem::path> waypoints_{
        this, "waypoints", {.defaultValue = "", .doc = "A table with the columns time, x and y"}};
    Param<std::string> track_{
        this, "track", {.defaultValue = "", .doc = "If the table has a column `track`, the rows that are this node's"}};
    Look look_{this, {.position = [this] {
                   const Position position = getPosition();
                   return Look::Point{position.x, position.y};
               }}};

    const bool hasOwnTrajectory_;
    const std::unique_ptr<Trajectory> trajectory_;
    SimTime start_;
    std::uint64_t seed_ = 0;
    TICKWORK_STATE(start_, seed_)
};

}  // namespace tickwork
