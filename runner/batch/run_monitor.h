#pragma once

#include <atomic>
#include <string>
#include <vector>

#include "console.h"
#include "run.h"
#include "stall_watch.h"

namespace tickwork::detail {

/// Looks at a long run between two events: for its progress, for a stall, and for keys that have set nothing so far.
/// It must exist for as long as the simulation may run events.
class RunMonitor {
public:
    /// Adds to `warnedPlaces` the keys that it warns of.
    RunMonitor(Simulation& simulation, const RunEnvironment& environment, std::vector<std::string>& warnedPlaces);
    RunMonitor(const RunMonitor&) = delete;
    RunMonitor& operator=(const RunMonitor&) = delete;
    ~RunMonitor();

private:
    enum class Display { None, StatusLine, Lines };

    Display chooseDisplay() const;
    /// On the monitor thread. The loop is disturbed only when there is something to do.
    void requestLook();
    void look();
    std::optional<double> getFractionDone() const;
    std::string describeProgress() const;

    Simulation& simulation_;
    const RunEnvironment& environment_;
    std::vector<std::string>& warnedPlaces_;
    StallWatch stallWatch_{simulation_, environment_};
    Stopwatch stopwatch_;
    Seconds period_;
    Display display_;
    std::atomic<Seconds> nextWarning_;
    std::atomic<Seconds> nextDisplay_;
    std::atomic<bool> isLookPending_ = false;
};

}  // namespace tickwork::detail
