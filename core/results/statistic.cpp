#include <tickwork/config/error.h>
#include <tickwork/embedding/results.h>
#include <tickwork/model/module.h>
#include <tickwork/model/statistic.h>

#include <cmath>
#include <optional>
#include <utility>

#include "histogram.h"
#include "percentile_sketch.h"
#include "recording_modes.h"
#include "run_context.h"
#include "vector_recorder.h"

namespace tickwork {
namespace detail {
namespace {

const Option statisticRecordingOption{{.name = "statistic-recording",
                                       .type = OptionType::Bool,
                                       .defaultValue = "true",
                                       .doc = "Whether a statistic records anything, as in **.delay.",
                                       .perObject = true,
                                       .isAlwaysRead = true}};
const Option recordingModesOption{{.name = "result-recording-modes",
                                   .type = OptionType::Custom,
                                   .defaultValue = "default",
                                   .doc = "What a statistic records, as in +vector,+histogram,-sum or mean,p99.",
                                   .perObject = true,
                                   .isAlwaysRead = true}};

constexpr int maxDeclaredBins = 1'000'000;

std::uint16_t declaredModeBits(const StatisticOptions& options, bool isLevel) {
    using Modes = RecordingModes;
    std::uint16_t bits = Modes::bitsOf(Modes::Min, Modes::Max);
    bits |=
        isLevel ? Modes::bitsOf(Modes::Timeavg) : Modes::bitsOf(Modes::Count, Modes::Sum, Modes::Mean, Modes::Stddev);
    if (options.vector) bits |= Modes::bitsOf(Modes::Vector);
    if (options.histogram || options.bins.count != 0) bits |= Modes::bitsOf(Modes::Histogram);
    return bits;
}

[[noreturn, gnu::noinline]] void throwRecordedInConstructor(std::string_view name) {
    throw Error{fmt::format("statistic '{}' cannot record in its module's constructor; use initialize()", name)};
}

/// Counts a value that was held from `since` until `now`, if that is any time. Returns the weight that it got.
double addHeldValue(Moments& moments, double value, SimTime since, SimTime now) {
    if (now <= since || std::isnan(value)) return 0;
    const double ticks = toDouble((now - since).ticks());  // whole numbers, whose sums are exact where seconds' are not
    moments.add(value, ticks);
    return ticks;
}

}  // namespace

/// The time average of a Statistic, whose samples then count as held until the next.
struct HeldSamples {
    Moments moments;
    double value = notANumber;
    SimTime since;
};

/// The parts that most statistics do without.
struct RecorderExtras {
    void addToDistribution(double value, double weight) {
        if (fixedHistogram) fixedHistogram->add(value, weight);
        if (autoHistogram) autoHistogram->add(value, weight);
        if (!percentiles.empty()) sketch.add(value, weight);
        squaredWeights += weight * weight;
        ++distributionCount;
    }
    /// Out of line, so that Statistic::record needs no stack frame when there are no extras.
    [[gnu::noinline]] void addSample(SimTime now, double value) {
        if (!std::isnan(value)) addToDistribution(value, 1);
        if (held) {
            addHeldValue(held->moments, held->value, held->since, now);
            held->value = value;
            held->since = now;
        }
        if (vector) vector->add(now, value);
    }

