#pragma once

#include <tickwork/wireless/radio.h>

#include "wireless/spatial_index.h"

#include <algorithm>
#include <functional>
#include <optional>
#include <vector>

namespace tickwork::wireless {

/// What a sender needs to know of a radio that may hear it. In a large field the radio itself lies in no cache.
struct Neighbour {
    AnyRadio* radio;
    Position position;
    std::uint64_t identity;
    double weakestNoticedPower;
};

/// One partition's index of where the radios were at some time. It serves until they may have moved too far since.
class RadioLocator {
public:
    /// The radios within the range at that time, in no fixed order. The list lasts until the next call.
    const std::vector<Neighbour>& findWithin(const std::vector<Ref<AnyRadio>>& radios, const Position& centre,
                                             double range, SimTime now) {
        // A stale index only gives more candidates, so it is kept until those have cost as much as a new one would.
        if (!index_ || (getDrift(now) > range / 8 && candidatesSeen_ >= 4 * radios.size())) {
            *this = {};
            index_.emplace(range / 2);
            time_ = now;
            fastestIndexed_ = chooseFastestIndexed(radios);
        }
        for (; known_ < radios.size(); ++known_) {
            if (radios[known_]) insert(radios[known_]);
        }
        const double reach = range + getDrift(now);
        candidates_.clear();
        index_->forEachNear(centre, reach, [&](Entry& entry) {
            if (entry.indexed.position.distanceTo(centre) <= reach) candidates_.push_back(&entry);
        });
        for (Entry& entry : unindexed_) candidates_.push_back(&entry);
        candidatesSeen_ += candidates_.size();
        // In a loop of their own, these reads wait for memory together and not in turn.
        std::erase_if(candidates_, [](const Entry* entry) {
            if (entry->radio && !entry->mobility) entry->radio->getMobility();  // This throws the error.
            return !entry->radio;
        });
        found_.clear();
        for (Entry* entry : candidates_) {
            Neighbour neighbour = entry->indexed;
            if (entry->topSpeed > 0) neighbour.position = follow(*entry, now);
            if (neighbour.position.distanceTo(centre) <= range) found_.push_back(neighbour);
        }
        return found_;
    }

private:
    static constexpr std::size_t mostUnindexed = 32;

    struct Entry {
        Neighbour indexed;
        double topSpeed;
        Ref<AnyRadio> radio;
        Ref<const Mobility> mobility;
        Leg leg;
    };

    /// Rounding may put a node this much further than its top speed allows.
    static double findReach(double speed, Duration time) {
        return time == Duration{} ? 0 : speed * std::abs(time.toSeconds()) * (1 + 1e-9) + 1e-6;
    }
    double getDrift(SimTime now) const { return findReach(topSpeed_, now - time_); }

    /// One satellite among many slow nodes would outdate the whole index at each frame. So the few that are much faster
    /// than the rest stay out of it, and every frame looks at them.
    static double chooseFastestIndexed(const std::vector<Ref<AnyRadio>>& radios) {
        std::vector<double> speeds{0};
        for (const Ref<AnyRadio>& radio : radios) {
            if (radio) speeds.push_back(radio->getMobility().getTopSpeed());
        }
        const auto usual = speeds.begin() + static_cast<std::ptrdiff_t>(std::min(mostUnindexed, speeds.size() / 10));
        std::ranges::nth_element(speeds, usual, std::greater{});
        return 2 * *usual;
    }
    void insert(const Ref<AnyRadio>& radio) {
        const Mobility& mobility = radio->getMobility();
        const Neighbour indexed{radio.get(), mobility.getPositionAt(time_), radio->getIdentity(),
                                radio->getWeakestNoticedPower()};
        const Entry entry{indexed, mobility.getTopSpeed(), radio, mobility, mobility.getLegAt(time_)};
        if (entry.topSpeed > fastestIndexed_ && unindexed_.size() < mostUnindexed) return unindexed_.push_back(entry);
        index_->insert(indexed.position, entry);
        topSpeed_ = std::max(topSpeed_, entry.topSpeed);
    }
    Position follow(Entry& entry, SimTime now) const {
        if (!entry.leg.covers(now)) entry.leg = entry.mobility->getLegAt(now);
        const Position position =
            entry.leg.covers(now) ? entry.leg.getPositionAt(now) : entry.mobility->getPositionAt(now);
        const double distance = position.distanceTo(entry.indexed.position);
        if (distance <= findReach(entry.topSpeed, now - time_)) return position;
        throw Error(
            fmt::format("{} has moved {:g} m in {}, which its Trajectory's top speed of {:g} m/s does not allow",
                        entry.mobility->getFullPath(), distance, now - time_, entry.topSpeed));
    }

    std::vector<Entry*> candidates_;
    std::vector<Neighbour> found_;
    std::optional<SpatialIndex<Entry>> index_;
    std::vector<Entry> unindexed_;
    SimTime time_;
    double fastestIndexed_ = 0;
    double topSpeed_ = 0;  ///< Of the radios in the index.
    std::size_t candidatesSeen_ = 0;
    std::size_t known_ = 0;  ///< How many of the medium's radios are in the index.
};

}  // namespace tickwork::wireless
