#include <tickwork/config/error.h>
#include <tickwork/model/statistic.h>

#include <cmath>
#include <utility>

#include "tally.h"

namespace tickwork {
namespace {

/// Counts a value that was held from `since` until `now`, if that is any time. The details may be null.
[[gnu::always_inline]] inline void addHeldValue(detail::Moments& moments, detail::Details* details, double value,
                                                SimTime since, SimTime now, std::uint64_t weight = 1) {
    if (now <= since || std::isnan(value)) return;
    const Duration time = Duration::fromTicks((now.ticks() - since.ticks()) * weight);
    moments.addLikelyWhole(value, time);
    if (details != nullptr) details->add(value, time);
}

[[gnu::noinline]] void tellListeners(const detail::RecorderExtras& extras, SimTime time, double value) {
    for (const auto& each : extras.listeners) {
        if (const auto listener = each.lock()) (*listener)(time, value);
    }
}

[[gnu::always_inline]] inline void addToVector(detail::RecorderExtras& extras, SimTime time, double value) {
    if (!extras.listeners.empty()) tellListeners(extras, time, value);
    if (extras.vector) extras.vector->add(time, value);
}

/// Out of line, to keep the usual way short.
[[gnu::noinline]] void addSampleToExtras(detail::RecorderExtras& extras, SimTime now, double value) {
    if (!std::isnan(value)) extras.details.add(value, detail::sampleWeight);
    if (extras.details.overTime) {
        addHeldValue(*extras.details.overTime, nullptr, extras.heldValue, extras.heldSince, now);
        extras.heldValue = value;
        extras.heldSince = now;
    }
    addToVector(extras, now, value);
}

/// Reaches the protected members of any Recorder.
struct RecorderAccess : Recorder {
    static auto& extrasOf(Recorder& recorder) { return recorder.*&RecorderAccess::extras_; }
    static bool isSkipped(const Recorder& recorder) { return recorder.*&RecorderAccess::isSkipped_; }
};

}  // namespace

void addSampleListener(Recorder& statistic, std::weak_ptr<const SampleListener> listener) {
    if (RecorderAccess::isSkipped(statistic)) {
        throw Error(fmt::format("{} takes no samples while its recording is off", statistic.getFullPath()));
    }
    auto& extras = RecorderAccess::extrasOf(statistic);
    if (!extras) extras = std::make_unique<detail::RecorderExtras>();
    std::erase_if(extras->listeners, [](const auto& each) { return each.expired(); });
    extras->listeners.push_back(std::move(listener));
}

Statistic::Statistic(Module* owner, std::string_view name, const StatisticOptions& options)
    : Recorder(owner, name, options, detail::RecorderKind::Statistic) {
    attachIfLate();
}

void Statistic::take(double value) {
    const SimTime now = getOwner()->simTime();
    if (!isMeasuring(now)) return;
    if (extras_) addSampleToExtras(*extras_, now, value);
    if (std::isnan(value)) return;
    summary_.extremes.add(value);
    summary_.last = value;
    ++summary_.count;
    summary_.moments.add(value);
}

void Statistic::addPending(detail::Tally& tally) const {
    if (!tally.details.overTime) return;
    addHeldValue(*tally.details.overTime, nullptr, extras_->heldValue, extras_->heldSince, getOwner()->simTime());
}

Level::Level(Module* owner, std::string_view name, const StatisticOptions& options)
    : Recorder(owner, name, options, detail::RecorderKind::Level) {
    attachIfLate();
}

void Level::attach() {
    Recorder::attach();
    heldSince_ = start_;
}

void Level::takeLate(SimTime time, double value) {
    if (time > getOwner()->simTime() || (time < heldSince_ && heldSince_ > start_)) [[unlikely]] {
        throw Error{fmt::format("level '{}' cannot change at t={}, which is before its last change or yet to come",
                                getName(), time)};
    }
    take(time, value);
}

void Level::take(SimTime now, double value) {
    // Out of line, so that the usual way keeps nothing across a call.
    const auto takeUnusual = [](Level & level, SimTime time, double next) __attribute__((noinline)) {
        if (time > level.heldSince_) {
            if (level.summary_.count == 0) level.announceFirstValue();
            detail::Details* details = level.extras_ ? &level.extras_->details : nullptr;
            addHeldValue(level.summary_.moments, details, level.value_, level.heldSince_, time, level.weight_);
            level.heldSince_ = time;
        }
        level.value_ = next;
        if (time < level.start_) return;
        level.summary_.extremes.add(next);
        ++level.summary_.count;
        if (level.extras_) addToVector(*level.extras_, time, next);
    };
    if (extras_ || summary_.count == 0 || now < heldSince_) return takeUnusual(*this, now, value);
    summary_.extremes.add(value);
    ++summary_.count;
    addHeldValue(summary_.moments, nullptr, std::exchange(value_, value), std::exchange(heldSince_, now), now, weight_);
}

/// Records the value that the level had when the measuring began, as no set() has done so.
void Level::announceFirstValue() {
    summary_.extremes.add(value_);
    if (extras_) addToVector(*extras_, start_, value_);
}

void Level::addPending(detail::Tally& tally) const {
    tally.summary.extremes.add(value_);
    tally.summary.last = value_;
    addHeldValue(tally.summary.moments, &tally.details, value_, heldSince_, getOwner()->simTime(), weight_);
}

detail::Extremes Level::getExtremes() const {
    detail::Extremes extremes = readSummary().extremes;
    if (getOwner()->simTime() >= start_) extremes.add(value_);
    return extremes;
}

double Level::getTimeAverage() const {
    detail::Moments moments = readSummary().moments;
    addHeldValue(moments, nullptr, value_, heldSince_, getOwner()->simTime(), weight_);
    return getExtremes().confine(moments.getMean());
}

void Level::writeResults(Results& results) {
    if (summary_.count == 0 && getOwner()->simTime() >= start_) announceFirstValue();
    Recorder::writeResults(results);
}

Counter::Counter(Module* owner, std::string_view name, const CounterOptions& options)
    : Recorder(owner, name, {.unit = options.unit, .vector = options.vector, .pooled = options.pooled},
               detail::RecorderKind::Counter) {
    attachIfLate();
}

void Counter::addUnusual(SimTime time, Ticks amount) {
    if (amount < 0 || amount > INT64_MAX - summary_.count) {
        throw Error{fmt::format("counter '{}' stands at {}, and cannot add {}: it only rises, up to 2^63 - 1",
                                getName(), summary_.count, amount)};
    }
    summary_.count += static_cast<std::int64_t>(amount);
    addToVector(*extras_, time, static_cast<double>(summary_.count));
}

}  // namespace tickwork
