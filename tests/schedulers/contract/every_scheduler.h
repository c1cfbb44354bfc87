#pragma once

#include "support/fake_clock.h"
#include "support/kernel_test.h"

/// One way to schedule a run.
struct SchedulerCase {
    std::string name;
    std::string iniLines;

    friend std::ostream& operator<<(std::ostream& out, const SchedulerCase& scheduler) { return out << scheduler.name; }
};

/// A new scheduler joins the contract tests by a line here.
inline auto everyScheduler() {
    return testing::Values(
        SchedulerCase{"Sequential", ""}, SchedulerCase{"RealTime", "scheduler-class = RealTimeScheduler\n"},
        SchedulerCase{"Parallel", "scheduler-class = ParallelScheduler\nparsim-num-partitions = 1\n"},
        SchedulerCase{"UserWritten", "scheduler-class = Counting\n"});
}

/// Spares a test the waiting, if the scheduler would wait.
inline void skipWaits(const tw::Simulation& sim) {
    if (dynamic_cast<tw::RealTimeScheduler*>(sim.getScheduler()) != nullptr) support::FakeClock::install(sim);
}
