// What Statistic, Level and Counter share: the options, and the writing of results.

#include <tickwork/config/error.h>
#include <tickwork/config/unit.h>
#include <tickwork/embedding/results.h>
#include <tickwork/extension/carrier.h>
#include <tickwork/model/statistic.h>

#include <fmt/ranges.h>

#include <cmath>

#include "pools.h"
#include "result_collection.h"

namespace tickwork {

using detail::RecorderKind;
using detail::RecordingModes;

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
const Option poolingOption{{.name = "statistic-pooling",
                            .type = OptionType::Bool,
                            .doc = "Whether a statistic is also summed up with those of its name, under the network.",
                            .perObject = true,
                            .isAlwaysRead = true}};

constexpr int maxDeclaredBins = 1'000'000;

std::uint16_t declaredModeBits(const StatisticOptions& options, RecorderKind kind) {
    using enum RecordingModes::Mode;
    std::uint16_t bits = kind == RecorderKind::Counter ? RecordingModes::bitsOf(Count, Rate)
                         : kind == RecorderKind::Level ? RecordingModes::bitsOf(Timeavg, Min, Max)
                                                       : RecordingModes::bitsOf(Count, Sum, Mean, Stddev, Min, Max);
    if (options.vector) bits |= RecordingModes::bitsOf(Vector);
    if (options.histogram || options.bins.count != 0) bits |= RecordingModes::bitsOf(Histogram);
    return bits;
}

/// Null if the summary is all that the modes need. `extras` holds what was declared, or is null.
std::unique_ptr<detail::RecorderExtras> fitExtras(std::unique_ptr<detail::RecorderExtras> extras, RecordingModes modes,
                                                  RecorderKind kind, std::unique_ptr<detail::VectorRecorder> vector) {
    const bool hasHistogram = kind != RecorderKind::Counter && modes.has(RecordingModes::Histogram);
    const bool hasPercentiles = kind != RecorderKind::Counter && !modes.percentiles.empty();
    const bool holdsSamples = kind == RecorderKind::Statistic && modes.has(RecordingModes::Timeavg);
    if (!vector && !hasHistogram && !hasPercentiles && !holdsSamples) return nullptr;

    if (!extras) extras = std::make_unique<detail::RecorderExtras>();
    extras->vector = std::move(vector);
    extras->percentiles = std::move(modes.percentiles);
    detail::Details& details = extras->details;
    if (hasPercentiles) details.sketch.emplace();
    if (holdsSamples) details.overTime.emplace();
    if (!hasHistogram) details.fixedHistogram.reset();
    if (hasHistogram && !details.fixedHistogram) details.autoHistogram.emplace();
    if (hasHistogram && kind == RecorderKind::Level) details.holdTimes.emplace();
    return extras;
}

}  // namespace

Recorder::Recorder(Module* owner, std::string_view name, const StatisticOptions& options, RecorderKind kind)
    : Member(owner, name, MemberKind::Statistic),
      kind_(kind),
      isPooled_(options.pooled),
      isOnlyIfRecorded_(options.onlyIfRecorded),
      modes_(declaredModeBits(options, kind)),
      unit_(options.unit) {
    const Bins& bins = options.bins;
    const bool hasBins = bins.count != 0 || bins.lower != 0 || bins.upper != 0;
    if (!hasBins && !options.percentiles) return;
    extras_ = std::make_unique<detail::RecorderExtras>();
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
    extras_->details.fixedHistogram.emplace(bins.lower, bins.upper, bins.count);
}

Recorder::~Recorder() = default;

void Recorder::attach() {
    const detail::RunContext& run = detail::partitionOf(*getOwner()).getRun();
    const Config& config = run.config;
    start_ = std::max(getOwner()->simTime(), run.warmupEnd);

    RecordingModes modes{modes_};
    if (extras_) modes.percentiles = extras_->percentiles;
    if (config.isSetAnywhere(recordingModesOption) || config.isSetAnywhere(statisticRecordingOption) ||
        config.isSetAnywhere(poolingOption)) {
        const std::string path = getFullPath();
        if (const Entry* entry = config.find(recordingModesOption, path)) modes = modes.changedBy(*entry);
        if (!*config.getBool(statisticRecordingOption, path)) modes = {};
        isPooled_ = config.getBool(poolingOption, path).value_or(isPooled());
    }
    modes_ = modes.bits;
    isRecording_ = !modes.isEmpty();
    isPooled_ = isPooled_ && isRecording_;
    isSkipped_ = isOnlyIfRecorded_ && !isRecording_;

    auto vector = modes.has(RecordingModes::Vector)
                      ? detail::VectorRecorder::make(*this, unit_, kind_ != RecorderKind::Statistic)
                      : nullptr;
    extras_ = fitExtras(std::move(extras_), std::move(modes), kind_, std::move(vector));
    if (isPooled_) detail::Pools::of(*getOwner()).admit(*this, copyState());
    isAttached_ = true;
    isOfCarrier_ = dynamic_cast<const Carrier*>(getOwner()) != nullptr;
}