    std::unique_ptr<VectorRecorder> vector;
    std::optional<FixedHistogram> fixedHistogram;
    std::optional<AutoHistogram> autoHistogram;
    std::vector<double> percentiles;
    PercentileSketch sketch;
    double squaredWeights = 0;
    std::int64_t distributionCount = 0;
    std::optional<HeldSamples> held;
};

Recorder::Recorder(Module* owner, std::string_view name, const StatisticOptions& options, bool isLevel)
    : Member(owner, name, MemberKind::Statistic),
      isLevel_(isLevel),
      modes_(declaredModeBits(options, isLevel)),
      unit_(options.unit) {
    const Bins& bins = options.bins;
    const bool hasBins = bins.count != 0 || bins.lower != 0 || bins.upper != 0;
    if (!hasBins && !options.percentiles) return;
    extras_ = std::make_unique<RecorderExtras>();
    if (options.percentiles) {
        extras_->percentiles.assign(RecordingModes::usualPercentiles.begin(), RecordingModes::usualPercentiles.end());
    }
    if (!hasBins) return;
    if (bins.count < 1 || bins.count > maxDeclaredBins || !(bins.lower < bins.upper) ||
        !std::isfinite(bins.upper - bins.lower)) {
        throw Error{
            fmt::format("statistic '{}' has {} bins from {} to {}; it needs 1 to {}, between rising finite edges", name,
                        bins.count, bins.lower, bins.upper, maxDeclaredBins)};
    }
    extras_->fixedHistogram.emplace(bins.lower, bins.upper, bins.count);
}

Recorder::~Recorder() = default;

void Recorder::attach() {
    const RunContext& run = agendaOf(*getOwner()).getRun();
    const Config& config = run.config;
    isAttached_ = true;
    start_ = std::max(getOwner()->simTime(), run.warmupEnd);

    RecordingModes modes{modes_};
    if (extras_) modes.percentiles = extras_->percentiles;
    if (config.isSetAnywhere(recordingModesOption) || config.isSetAnywhere(statisticRecordingOption)) {
        const std::string path = getFullPath();
        if (const Entry* entry = config.find(recordingModesOption, path)) modes = modes.changedBy(*entry);
        if (!*config.getBool(statisticRecordingOption, path)) modes = {};
    }
    modes_ = modes.bits;

    auto vector = modes.has(RecordingModes::Vector) ? VectorRecorder::make(*this, unit_, isLevel_) : nullptr;
    const bool hasHistogram = modes.has(RecordingModes::Histogram);
    const bool holdsSamples = !isLevel_ && modes.has(RecordingModes::Timeavg);
    if (!vector && !hasHistogram && !holdsSamples && modes.percentiles.empty()) {
        extras_.reset();
        return;
    }
    if (!extras_) extras_ = std::make_unique<RecorderExtras>();
    extras_->vector = std::move(vector);
    extras_->percentiles = std::move(modes.percentiles);
    if (holdsSamples) extras_->held.emplace(HeldSamples{});
    if (!hasHistogram) extras_->fixedHistogram.reset();
    if (hasHistogram && !extras_->fixedHistogram) extras_->autoHistogram.emplace();
}

double Recorder::toNumber(Duration duration) {
    if (ticksPerUnit_ == 0) [[unlikely]] {
        if (unit_.empty()) unit_ = "s";
        const Unit unit{unit_};
        if (!unit.isTime()) {
            throw Error{fmt::format("statistic '{}' is in '{}', and so cannot record the duration {}", getName(), unit_,
                                    duration)};
        }
        ticksPerUnit_ = unit.convert(1, Unit{"ps"});
    }
    return toDouble(duration.ticks()) / ticksPerUnit_;
}

void Recorder::writeResults(Results& results) {
    if (std::exchange(isWritten_, true) || (modes_ == 0 && !extras_)) return;
    const std::string modulePath = getOwner()->getFullPath();
    writeScalars(results, modulePath);
    if (!extras_) return;
    writeDistribution(results, modulePath);
    if (extras_->vector) extras_->vector->close();
    extras_.reset();
}

void Recorder::writeIfDestroyedEarly() noexcept {
    if (isWritten_ || !isAttached_ || getOwner() == nullptr || phaseOf(*getOwner()) == ModulePhase::Destroying) return;
    Results& results = *agendaOf(*getOwner()).getRun().results;
    try {
        writeResults(results);
    } catch (const std::exception& error) {
        results.markPartial(error.what());
    }
}

void Recorder::writeScalars(Results& results, const std::string& modulePath) const {
    using Modes = RecordingModes;
    std::string name = std::string{getName()} + ':';
    const std::size_t stem = name.size();
    const auto write = [&](Modes::Mode mode, double value, std::string_view unit) {
        if (!Modes{modes_}.has(mode)) return;
        results.recordScalar(modulePath, name.erase(stem).append(Modes::names[mode]), value, unit);
    };

    const Moments& moments = summary_.moments;
    Moments overTime = moments;
    if (extras_ && extras_->held) {
        overTime = extras_->held->moments;
        addHeldValue(overTime, extras_->held->value, extras_->held->since, getOwner()->simTime());
    }
    write(Modes::Count, static_cast<double>(summary_.count), {});
    if (isLevel_) {
        write(Modes::Sum, moments.getSum() / ticksPerSecond, unit_.empty() ? "s" : unit_ + "*s");
    } else {
        write(Modes::Sum, moments.getSum(), unit_);
    }
    write(Modes::Mean, summary_.extremes.confine(moments.getMean()), unit_);
    write(Modes::Stddev, isLevel_ ? moments.getPopulationStddev() : moments.getSampleStddev(), unit_);
    write(Modes::Timeavg, summary_.extremes.confine(overTime.getMean()), unit_);
    write(Modes::Min, summary_.extremes.getMin(), unit_);
    write(Modes::Max, summary_.extremes.getMax(), unit_);
    write(Modes::Last, summary_.last, unit_);
}

void Recorder::writeDistribution(Results& results, const std::string& modulePath) const {
    for (const double percent : extras_->percentiles) {
        results.recordScalar(modulePath, fmt::format("{}:p{}", getName(), percent), extras_->sketch.get(percent),
                             unit_);
    }
    if (!extras_->fixedHistogram && !extras_->autoHistogram) return;

    const Moments& moments = summary_.moments;
    const double unitWeight = isLevel_ ? ticksPerSecond : 1;
    HistogramResult histogram;
    histogram.name = fmt::format("{}:histogram", getName());
    histogram.unit = unit_;
    histogram.isWeighted = isLevel_;
    histogram.count = extras_->distributionCount;
    histogram.weight = moments.getWeight() / unitWeight;
    histogram.squaredWeights = extras_->squaredWeights / unitWeight / unitWeight;
    histogram.sum = moments.getSum() / unitWeight;
    histogram.squaredSum = moments.getSquaredSum() / unitWeight;
    histogram.mean = summary_.extremes.confine(moments.getMean());
    histogram.stddev = isLevel_ ? moments.getPopulationStddev() : moments.getSampleStddev();
    histogram.min = summary_.extremes.getMin();
    histogram.max = summary_.extremes.getMax();
    if (extras_->fixedHistogram) extras_->fixedHistogram->fillBins(histogram);
    if (extras_->autoHistogram) extras_->autoHistogram->fillBins(histogram);
    for (double& weight : histogram.bins) weight /= unitWeight;
    histogram.underflow /= unitWeight;
    histogram.overflow /= unitWeight;
    results.recordHistogram(modulePath, std::move(histogram));
}

}  // namespace detail

Statistic::Statistic(Module* owner, std::string_view name, const StatisticOptions& options)
    : Recorder(owner, name, options, false) {
    attachIfLate();
}

void Statistic::record(double value) {
    const SimTime now = getOwner()->simTime();
    if (now < start_) [[unlikely]] {
        if (!isAttached_) detail::throwRecordedInConstructor(getName());
        return;
    }
    if (!std::isnan(value)) [[likely]] {
        summary_.moments.add(value);
        summary_.extremes.add(value);
        summary_.last = value;
        ++summary_.count;
    }
    if (extras_) extras_->addSample(now, value);
}

Level::Level(Module* owner, std::string_view name, const StatisticOptions& options)
    : Recorder(owner, name, options, true) {
    attachIfLate();
}

void Level::attach() {
    Recorder::attach();
    heldSince_ = start_;
}

void Level::set(double value) {
    const SimTime now = getOwner()->simTime();
    if (now > heldSince_) holdUntil(now);
    value_ = value;
    if (now < start_) return;
    summary_.extremes.add(value);
    ++summary_.count;
    if (extras_ && extras_->vector) extras_->vector->add(now, value);
}

/// The value that the level brought into the measured time has had no set() to announce it, and so enters here.
void Level::holdUntil(SimTime now) {
    const double weight = detail::addHeldValue(summary_.moments, value_, heldSince_, now);
    heldSince_ = now;
    if (extras_ && weight > 0) extras_->addToDistribution(value_, weight);
    if (summary_.count > 0) return;
    summary_.extremes.add(value_);
    if (extras_ && extras_->vector) extras_->vector->add(start_, value_);
}

Level::Summary Level::summarize() const {
    Summary summary = summary_;
    const SimTime now = getOwner()->simTime();
    if (now >= start_) summary.extremes.add(value_);
    detail::addHeldValue(summary.moments, value_, heldSince_, now);
    return summary;
}

double Level::getTimeAverage() const {
    const Summary summary = summarize();
    return summary.extremes.confine(summary.moments.getMean());
}

void Level::writeResults(Results& results) {
    if (const SimTime now = getOwner()->simTime(); now >= start_) {
        holdUntil(now);
        summary_.last = value_;
    }
    Recorder::writeResults(results);
}

}  // namespace tickwork
