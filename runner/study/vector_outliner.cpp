#include "vector_outliner.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace tickwork::detail {

OutlineBuilder::OutlineBuilder(const VectorBatch& first, TimeIntervals intervals)
    : outline_{first.modulePath, first.vector.name, first.vector.unit, first.vector.holdsValue},
      intervals_(std::move(intervals)) {}

void OutlineBuilder::add(const VectorBatch& batch) {
    for (const VectorSample& sample : batch.vector.samples) {
        release(sample.time);
        if (sample.time > recordedUntil_) {
            recordedUntil_ = intervals_.findEnd(sample.time);
            isAfterGap_ = true;
        }
        if (outline_.holdsValue) {
            held_ = sample;
        } else {
            addStretch(sample.time, sample.time, 1, sample.value);
        }
    }
    if (batch.endTime && outline_.holdsValue) {
        release(*batch.endTime);
        isAfterGap_ = true;  // another module may take the path
    }
}

void OutlineBuilder::release(SimTime time) {
    if (!held_) return;
    const VectorSample sample = *std::exchange(held_, std::nullopt);
    const SimTime end = std::max(sample.time, std::min(time, recordedUntil_));
    addStretch(sample.time, end, (end - sample.time).toSeconds(), sample.value);
}

void OutlineBuilder::addStretch(SimTime begin, SimTime end, double weight, double value) {
    const bool followsGap = std::exchange(isAfterGap_, std::isnan(value));
    if (std::isnan(value)) return;
    const VectorStretch stretch{begin, end, weight, value, value, value, followsGap};
    if (!grid_ && outline_.stretches.size() == VectorOutline::mostStretches) {
        grid_.emplace(outline_.holdsValue).add(outline_);
    }
    grid_ ? grid_->add(stretch) : outline_.stretches.push_back(stretch);
}

VectorOutline OutlineBuilder::finish(SimTime endTime) {
    release(endTime);
    if (grid_) grid_->writeTo(outline_);
    return std::move(outline_);
}

void VectorOutliner::write(const VectorBatch& batch) {
    PlotRank rank{goals_, batch.modulePath, batch.vector.name};
    const std::string path = batch.modulePath + '.' + batch.vector.name;
    const std::lock_guard lock{mutex_};
    seen_.insert(std::hash<std::string>{}(path));
    // The last rank only ever improves, so a vector that has lost its place does not come back with a part missing.
    if (builders_.size() == room_ && builders_.rbegin()->first < rank) return;
    auto builder = builders_.find(rank);
    if (builder == builders_.end()) {
        TimeIntervals intervals{config_, *Option::find("vector-recording-intervals"), path};
        builder = builders_.try_emplace(std::move(rank), batch, std::move(intervals)).first;
    }
    builder->second.add(batch);
    if (builders_.size() > room_) builders_.erase(std::prev(builders_.end()));
}

void VectorOutliner::moveInto(RunSummary& run) {
    for (auto& [rank, builder] : builders_) {
        const bool leads =
            run.vectors.size() < advisers && (rank.choice != SummaryScalar::unchosen || !goals_.isSelective());
        run.vectors.emplace_back(builder.finish(run.endTime)).advisesWarmup =
            leads && builder.isRecordedAt(run.warmupEnd);
    }
    run.vectorsLeftOut = seen_.size() - builders_.size();
}

}  // namespace tickwork::detail
