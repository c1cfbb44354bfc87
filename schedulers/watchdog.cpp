#include <tickwork/embedding/simulation.h>
#include <tickwork/extension/descriptor.h>
#include <tickwork/extension/partition_group.h>
#include <tickwork/extension/simulation_hook.h>

#include <pthread.h>

#include <algorithm>
#include <condition_variable>
#include <ctime>
#include <mutex>
#include <thread>

namespace tickwork::limits {
namespace {

/// The CPU time of the thread that made it, readable from any thread.
class ThreadCpuClock {
public:
    ThreadCpuClock() {
        if (const int error = pthread_getcpuclockid(pthread_self(), &clock_))
            os::throwCallFailed("pthread_getcpuclockid", error);
    }
    std::chrono::nanoseconds read() const {
        timespec time{};
        clock_gettime(clock_, &time);
        return std::chrono::seconds{time.tv_sec} + std::chrono::nanoseconds{time.tv_nsec};
    }

private:
    clockid_t clock_{};
};

/// Enforces the limits on CPU and wall time from a thread of its own, so that the loop never reads a clock. Only the
/// time spent in stepping calls counts.
class Watchdog final : public RunLimit {
public:
    using Budget = std::chrono::nanoseconds;

    Watchdog(PartitionGroup& partitions, Budget cpu, Budget wall);

    void resume() override;
    void pause() override;
    std::string_view describeLimit() override;

private:
    struct Interval {
        ThreadCpuClock cpuClock;
        Budget cpuStart = cpuClock.read();
        std::chrono::steady_clock::time_point wallStart = std::chrono::steady_clock::now();
    };

    /// Takes the time of the current interval off the budgets, and alerts the loop if one is spent.
    void charge();
    void watch(const std::stop_token& stop);

    PartitionGroup& partitions_;
    std::mutex mutex_;
    std::condition_variable_any stopping_;
    Budget cpuLeft_;
    Budget wallLeft_;
    std::optional<Interval> interval_;
    std::jthread thread_;
};

const Option cpuTimeLimitOption{{.name = "cpu-time-limit",
                                 .type = OptionType::Time,
                                 .doc = "Stop once the thread that runs the events has used this much CPU time."}};
const Option wallTimeLimitOption{{.name = "real-time-limit",
                                  .type = OptionType::Time,
                                  .doc = "Stop once the events have taken this much wall time."}};

constexpr Watchdog::Budget unlimitedBudget = std::chrono::years{100};

/// A negative limit is none, as in OMNeT++.
Watchdog::Budget readBudget(const Config& config, const Option& option) {
    const Duration limit = Duration::fromTicks(config.getPicoseconds(option).value_or(-1));
    return limit < Duration{} || limit > unlimitedBudget ? unlimitedBudget : limit.to<Watchdog::Budget>();
}

std::unique_ptr<LifecycleListener> attachWatchdog(Simulation& simulation) {
    const Config& config = simulation.getConfig();
    const Watchdog::Budget cpu = readBudget(config, cpuTimeLimitOption);
    const Watchdog::Budget wall = readBudget(config, wallTimeLimitOption);
    return std::min(cpu, wall) == unlimitedBudget ? nullptr
                                                  : std::make_unique<Watchdog>(simulation.getPartitions(), cpu, wall);
}

const SimulationHook watchdogHook{attachWatchdog};

Watchdog::Watchdog(PartitionGroup& partitions, Budget cpu, Budget wall)
    : partitions_(partitions),
      cpuLeft_(cpu),
      wallLeft_(wall),
      thread_([this](const std::stop_token& stop) { watch(stop); }) {}

void Watchdog::resume() {
    const std::lock_guard lock{mutex_};
    interval_ = Interval{};
    if (std::min(cpuLeft_, wallLeft_) <= Budget{}) charge();
}

void Watchdog::pause() {
    const std::lock_guard lock{mutex_};
    charge();
    interval_.reset();
}

std::string_view Watchdog::describeLimit() {
    const std::lock_guard lock{mutex_};
    return cpuLeft_ <= wallLeft_ ? "CPU time limit reached" : "wall time limit reached";
}

void Watchdog::charge() {
    if (!interval_) return;
    const Budget cpu = interval_->cpuClock.read();
    const auto wall = std::chrono::steady_clock::now();
    cpuLeft_ -= cpu - std::exchange(interval_->cpuStart, cpu);
    wallLeft_ -= wall - std::exchange(interval_->wallStart, wall);
    if (std::min(cpuLeft_, wallLeft_) <= Budget{}) partitions_.requestStop(StopReason::Limit);
}

void Watchdog::watch(const std::stop_token& stop) {
    // A thread uses CPU time no faster than the wall clock runs, so neither budget can be spent before this wakes.
    constexpr Budget shortestSleep = std::chrono::milliseconds{1};
    std::unique_lock lock{mutex_};
    while (std::min(cpuLeft_, wallLeft_) > Budget{}) {
        const Budget sleep = std::max(shortestSleep, std::min(cpuLeft_, wallLeft_));
        if (stopping_.wait_for(lock, stop, sleep, [&stop] { return stop.stop_requested(); })) return;
        charge();
    }
}

}  // namespace
}  // namespace tickwork::limits
