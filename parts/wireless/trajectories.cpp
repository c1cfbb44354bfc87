#include "wireless/trajectories.h"

#include <tickwork/config/input_cache.h>
#include <tickwork/model/table.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <numbers>
#include <vector>

namespace tickwork::wireless {
namespace {

Trajectory followLegs(const auto& legAt, double topSpeed) {
    return {[legAt](SimTime time) { return legAt(time).getPositionAt(time); }, topSpeed, legAt};
}

double reflect(double coordinate, double side) {
    return std::isinf(side) ? coordinate : std::abs(std::remainder(coordinate, 2 * side));
}

struct Waypoint {
    SimTime time;
    Position position;
};

struct Track {
    std::vector<Waypoint> waypoints;
    double topSpeed = 0;
};

/// The tracks of a table, by name. Without a column `track` there is one, which has no name.
struct Tracks {
    explicit Tracks(const Table& table) : hasHeights(table.hasColumn("z")) {
        const bool hasNames = table.hasColumn("track");
        for (const Table::Row& row : table.rows()) {
            const auto read = [&row](const char* column) {
                const auto coordinate = row.get<double>(column, "m");
                if (!std::isfinite(coordinate)) row.fail(column, "a coordinate is a finite number");
                return coordinate;
            };
            const Waypoint next{SimTime{row.get<Duration>("time")}, {read("x"), read("y"), hasHeights ? read("z") : 0}};
            Track& track = byName[hasNames ? row.get<std::string>("track") : ""];
            if (!track.waypoints.empty()) {
                const Waypoint& last = track.waypoints.back();
                if (next.time <= last.time) row.fail("time", "each waypoint of a track is later than the one before");
                const double speed = last.position.distanceTo(next.position) / (next.time - last.time).toSeconds();
                track.topSpeed = std::max(track.topSpeed, speed);
            }
            track.waypoints.push_back(next);
        }
    }

    bool hasHeights;
    std::map<std::string, Track> byName;
};

Leg findOnTrack(const std::vector<Waypoint>& waypoints, SimTime time) {
    const auto rest = [time](const Position& place, SimTime end) {
        return Leg{place, place, time, Duration::fromTicks(1), end};
    };
    const auto next = std::ranges::upper_bound(waypoints, time, {}, &Waypoint::time);
    if (next == waypoints.begin()) return rest(next->position, next->time);
    const Waypoint& last = *std::prev(next);
    if (next == waypoints.end()) return rest(last.position, SimTime::never());
    return {last.position, next->position, last.time, next->time - last.time, next->time};
}

class RandomWaypoint {
public:
    RandomWaypoint(SimTime start, std::uint64_t seed, const RandomWaypointSettings& settings)
        : settings_(settings), seed_(seed), first_(drawFirstTrip(start)), previous_(first_), current_(first_) {}

    Leg findAt(SimTime time) {
        const std::lock_guard lock{mutex_};
        // Partitions differ a little in their times, so the trip before the current one is kept too.
        if (time < previous_.start) previous_ = current_ = first_;
        while (time >= current_.end) {
            Rng rng{seed_ + current_.number + 1};
            previous_ = std::exchange(current_, drawTrip(rng, current_.number + 1, current_.end, current_.to));
        }
        const Leg& leg = time < current_.start ? previous_ : current_;
        return leg;
    }

private:
    /// The way to one waypoint, and the pause there.
    struct Trip : Leg {
        std::uint64_t number = 0;
    };

    Position drawPoint(Rng& rng) const {
        return {rng.uniform01() * settings_.field.width, rng.uniform01() * settings_.field.height, settings_.z};
    }
    Trip drawTrip(Rng& rng, std::uint64_t number, SimTime start, const Position& from) const {
        const Position to = drawPoint(rng);
        const double speed = std::lerp(settings_.minSpeed, settings_.maxSpeed, rng.uniform01());
        const Duration travel = Duration::fromSeconds(from.distanceTo(to) / speed) + Duration::fromTicks(1);
        return {{from, to, start, travel, start + travel + settings_.pause}, number};
    }
    /// An instant of the steady state falls into a trip with a chance in proportion to that trip's duration, and is
    /// then uniform within it. So trips are drawn until one is accepted with that chance.
    Trip drawFirstTrip(SimTime now) const {
        const double diagonal = std::hypot(settings_.field.width, settings_.field.height);
        const double longest = diagonal / settings_.minSpeed + settings_.pause.toSeconds();
        for (Rng rng{seed_};;) {
            Trip trip = drawTrip(rng, 0, now, drawPoint(rng));
            const Duration duration = trip.end - trip.start;
            if (rng.uniform01() * longest >= duration.toSeconds()) continue;
            trip.start -= duration * rng.uniform01();
            trip.end = trip.start + duration;
            return trip;
        }
    }

    RandomWaypointSettings settings_;
    std::uint64_t seed_;
    Trip first_;
    std::mutex mutex_;  ///< Guards the two trips below, which only spare drawing all trips from the first again.
    Trip previous_;
    Trip current_;
};

}  // namespace

Trajectory moveOnLine(SimTime start, Position from, double speed, double headingInDegrees, Field field) {
    if (speed == 0) return {[from](SimTime /*time*/) { return from; }, 0};
    const double heading = headingInDegrees * std::numbers::pi / 180;
    return {[=, speedX = speed * std::cos(heading), speedY = speed * std::sin(heading)](SimTime time) {
                const double seconds = (time - start).toSeconds();
                return Position{reflect(from.x + speedX * seconds, field.width),
                                reflect(from.y + speedY * seconds, field.height), from.z};
            },
            speed};
}

Trajectory followWaypoints(const Module& reader, const std::string& path, const std::string& track, double defaultZ) {
    const Table table{&reader, path};
    const auto tracks = getInputCache(reader).get<Tracks>(path, [&table] { return Tracks{table}; });
    const auto found = tracks->byName.find(track);
    if (found == tracks->byName.end()) {
        throw Error(fmt::format("{} has no rows whose column `track` is \"{}\"; set {}.track to one of its tracks",
                                path, track, reader.getFullPath()));
    }
    const auto legAt = [tracks, &waypoints = found->second.waypoints, defaultZ](SimTime time) {
        Leg leg = findOnTrack(waypoints, time);
        if (!tracks->hasHeights) leg.from.z = leg.to.z = defaultZ;
        return leg;
    };
    return followLegs(legAt, found->second.topSpeed);
}

Trajectory roamRandomly(SimTime start, std::uint64_t seed, const RandomWaypointSettings& settings) {
    const auto roamer = std::make_shared<RandomWaypoint>(start, seed, settings);
    return followLegs([roamer](SimTime time) { return roamer->findAt(time); }, settings.maxSpeed);
}

}  // namespace tickwork::wireless
