#pragma once

#include "support/fake_clock.h"
#include "support/kernel_test.h"

#include <unistd.h>

/// One way to schedule a run.
struct SchedulerCase {
    std::string name;
    std::string iniLines;
    bool replays = false;  ///< The test first runs once to make the recording.
    int partitions = 1;

    friend std::ostream& operator<<(std::ostream& out, const SchedulerCase& scheduler) { return out << scheduler.name; }
};

/// A new scheduler joins the contract tests by a line here.
inline auto everyScheduler() {
    return testing::Values(
        SchedulerCase{"Sequential", ""}, SchedulerCase{"RealTime", "scheduler-class = RealTimeScheduler\n"},
        SchedulerCase{"LockStep", "scheduler-class = LockStepScheduler\n"},
        SchedulerCase{"Replay", "scheduler-class = ReplayScheduler\n", true},
        SchedulerCase{"Parallel", "scheduler-class = ParallelScheduler\nparsim-num-partitions = 1\n"},
        SchedulerCase{"OnThreeThreads", "scheduler-class = ParallelScheduler\nparsim-num-partitions = 3\n", false, 3},
        SchedulerCase{"UserWritten", "scheduler-class = Counting\n"});
}

class SchedulerContract : public testing::TestWithParam<SchedulerCase> {
protected:
    /// What puts a run under this test's scheduler.
    std::string chooseScheduler() const {
        if (!GetParam().replays) return GetParam().iniLines;
        return fmt::format("input-recording-file = {}\n{}", recording_,
                           isRecording_ ? "record-input = true\n" : GetParam().iniLines);
    }
    /// Must leave no simulation behind that still records.
    virtual void endRuns() {}
    void TestBody() override = 0;
    void TearDown() override { std::remove(recording_.c_str()); }

private:
    void SetUp() override {
        if (!GetParam().replays) return;
        isRecording_ = true;
        TestBody();
        endRuns();
        isRecording_ = false;
    }

    std::string recording_ = testing::TempDir() + fmt::format("contract-{}.rec", getpid());
    bool isRecording_ = false;
};

/// Spares a test the waiting, if the scheduler would wait.
inline void skipWaits(const tw::Simulation& sim) {
    if (dynamic_cast<tw::RealTimeScheduler*>(sim.getScheduler()) != nullptr) support::FakeClock::install(sim);
}
