// Statistics and results in checkpoints.

#include <tickwork/config/error.h>

#include "pools.h"
#include "result_collection.h"
#include "result_index.h"

namespace tickwork {

using detail::RecordingModes;

void Recorder::saveState(StateWriter& out) const {
    out.writeCount(modes_);
    out.writeName(unit_);
    out.write(isPooled(), ticksPerUnit_, start_, summary_, extras_ != nullptr);
    if (!extras_) return;
    out.write(*extras_, extras_->vector != nullptr);
    if (extras_->vector) extras_->vector->save(out);
}

void Recorder::restoreState(StateReader& in) {
    const std::uint64_t modes = in.readCount();
    const std::string_view unit = in.readName();
    const bool wasPooled = in.take<bool>();
    in.read(ticksPerUnit_, start_, summary_);
    detail::RecorderExtras saved;
    bool hadVector = false;
    if (in.take<bool>()) in.read(saved, hadVector);
    StateReader::require(summary_.moments.isSound() && saved.details.isSound());

    const detail::RecorderExtras none;
    const detail::RecorderExtras& own = extras_ ? *extras_ : none;
    const bool isLikeSaved = ((modes ^ modes_) & ~std::uint64_t{RecordingModes::bitsOf(RecordingModes::Vector)}) == 0 &&
                             wasPooled == isPooled() && saved.percentiles == own.percentiles &&
                             saved.details.hasPartsOf(own.details) && (unit == unit_ || (unit_.empty() && unit == "s"));
    if (!isLikeSaved)
        throw Error("it records other figures than it did, or in another unit, other bins or another pool");
    unit_ = unit;
    if (start_ > getOwner()->simTime()) start_ = detail::partitionOf(*getOwner()).getRun().warmupEnd;
    if (hadVector && !own.vector) throw Error("its vector was being recorded, and cannot be switched off midway");
    if (!extras_) return;
    saved.vector = std::move(extras_->vector);
    saved.listeners = std::move(extras_->listeners);
    *extras_ = std::move(saved);
    if (hadVector) extras_->vector->restore(in);
}

void Level::saveState(StateWriter& out) const {
    Recorder::saveState(out);
    out.write(value_, heldSince_);
}

void Level::restoreState(StateReader& in) {
    Recorder::restoreState(in);
    in.read(value_, heldSince_);
    if (heldSince_ > getOwner()->simTime()) heldSince_ = start_;
}

namespace detail {

void VectorRecorder::save(StateWriter& out) const {
    VectorResult vector = batch_.vector;
    if (partitionOf(owner_).getRun().isSplit()) {
        vector.hasEventNumbers = vector.hasEventNumbers && hasFlushed_;
        for (VectorSample& sample : vector.samples) sample.eventNumber = 0;
    }
    out.write(hasFlushed_, vector.hasEventNumbers, vector.unit, vector.samples);
    out.writeCount(reservedBytes_);
}

void VectorRecorder::restore(StateReader& in) {
    VectorResult& vector = batch_.vector;
    in.read(hasFlushed_);
    const bool hadEventNumbers = in.take<bool>();
    vector.hasEventNumbers = hadEventNumbers && (hasFlushed_ || vector.hasEventNumbers);
    in.read(vector.unit);
    const auto samples = in.take<std::vector<VectorSample>>();
    const std::size_t reserved = in.readCount();
    // They come again after reinitialize(), which must not find a full buffer and hand it over.
    if (phaseOf(owner_) != ModulePhase::Initialized) return;

    // A buffer of the old size makes the batches, and so the lines of a file, come in the old order.
    results_.releaseBuffer(std::exchange(reservedBytes_, 0));
    if (reserved <= maxBufferBytes_ && results_.reserveBuffer(reserved)) reservedBytes_ = reserved;
    vector.samples = std::vector<VectorSample>{};
    vector.samples.reserve(std::max(samples.size(), smallestBuffer + reservedBytes_ / sizeof(VectorSample)));
    vector.samples.assign(samples.begin(), samples.end());
}

void SavedResults::leaveToFirstProcess(Results& results) {
    results.data_.modules.clear();
    results.lastUsed_ = nullptr;
    *results.index_ = {};
    results.history_->setWanted(false);
    results.isFirstProcess_ = false;
}

void SavedResults::save(Results& results, StateWriter& out) {
    const auto& modules = results.getData().modules;
    out.writeCount(modules.size());
    for (const auto& [path, recorded] : modules) out.write(path, recorded.scalars, recorded.histograms);
    PoolSet pools = results.pools_->afterSplit_;
    if (results.isFirstProcess_) pools.merge(results.pools_->beforeSplit_);
    out.write(pools.byName, pools.conflicts);
    if (results.isFirstProcess_ && !results.history_->getLoss().empty()) out.refuse(results.history_->getLoss());
}

void SavedResults::clear(Results& results) {
    if (results.history_->hasBegun()) {
        throw Error("building the network has written vector samples, which would come twice; record in initialize()");
    }
    results.data_.modules.clear();
    results.lastUsed_ = nullptr;
    *results.index_ = {};
    results.pools_->beforeSplit_ = {};
}

void SavedResults::restore(Results& results, StateReader& in) {
    for (std::size_t count = in.readLength(); count > 0; --count) {
        const auto path = in.take<std::string>();
        for (const ScalarResult& scalar : in.take<std::vector<ScalarResult>>()) {
            results.recordScalar(path, scalar.name, scalar.value, scalar.unit);
        }
        for (HistogramResult& histogram : in.take<std::vector<HistogramResult>>()) {
            StateReader::require(histogram.edges.size() == histogram.bins.size() + 1 || histogram.bins.empty());
            results.recordHistogram(path, std::move(histogram));
        }
    }
    PoolSet pools;
    in.read(pools.byName, pools.conflicts);
    for (const auto& [name, tally] : pools.byName) {
        StateReader::require(tally.kind <= RecorderKind::Counter && tally.summary.count >= 0 &&
                             tally.summary.moments.isSound() && tally.details.isSound());
    }
    results.pools_->beforeSplit_.merge(pools);
}

}  // namespace detail
}  // namespace tickwork
