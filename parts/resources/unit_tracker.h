#pragma once

#include <tickwork/extension/activity_recorder.h>
#include <tickwork/model/resource.h>

#include <boost/container/small_vector.hpp>
#include <functional>
#include <queue>
#include <string>
#include <vector>

namespace tickwork::queueing {

/// Which units a holding has, and what its activities will say.
struct Usage : Pooled {
    boost::container::small_vector<int, 2> units;
    ProcessRef process;
    std::shared_ptr<const std::string> modulePath;
    std::string processName;
    std::uint64_t processNumber = 0;
    SimTime requested;
    std::optional<SimTime> started;
    Activity::Outcome outcomeOnRelease = Activity::Outcome::Completed;
};

/// Numbers the units of one resource, and hands its activities to the simulation's ActivityRecorder, if there is one.
class UnitTracker {
public:
    /// Null if the resource has no need of either.
    static std::unique_ptr<UnitTracker> make(const Resource& resource, bool needsNumbers);
    UnitTracker(const Resource& resource, const ActivityRecorder* recorder);

    bool isRecording() const { return recorder_ && *recorder_ != nullptr; }
    void stopRecording() { recorder_.reset(); }

    /// Throws if the amount is too large to number its units.
    void requireNumberable(std::int64_t amount) const;
    /// Takes the free units with the lowest numbers.
    std::unique_ptr<Usage> start(const ProcessRef& process, SimTime requested, std::int64_t amount);
    /// Records the activities and frees the units.
    void end(Usage& usage, Activity::Outcome outcome);
    void record(Usage& usage, Activity::Outcome outcome) const;
    void recordUnserved(const ProcessRef& process, SimTime requested, Activity::Outcome outcome);

private:
    void nameCase(Usage& usage, const ProcessRef& process);

    const Resource& resource_;
    std::shared_ptr<ActivityRecorder* const> recorder_;
    std::string resourcePath_;
    std::priority_queue<int, std::vector<int>, std::greater<>> freed_;
    int nextUnused_ = 0;
    /// Most cases belong to the same module as the one before, and a path is slow to make.
    Ref<Module> latestModule_;
    std::shared_ptr<const std::string> latestPath_;
};

}  // namespace tickwork::queueing
