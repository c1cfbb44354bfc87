#include "tally.h"

#include <tickwork/config/unit.h>

#include <algorithm>

namespace tickwork::detail {
namespace {

/// What only one of the two has would leave values out, and is dropped.
template <class Part>
void mergeIfBothHave(std::optional<Part>& ours, const std::optional<Part>& theirs) {
    if (ours && theirs)
        ours->merge(*theirs);
    else
        ours.reset();
}

std::string describeUnit(const std::string& unit) { return unit.empty() ? "no unit" : fmt::format("'{}'", unit); }

/// One without a unit takes seconds from its first Duration. Until then it has only zeros, or nothing.
bool mayYetBeIn(const Tally& tally, const std::string& unit) {
    const Extremes& values = tally.summary.extremes;
    return tally.unit.empty() && tally.kind != RecorderKind::Counter && Unit{unit} == Unit::seconds() &&
           !(values.getMin() < 0 || values.getMax() > 0);
}

double getStddevOf(const Tally& tally) {
    const Moments& moments = tally.summary.moments;
    return tally.kind == RecorderKind::Level ? moments.getPopulationStddev() : moments.getSampleStddev();
}

}  // namespace

bool Details::isSound() const {
    const auto areSound = [](const auto&... part) { return ((!part || part->isSound()) && ...); };
    return areSound(fixedHistogram, autoHistogram, sketch, holdTimes, overTime);
}

bool Details::hasPartsOf(const Details& other) const {
    const auto listParts = [](const Details& each) {
        return std::array{!each.fixedHistogram, !each.autoHistogram, !each.sketch, !each.holdTimes, !each.overTime};
    };
    return listParts(*this) == listParts(other) &&
           (!fixedHistogram || fixedHistogram->hasBinsOf(*other.fixedHistogram));
}

std::string Tally::findConflict(const Tally& other) const {
    if (kind != other.kind) {
        constexpr std::array names{"Statistic", "Level", "Counter"};
        return fmt::format("one is a {} and another a {}",
                           names.at(static_cast<std::size_t>(std::min(kind, other.kind))),
                           names.at(static_cast<std::size_t>(std::max(kind, other.kind))));
    }
    if (Unit{unit} != Unit{other.unit} && !mayYetBeIn(*this, other.unit) && !mayYetBeIn(other, unit)) {
        return fmt::format("one has {} and another {}; declare one unit for all",
                           describeUnit(std::min(unit, other.unit)), describeUnit(std::max(unit, other.unit)));
    }
    if (summary.count > INT64_MAX - other.summary.count) return "their count passes the limit of 2^63 - 1";
    const std::optional<FixedHistogram>& ours = details.fixedHistogram;
    const std::optional<FixedHistogram>& theirs = other.details.fixedHistogram;
    if ((ours && theirs && !ours->hasBinsOf(*theirs)) || (ours && other.details.autoHistogram) ||
        (theirs && details.autoHistogram)) {
        return "their histograms have different bins; declare the same for all";
    }
    return {};
}

void Tally::merge(const Tally& other) {
    unit = std::max(unit, other.unit);
    modes.add(other.modes);
    summary.moments.merge(other.summary.moments);
    summary.extremes.merge(other.summary.extremes);
    summary.count += other.summary.count;
    mergeIfBothHave(details.fixedHistogram, other.details.fixedHistogram);
    mergeIfBothHave(details.autoHistogram, other.details.autoHistogram);
    mergeIfBothHave(details.sketch, other.details.sketch);
    mergeIfBothHave(details.holdTimes, other.details.holdTimes);
    mergeIfBothHave(details.overTime, other.details.overTime);
}

void Tally::closePool(Duration time) {
    isPool = true;
    measured = time;
    summary.last = notANumber;
}

void Tally::forEachFigure(const RecordingModes& wanted, std::string prefix, const FigureUser& use) const {
    using Modes = RecordingModes;
    const auto put = [&, prefixSize = prefix.size()](std::string_view name, double value, std::string_view itsUnit) {
        use(prefix.erase(prefixSize).append(name), value, itsUnit);
    };
    const bool isLevel = kind == RecorderKind::Level;
    const bool isCounter = kind == RecorderKind::Counter;
    const Moments& moments = summary.moments;
    const Extremes& extremes = summary.extremes;
    const auto count = static_cast<double>(summary.count);
    const bool hasTime = measured > Duration{};

    if (wanted.has(Modes::Count)) put("count", count, isCounter ? unit : "");
    if (!isCounter) {
        if (wanted.has(Modes::Sum))
            put("sum", moments.getSum(isLevel ? ticksPerSecond : 1),
                !isLevel       ? unit
                : unit.empty() ? "s"
                               : unit + "*s");
        if (wanted.has(Modes::Mean)) put("mean", extremes.confine(moments.getMean()), unit);
        if (wanted.has(Modes::Stddev)) put("stddev", getStddevOf(*this), unit);
        if (wanted.has(Modes::Timeavg) && (isLevel || details.overTime)) {
            put("timeavg", extremes.confine((isLevel ? moments : *details.overTime).getMean()), unit);
            if (isLevel && isPool)
                put("total", hasTime ? moments.getSum(toDouble(measured.ticks())) : notANumber, unit);
        }
        if (wanted.has(Modes::Min)) put("min", extremes.getMin(), unit);
        if (wanted.has(Modes::Max)) put("max", extremes.getMax(), unit);
        if (wanted.has(Modes::Last) && !isPool) put("last", summary.last, unit);
    }
    if (wanted.has(Modes::Rate))
        put("rate", hasTime ? count / measured.toSeconds() : notANumber,
            isCounter && !unit.empty() ? unit + "/s" : "1/s");
    if (!details.sketch) return;
    for (const double percent : wanted.percentiles)
        put(fmt::format("p{}", percent), details.sketch->get(percent), unit);
}

std::vector<ScalarResult> Tally::listAllFigures() const {
    std::vector<ScalarResult> figures;
    forEachFigure({UINT16_MAX, modes.percentiles}, {},
                  [&](std::string_view name, double value, std::string_view itsUnit) {
                      figures.push_back({std::string{name}, std::string{itsUnit}, value});
                  });
    return figures;
}

std::optional<HistogramResult> Tally::makeHistogram(std::string_view name) const {
    if (!details.fixedHistogram && !details.autoHistogram) return std::nullopt;
    const Moments& moments = summary.moments;
    const double unitWeight = details.holdTimes ? ticksPerSecond : 1;
    HistogramResult histogram;
    histogram.name = fmt::format("{}:histogram", name);
    histogram.unit = unit;
    histogram.isWeighted = details.holdTimes.has_value();
    histogram.count = details.holdTimes ? static_cast<std::int64_t>(details.holdTimes->getWeight()) : summary.count;
    histogram.weight = moments.getWeight() / unitWeight;
    histogram.squaredWeights =
        details.holdTimes ? details.holdTimes->getSquaredSum(unitWeight) / unitWeight : histogram.weight;
    histogram.sum = moments.getSum(unitWeight);
    histogram.squaredSum = moments.getSquaredSum(unitWeight);
    histogram.mean = summary.extremes.confine(moments.getMean());
    histogram.stddev = getStddevOf(*this);
    histogram.min = summary.extremes.getMin();
    histogram.max = summary.extremes.getMax();
    if (details.fixedHistogram) details.fixedHistogram->fillBins(histogram, unitWeight);
    if (details.autoHistogram) details.autoHistogram->fillBins(histogram, unitWeight);
    return histogram;
}

}  // namespace tickwork::detail
