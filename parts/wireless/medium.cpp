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

/// One partition's index of where the radios were at some time. It serves until they may have moved too far since.
class RadioLocator {
public:
    /// Calls `visit(radio, position)` for each radio within the range at that time.
    void forEachWithin(const std::vector<Ref<AnyRadio>>& radios, const Position& centre, double range, SimTime now,
                       const auto& visit) {
        if (!index_ || getDrift(now) > range / 8) {
            *this = {};
            index_.emplace(range / 2);
            time_ = now;
        }
        for (; known_ < radios.size(); ++known_) {
            if (radios[known_]) insert(radios[known_]);
        }
        const double drift = getDrift(now);
        index_->forEachNear(centre, range + drift, [&](const Entry& entry) {
            AnyRadio* radio = entry.position.distanceTo(centre) <= range + drift ? entry.radio.get() : nullptr;
            if (radio == nullptr) return;
            const Position position = entry.topSpeed > 0 ? follow(entry, now) : entry.position;
            if (position.distanceTo(centre) <= range) visit(*radio, position);
        });
    }

private:
    struct Entry {
        Position position;
        double topSpeed;
        Ref<AnyRadio> radio;
    };

    /// Rounding may put a node this much further than its top speed allows.
    static double findReach(double speed, Duration time) {
        return time == Duration{} ? 0 : speed * std::abs(time.toSeconds()) * (1 + 1e-9) + 1e-6;
    }
    double getDrift(SimTime now) const { return findReach(topSpeed_, now - time_); }

    void insert(const Ref<AnyRadio>& radio) {
        const Mobility& mobility = radio->getMobility();
        const Position position = mobility.getPositionAt(time_);
        index_->insert(position, {position, mobility.getTopSpeed(), radio});
        topSpeed_ = std::max(topSpeed_, mobility.getTopSpeed());
    }
    Position follow(const Entry& entry, SimTime now) const {
        const Mobility& mobility = entry.radio->getMobility();
        const Position position = mobility.getPositionAt(now);
        const double distance = position.distanceTo(entry.position);
        if (distance <= findReach(entry.topSpeed, now - time_)) return position;
        throw Error(
            fmt::format("{} has moved {:g} m in {}, which its Trajectory's top speed of {:g} m/s does not allow",
                        mobility.getFullPath(), distance, now - time_, entry.topSpeed));
    }

    std::optional<wireless::SpatialIndex<Entry>> index_;
    SimTime time_;
    double topSpeed_ = 0;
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
    double loss = field_->pathLoss.between
                      ? field_->pathLoss.between(from, to)
                      : field_->lossAt1m + 10 * exponent_() * std::log10(std::max(1.0, from.distanceTo(to)));
    if (!(loss > -std::numeric_limits<double>::infinity())) {
        throw Error(
            fmt::format("the PathLoss from {} to {} is {}", sender.getFullPath(), receiver.getFullPath(), loss));
    }
    if (shadowing_() > 0) {
        Rng ofPair{sender.getIdentity() + receiver.getIdentity()};
        loss += shadowing_() * std::clamp(ofPair.normal(0.0, 1.0), -widestShadowing, widestShadowing);
    }
    return loss;
}

const std::vector<AnyMedium::Path>& AnyMedium::findPaths(const AnyRadio& sender) const {
    auto& [locator, paths] = field_->getViewOf(sender.getPartition());
    const Position from = sender.getMobility().getPositionAt(sender.simTime());
    const double highestLoss = sender.getPower() - field_->weakestPower + widestShadowing * shadowing_();
    const double range = getDistanceOfLoss(highestLoss + decibelTolerance);

    paths.clear();
    const auto addPath = [&, &found = paths](AnyRadio& receiver, const Position& to) {
        if (&receiver == &sender) return;
        const double power = sender.getPower() - findLoss(sender, receiver, from, to);
        // Each radio has its own limit, so that a keen radio which comes and goes changes nothing for the others.
        if (power + decibelTolerance < std::min(noise_() - cutOff_(), receiver.getWeakestNoticedPower())) return;
        const Duration delay = Duration::fromSeconds(from.distanceTo(to) / speedOfLight);
        found.push_back({&receiver, power, std::max(delay, shortestDelay)});
    };
    locator.forEachWithin(field_->radios, from, range, sender.simTime(), addPath);
    std::ranges::sort(paths, {}, [](const Path& path) { return path.receiver->getIdentity(); });
    return paths;
}

}  // namespace tickwork
