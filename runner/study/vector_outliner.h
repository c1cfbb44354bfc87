#pragma once

#include <tickwork/embedding/results.h>
#include <tickwork/extension/time_intervals.h>
#include <tickwork/runner/run_summary.h>

#include <map>
#include <mutex>
#include <optional>
#include <unordered_set>

#include "result_selection.h"
#include "stretch_grid.h"

namespace tickwork::detail {

/// Turns the samples of one vector into stretches.
class OutlineBuilder {
public:
    OutlineBuilder(const VectorBatch& first, TimeIntervals intervals);

    void add(const VectorBatch& batch);
    bool isRecordedAt(SimTime time) const { return intervals_.contains(time); }
    VectorOutline finish(SimTime endTime);

private:
    /// Ends the stretch of the value that a Level holds.
    void release(SimTime time);
    void addStretch(SimTime begin, SimTime end, double weight, double value);

    VectorOutline outline_;
    TimeIntervals intervals_;
    std::optional<StretchGrid> grid_;  ///< Once there are too many samples to keep.
    std::optional<VectorSample> held_;
    SimTime recordedUntil_{-Duration::never()};
    bool isAfterGap_ = true;
};

/// Outlines the first so many of a run's vectors. Which they are does not depend on the order of the batches.
class VectorOutliner : public VectorSink {
public:
    /// The number of leading vectors from which the advice on the warm-up is worked out.
    static constexpr std::size_t advisers = 3;

    VectorOutliner(const Config& config, std::size_t room) : config_(config), goals_(config), room_(room) {}

    void write(const VectorBatch& batch) override;
    /// The run must have its times.
    void moveInto(RunSummary& run);

private:
    Config config_;
    StudyGoals goals_;
    std::size_t room_;
    std::mutex mutex_;
    std::map<PlotRank, OutlineBuilder> builders_;
    std::unordered_set<std::size_t> seen_;  ///< The hashes of all vectors' paths.
};

}  // namespace tickwork::detail
