#include <tickwork/wireless/medium.h>
#include <tickwork/wireless/radio.h>

#include "wireless/parameter_rules.h"
#include "wireless/radio_locator.h"

#include <algorithm>
#include <map>
#include <mutex>
#include <numbers>

namespace tickwork {
namespace {

constexpr double speedOfLight = 299'792'458;
constexpr double widestShadowing = 3;  ///< In standard deviations.

}  // namespace

struct AnyMedium::Field {
    struct PartitionView {
        wireless::RadioLocator locator;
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
    for (const wireless::Neighbour& to : locator.findWithin(field_->radios, from, range, sender.simTime())) {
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
