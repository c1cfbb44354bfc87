#pragma once

#include <tickwork/extension/lifecycle.h>
#include <tickwork/model/time.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

namespace tickwork {

/// One process's request for one unit of a resource, and what became of it. The texts last for the call that gets it.
struct Activity {
    enum class Outcome : std::uint8_t {
        Completed,    ///< The unit was released, or the work of a `use` was done.
        Preempted,    ///< The rest of a `use` is another activity, which is requested at this one's end.
        Interrupted,  ///< A `use` was interrupted or cancelled at work.
        Reneged,      ///< The process left the line unserved.
        Unfinished,   ///< It still waited or worked when the run ended, or when the resource was deleted.
    };

    // The case: the process that asked or, for a task in anyOf or allOf, the process that awaits the task.
    std::string_view modulePath;
    std::string_view processName;
    std::uint64_t processNumber;

    std::string_view resourcePath;
    std::optional<int> unit;  ///< Nothing unless it started.
    SimTime requested;
    std::optional<SimTime> started;
    std::optional<SimTime> ended;  ///< Nothing if it is unfinished.
    Outcome outcome;
};

/// Gets each activity as it ends. Add one to a Simulation as a lifecycle listener, before the network is built.
///
/// `record-activities` installs a recorder that writes a CSV file, whose times are seconds unless `start-date` is set.
/// The threads of a parallel run write the same rows in another order. A resource whose requests exceed 10,000 units
/// must be left out, with `activity-recording = false`.
class ActivityRecorder : public LifecycleListener {
public:
    ~ActivityRecorder() override { *link_ = nullptr; }

    /// Partitions call it from their own threads, at the same time.
    virtual void record(const Activity& activity) = 0;
    void lifecycleEvent(LifecycleEvent /*event*/) override {}

    /// Points to the recorder, and to null once that is destroyed.
    std::shared_ptr<ActivityRecorder* const> getLink() const { return link_; }

private:
    std::shared_ptr<ActivityRecorder*> link_ = std::make_shared<ActivityRecorder*>(this);
};

}  // namespace tickwork
