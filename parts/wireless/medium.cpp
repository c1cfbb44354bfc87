#include <tickwork/wireless/medium.h>
#include <tickwork/wireless/radio.h>

#include "wireless/parameter_rules.h"
#include "wireless/spatial_index.h"

#include <algorithm>
#include <map>
#include <mutex>
#include <numbers>
#include <optional>

namespace tickwork {
namespace {

constexpr double speedOfLight = 299'792'458;
constexpr double widestShadowing = 3;  ///< In standard deviations.
constexpr std::size_t mostUnindexed = 32;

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
        if (!index_ || getDrift(now) > range / 8) {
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
    std::optional<wireless::SpatialIndex<Entry>> index_;
    std::vector<Entry> unindexed_;
    SimTime time_;
    double fastestIndexed_ = 0;
    double topSpeed_ = 0;    ///< Of the radios in the index.
    std::size_t known_ = 0;  ///< How many of the medium's radios are in the index.
};

}  // namespace

struct AnyMedium::Field {
    struct PartitionView {
        RadioLocator locator;
        std::vector<Path> paths;
    };

    PartitionView& getViewOf(const Partition& partition) {
        const std::lock_guard lock{mutex};
        return views[&partition];
    }

    PathLoss pathLoss;
    double lossAt1m = 0;
    double noise = 0;         ///< In milliwatts.
    double weakestPower = 0;  ///< In dBm. A signal under it is left out.
    std::vector<Ref<AnyRadio>> radios;
    std::size_t radiosAfterSweep = 0;
    std::mutex mutex;  ///< Guards the map, but not the views in it.
    std::map<const Partition*, PartitionView> views;
};

AnyMedium::AnyMedium(PathLoss pathLoss) : field_(std::make_unique<Field>()) { field_->pathLoss = std::move(pathLoss); }

AnyMedium::~AnyMedium() = default;

void AnyMedium::build() {
    wireless::requireFinite({&exponent_, &frequency_, &shadowing_, &noise_});
    wireless::requireRule(exponent_, exponent_() > 0, "it must be above zero");
    wireless::requireRule(frequency_, frequency_() > 0, "it must be above zero");
    wireless::requireRule(shadowing_, shadowing_() >= 0, "a standard deviation is zero or more");
    wireless::requireRule(cutOff_, cutOff_() >= 0, "it counts downwards from the noise, and so is zero or more");
    wireless::requireRule(lossAt1m_, !(lossAt1m_() < 0) && !std::isinf(lossAt1m_()),
                          "a loss is zero or more, and finite");
    if (!(field_->pathLoss.range > 0)) throw Error("the range of a PathLoss must be above zero");

    const double freeSpace = 20 * std::log10(4 * std::numbers::pi * frequency_() / speedOfLight);
    field_->lossAt1m = std::isnan(lossAt1m_()) ? freeSpace : lossAt1m_();
    field_->noise = fromDecibels(noise_());
    field_->weakestPower = noise_() - cutOff_();
}

void AnyMedium::join(AnyRadio& radio) {
    if (countPartitions(*this) > 1) {
        throw Error(
            fmt::format("{} cannot join {} during a parallel run, as all partitions would have to know at once; "
                        "add it in build(), and let it sleep until it is needed",
                        radio.getFullPath(), getFullPath()));
    }
    std::vector<Ref<AnyRadio>>& radios = field_->radios;
    if (radios.size() > 2 * field_->radiosAfterSweep) {
        std::erase_if(radios, [](const Ref<AnyRadio>& each) { return !each; });
        field_->radiosAfterSweep = radios.size();
        field_->views.clear();
    }
    radios.emplace_back(radio);
    field_->weakestPower = std::min(field_->weakestPower, radio.getWeakestNoticedPower());
}

double AnyMedium::getNoise() const { return field_->noise; }

double AnyMedium::getDistanceOfLoss(double loss) const {
    if (field_->pathLoss.between) return field_->pathLoss.range;
    return std::max(1.0, std::pow(10, (loss - field_->lossAt1m) / (10 * exponent_())));
}

double AnyMedium::findLoss(const AnyRadio& sender, const AnyRadio& receiver, const Position& from,
                           const Position& to) const {
    const double loss = field_->pathLoss.between
                            ? field_->pathLoss.between(from, to)
                            : field_->lossAt1m + 10 * exponent_() * std::log10(std::max(1.0, from.distanceTo(to)));
    if (!(loss > -std::numeric_limits<double>::infinity())) {
        throw Error(
            fmt::format("the PathLoss from {} to {} is {}", sender.getFullPath(), receiver.getFullPath(), loss));
    }
    return loss;
}

double AnyMedium::findShadowing(const AnyRadio& sender, std::uint64_t receiverIdentity) const {
    if (shadowing_() == 0) return 0;
    Rng ofPair{sender.getIdentity() + receiverIdentity};
    return shadowing_() * std::clamp(ofPair.normal(0.0, 1.0), -widestShadowing, widestShadowing);
}

const std::vector<AnyMedium::Path>& AnyMedium::findPaths(const AnyRadio& sender) const {
    auto& [locator, paths] = field_->getViewOf(sender.getPartition());
    const Position from = sender.getMobility().getPositionAt(sender.simTime());
    const double highestLoss = sender.getPower() - field_->weakestPower + widestShadowing * shadowing_();
    const double range = getDistanceOfLoss(highestLoss + decibelTolerance);

    paths.clear();
    for (const Neighbour& to : locator.findWithin(field_->radios, from, range, sender.simTime())) {
        if (to.radio == &sender) continue;
        const double power =
            sender.getPower() - findLoss(sender, *to.radio, from, to.position) - findShadowing(sender, to.identity);
        // Each radio has its own limit, so that a keen radio which comes and goes changes nothing for the others.
        if (power + decibelTolerance < std::min(noise_() - cutOff_(), to.weakestNoticedPower)) continue;
        const Duration delay = Duration::fromSeconds(from.distanceTo(to.position) / speedOfLight);
        paths.push_back({to.radio, to.identity, power, std::max(delay, shortestDelay)});
        to.radio->prefetchForFrame();
    }
    std::ranges::sort(paths, {}, &Path::receiverIdentity);
    return paths;
}

}  // namespace tickwork