void Recorder::catchUpCarrier() const {
    if (getOwner() != nullptr) detail::catchUpForReader(static_cast<Carrier&>(*getOwner()));
}

void Recorder::findTicksPerUnit(Duration first) {
    if (unit_.empty()) unit_ = "s";
    const Unit unit{unit_};
    if (!unit.isTime()) {
        throw Error{
            fmt::format("statistic '{}' is in '{}', and so cannot record the duration {}", getName(), unit_, first)};
    }
    ticksPerUnit_ = unit.convert(1, Unit{"ps"});
}

void Recorder::throwRecordedInConstructor() const {
    throw Error{fmt::format("statistic '{}' cannot record in its module's constructor; use initialize()", getName())};
}

void Recorder::throwSkipped() const {
    throw Error{fmt::format("statistic '{}' has no figures: it is declared onlyIfRecorded, and its recording is off",
                            getFullPath())};
}

detail::Tally Recorder::copyState() const {
    detail::Tally tally;
    tally.kind = kind_;
    tally.unit = unit_;
    tally.modes.bits = modes_;
    tally.summary = readSummary();
    if (extras_) {
        tally.modes.percentiles = extras_->percentiles;
        tally.details = extras_->details;
    }
    return tally;
}

detail::Tally Recorder::makeTally() const {
    detail::Tally tally = copyState();
    if (const SimTime now = getOwner()->simTime(); now >= start_) {
        tally.measured = now - start_;
        addPending(tally);
    }
    return tally;
}

std::vector<ScalarResult> Recorder::getFigures() const { return makeTally().listAllFigures(); }

double Recorder::getFigure(std::string_view name) const {
    const detail::Tally tally = makeTally();
    const std::optional<double> percent = detail::parsePercentileMode(name);
    if (percent && tally.details.sketch) return tally.details.sketch->get(*percent);
    std::vector<std::string> names;
    for (const ScalarResult& figure : tally.listAllFigures()) {
        if (figure.name == name) return figure.value;
        names.push_back(figure.name);
    }
    throw Error{fmt::format("statistic '{}' has no figure '{}', only {}{}", getFullPath(), name, fmt::join(names, ", "),
                            percent ? "; it records no percentiles" : suggestNames(name, names))};
}

std::vector<ScalarResult> Recorder::getPooledFigures() const {
    if (!isPooled_ || !isAttached_) throw Error{fmt::format("statistic '{}' is in no pool", getFullPath())};
    return detail::Pools::of(*getOwner()).sumUp(*this).listAllFigures();
}

void Recorder::writeResults(Results& results) {
    if (isWritten_ || !isAttached_ || !isRecording_) return;
    isWritten_ = true;
    if (extras_ && extras_->vector) std::exchange(extras_->vector, nullptr)->close();
    const detail::Tally tally = makeTally();
    if (isPooled_) detail::Pools::of(*getOwner()).add(*this, tally);
    // The pool's results take the place of the network's own.
    if (isPooled_ && getOwner()->getOwner() == nullptr) return;

    const std::string modulePath = getOwner()->getFullPath();
    tally.forEachFigure(tally.modes, getName() + ':', [&](std::string_view name, double value, std::string_view unit) {
        results.recordScalar(modulePath, name, value, unit);
    });
    if (auto histogram = tally.makeHistogram(getName())) results.recordHistogram(modulePath, std::move(*histogram));
}

void Recorder::writeIfDestroyedEarly() noexcept {
    if (getOwner() == nullptr || detail::phaseOf(*getOwner()) == detail::ModulePhase::Destroying) return;
    Results& results = detail::resultsOf(*getOwner());
    try {
        writeResults(results);
    } catch (const std::exception& error) {
        results.markPartial(error.what());
    }
}

}  // namespace tickwork
